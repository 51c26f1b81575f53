import { toFunctionSelector } from "viem";
import { allArtifacts } from "../../core/world/bundle.ts";
import { code, page, table } from "./markdown.ts";

const INTRODUCTION = `# Contract errors

Every custom error in the [bundle](verifying.md#the-bundle), by the folder of \`contracts/\` whose contracts can raise it.
FOGA decodes them by itself; look a selector up here when a wallet or an explorer shows only bytes. A call through a
cell's account fails with \`CallFailed\`, whose argument is the target's own error.`;

/** For each error's signature, how it reads and the folders that have it. */
function bundledErrors() {
  const errors = new Map<string, { selector: string; folders: Set<string> }>();
  for (const { abi, sourceName } of allArtifacts()) {
    for (const { name, inputs } of abi.filter((entry) => entry.type === "error")) {
      const shown = `${name}(${inputs.map((input) => `${input.type} ${input.name}`.trim()).join(", ")})`;
      const selector = toFunctionSelector({ type: "function", name, inputs, outputs: [], stateMutability: "pure" });
      const { folders = new Set<string>() } = errors.get(shown) ?? {};
      errors.set(shown, { selector, folders: folders.add(sourceName.split("/")[1] ?? "") });
    }
  }
  return [...errors];
}

export function contractErrorsPage(): string {
  const byFolder = Map.groupBy(bundledErrors(), ([, { folders }]) =>
    folders.size > 1 ? "Several folders" : [...folders].join(),
  );
  const sections = [...byFolder.keys()].sort().flatMap((folder) => {
    const rows = (byFolder.get(folder) ?? []).map(([shown, { selector }]) => [code(shown), code(selector)]);
    return [`## ${folder}`, table(["Error", "Selector"], rows.sort())];
  });
  return page([INTRODUCTION, ...sections]);
}
