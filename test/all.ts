// `npm test`. Its arguments go to Mocha.
import { spawnSync } from "node:child_process";
import { globSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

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

function run(args, env) {
  const { status } = spawnSync(process.execPath, args, { stdio: "inherit", env: { ...process.env, ...env } });
  if (status !== 0) process.exit(status ?? 1);
}

const files = new Set([...SLOWEST, ...globSync("test/**/*.test.ts").sort()]);
// One more than the cores, since tests also wait for blocks and for other processes.
const jobs = Math.min(availableParallelism() + 1, 6);

run(["node_modules/mocha/bin/mocha.js", "--jobs", String(jobs), ...files, ...process.argv.slice(2)], {
  // Longer than any test's own timeout.
  FOGA_TEST_STALL_MS: "660000",
});
