// `npm test`. Its arguments go to Mocha.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { developmentKeys } from "../core/zk/development-keys.ts";
import { releaseProver } from "../core/zk/engine.ts";
import { SOURCE_FOGA } from "./support/program.ts";

/** They start first, so that no core stands idle at the end while one of them finishes. */
const SLOWEST = [
  "money/join",
  "genesis/local-node",
  "loop-d/run",
  "harness/harness",
  "genesis/crashes",
  "capabilities/whole-life",
  "life/commands",
  "console/console",
  "chaos/chaos",
  "public/rehearsal",
  "skills/tutorial",
  "zk/keys",
  "swarms/three-nodes",
].map((name) => join("test", `${name}.test.ts`));

async function run(args, env) {
  const [code] = await once(
    spawn(process.execPath, args, { stdio: "inherit", env: { ...process.env, ...env } }),
    "exit",
  );
  if (code !== 0) process.exit(code ?? 1);
}

/** The command that tests start. The build copies what git tracks, so without a repository it is the sources'. */
async function buildCommand() {
  if (!existsSync(".git")) return SOURCE_FOGA;
  console.error("Building the package, whose command the tests start...");
  await run(["scripts/build.ts"]);
  return resolve("dist/bin/foga.js");
}

// The keys are made now, or each job that needs them would make its own.
const [FOGA_BIN] = await Promise.all([
  buildCommand(),
  developmentKeys({ onProgress: console.error }).finally(releaseProver),
]);

const files = new Set([...SLOWEST, ...globSync("test/**/*.test.ts").sort()]);
// One more than the cores, since tests also wait for blocks and for other processes.
const jobs = Math.min(availableParallelism() + 1, 6);

await run(["node_modules/mocha/bin/mocha.js", "--jobs", String(jobs), ...files, ...process.argv.slice(2)], {
  FOGA_BIN,
  // Longer than any test's own timeout.
  FOGA_TEST_STALL_MS: "660000",
});
