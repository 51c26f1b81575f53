import { type Abi, decodeFunctionResult, encodeFunctionData } from "viem";
import { artifactOf, isBundled } from "../../../core/world/bundle.ts";
import { librariesIn, matchOf } from "../../../core/world/code.ts";
import { callOf } from "../probe.ts";
import { type Finding, fail, notApplicable, notTested, pass, unknown } from "../verdicts.ts";
import { type Check, codeRequest, type Entry, type Patient, type Said } from "./check.ts";
import { OWN_WIRES, WIRES, type Wire } from "./wires.ts";

type Contracts = Patient["contracts"];
type Expected = { value: unknown; source: string };

/** Layer 4: the contracts point at each other, and have the parameters that the book says. */
export function wiringChecks({ contracts }: Patient): Check[] {
  return [...new Set([...Object.keys(contracts), ...Object.keys(WIRES)])].flatMap((id) => {
    const entry = contracts[id];
    const isOurs = entry !== undefined && !entry.attached && isBundled(entry.contract);
    const wires = [...(WIRES[id] ?? []), ...((isOurs && OWN_WIRES[id]) || [])];
    const expected = Object.keys(entry?.attached?.expect ?? {}).filter(
      (name) => !wires.some(({ view }) => view === name),
    );
    return [
      ...[...wires, ...expected.map((view) => ({ view }))].map((wire) => viewCheck(id, wire, contracts)),
      ...(isOurs ? libraryChecks(id, entry, contracts) : []),
    ];
  });
}

function viewCheck(subject: string, wire: Wire, contracts: Contracts): Check {
  const { view, args = [], title = view } = wire;
  const settled = (finding: Finding): Check => ({ layer: 4, subject, title, requests: [], judge: () => finding });

  const entry = contracts[subject];
  if (entry === undefined) return settled(notApplicable("the world has no such contract"));
  const abi = (isBundled(entry.contract) ? artifactOf(entry.contract).abi : []).filter(
    (item) => item.type === "function" && item.name === view && item.inputs.length === args.length,
  );
  if (abi.length === 0) return settled(notTested(`the bundle has no ABI for this view of ${entry.contract}`));

  return {
    layer: 4,
    subject,
    title,
    code: codeRequest(subject, entry),
    requests: [callOf(entry.address, encodeFunctionData({ abi, functionName: view, args }), `${subject} ${title}`)],
    judge(said) {
      const seen = decoded(abi, said);
      if (seen === undefined) return unknown(said === undefined ? "the call reverts" : "its answer cannot be decoded");

      const expected = expectationOf(wire, entry, contracts);
      if (expected) return compare(seen, expected);
      if (wire.to) return notApplicable(`${seen}; the world has no ${wire.to.at(-1)}`);
      return notApplicable(wire.argument === undefined ? seen : `${seen}; the book records no value`);
    },
  };
}

function decoded(abi: Abi, data: Said): string | undefined {
  try {
    return data && String(decodeFunctionResult({ abi, data }));
  } catch {
    return undefined;
  }
}

function expectationOf({ view, to = [], argument }: Wire, entry: Entry, contracts: Contracts): Expected | undefined {
  const written = entry.attached?.expect?.[view];
  if (written !== undefined) return { value: written, source: "the book's expectation" };

  const party = to.find((id) => id in contracts);
  if (party !== undefined) return { value: contracts[party]?.address, source: party };

  const value = argument === undefined ? undefined : entry.deployment?.args[argument];
  return value === undefined ? undefined : { value, source: "the deployment's parameter" };
}

function compare(seen: string, { value, source }: Expected): Finding {
  const isSame = seen.toLowerCase() === String(value).trim().toLowerCase();
  return isSame ? pass(`${seen} is ${source}`) : fail(`${seen}, but ${source} is ${value}`);
}

/** A linked library has no view, so its address is read from the code. */
function libraryChecks(subject: string, entry: Entry, contracts: Contracts): Check[] {
  const artifact = artifactOf(entry.contract);
  return Object.values(artifact.deployedLinkReferences)
    .flatMap(Object.keys)
    .map((name) => ({
      layer: 4,
      subject,
      title: `library ${name}`,
      code: codeRequest(subject, entry),
      requests: [codeRequest(subject, entry)],
      judge(code = "0x") {
        const seen = matchOf(artifact, code) && librariesIn(artifact, code)[name];
        if (seen === undefined) return unknown("the code is not our build, so its libraries cannot be found");
        const [id, library] = Object.entries(contracts).find(([, { contract }]) => contract === name) ?? [];
        if (id === undefined) return notApplicable(`${seen}; the world has no ${name}`);
        return compare(seen, { value: library?.address, source: id });
      },
    }));
}
