// Makes a fresh clone ready to run. Plain JavaScript, because it may start on a Node too old for the rest.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const OLDEST_NODE = "22.18";
const root = fileURLToPath(new URL("..", import.meta.url));

function stop(message) {
  console.error(message);
  process.exit(1);
}

function installPackages() {
  const installed = statSync(join(root, "node_modules/.package-lock.json"), { throwIfNoEntry: false });
  if (installed && installed.mtimeMs >= statSync(join(root, "package-lock.json")).mtimeMs) return;

  console.error("Installing packages (about half a minute)...");
  const npm = spawnSync("npm ci --loglevel=error", { cwd: root, stdio: ["ignore", 2, 2], shell: true });
  if (npm.status !== 0) stop("`npm ci` failed. Fix the cause shown above and run this command again.");
}

/** npm scripts and npx look in node_modules/.bin first, so a link there gives them a newer Node. */
function provideNode() {
  if (process.versions.node.localeCompare(OLDEST_NODE, "en", { numeric: true }) >= 0) return;

  const toolchain = join(root, ".toolchain");
  const node = join(toolchain, "bin/node");
  if (!existsSync(node)) {
    console.error(`Node ${process.versions.node} is too old for Hardhat. Fetching Node 24 into .toolchain/...`);
    const create = ["create", "--yes", "--quiet", "--prefix", toolchain, "--channel", "conda-forge", "nodejs=24"];
    if (spawnSync("micromamba", create, { stdio: ["ignore", "ignore", 2] }).status !== 0) {
      stop(`FOGA needs Node ${OLDEST_NODE} or later. Install it from https://nodejs.org and run this command again.`);
    }
  }

  const bin = join(root, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  rmSync(join(bin, "node"), { force: true });
  symlinkSync(relative(bin, node), join(bin, "node"));
}

if (!process.argv.includes("--installed")) installPackages();
provideNode();
