import { Writable } from "node:stream";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { McpArguments } from "./session.ts";

/** Keeps stdout for the stream that this gives. Whatever else writes to it from now on goes to stderr. */
function claimStdout(): Writable {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);

  const claimed = new Writable({ write: (chunk, _encoding, done) => void write(chunk, done) });
  stdout.on("error", (error) => claimed.destroy(error));
  return claimed;
}

export default async (args: McpArguments, hre: HardhatRuntimeEnvironment) => {
  // Before anything else is loaded, since a library may print as it loads.
  const output = claimStdout();
  const { runSession } = await import("./session.ts");
  await runSession(args, hre, output);
};
