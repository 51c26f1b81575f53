import { resolve } from "node:path";
import { isUrl, sha256, type Wanted } from "../../agent/models/local/artifact.ts";
import { addProfile, defaultProfileName } from "../../agent/models/local/profile.ts";
import { pinStack } from "../../agent/models/local/stack.ts";
import { FogaError } from "../../core/errors.ts";
import { optionValue } from "../cell/arguments.ts";
import { PROGRAM } from "../invocation.ts";
import { command, grouped } from "../terminal.ts";
import { contextSizeOf, progressOn } from "./model.ts";
import { shownProfile } from "./profile-list-task.ts";

type Part = "server" | "weights";
type Arguments = Partial<Record<Part | `${Part}Sha256` | "cacheDir", string>> & {
  name: string;
  contextSize: string;
  json: boolean;
};

export default (args: Arguments) =>
  command(args.json, async (terminal) => {
    const contextSize = contextSizeOf(args.contextSize) ?? 0;
    const parts = { server: wanted(args, "server"), weights: wanted(args, "weights"), contextSize };
    const options = { cacheDir: args.cacheDir, onProgress: progressOn(terminal) };
    const profile = await addProfile(args.name, () => pinStack(parts, options));

    const { name, server, weights } = profile;
    terminal.line(`Pinned ${name}${(await defaultProfileName()) === name ? ", which is the default" : ""}.`);
    terminal.line(`  server   ${server.sha256}  ${grouped(server.size)} bytes`);
    terminal.line(`  weights  ${weights.sha256}  ${grouped(weights.size)} bytes`);
    terminal.line(`Next: ${PROGRAM} code qualify --profile ${name}`);
    terminal.document(await shownProfile(profile));
  });

function wanted(args: Arguments, part: Part): Wanted {
  const source = args[part]?.trim();
  if (!source) throw new FogaError(`--${part} is missing.`, { next: "Give a URL or a path." });

  const digest = optionValue(`--${part}-sha256`, sha256, args[`${part}Sha256`]);
  if (!isUrl(source)) return { source: resolve(source), sha256: digest };
  if (digest !== undefined) return { source, sha256: digest };
  throw new FogaError(`--${part} is a URL, and nothing says what it must give.`, {
    next: `Give --${part}-sha256, as the file's publisher lists it.`,
  });
}
