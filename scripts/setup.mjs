// Makes a fresh clone ready to run. Plain JavaScript, because it may start on a Node too old for the rest.
import { spawnSync } from "node:child_process";
import { mkdirSync, realpathSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { isNodeTooOld, newerNode } from "../bin/toolchain.js";

const root = fileURLToPath(new URL("..", import.meta.url));

function installPackages() {
  const installed = statSync(join(root, "node_modules/.package-lock.json"), { throwIfNoEntry: false });
  if (installed && installed.mtimeMs >= statSync(join(root, "package-lock.json")).mtimeMs) return;

  console.error("Installing packages (about half a minute)...");
  const npm = spawnSync("npm ci --loglevel=error", { cwd: root, stdio: ["ignore", 2, 2], shell: true });
  if (npm.status === 0) return;
  console.error("`npm ci` failed. Fix the cause shown above and run this command again.");
  process.exit(1);
}

/** npm scripts and npx look in node_modules/.bin first, so a link there gives them a newer Node. */
function provideNode() {
  // Once the link is there this script runs on the newer Node, but npm itself stays on the old one.
  const toolchain = join(root, ".toolchain");
  if (!isNodeTooOld() && !process.execPath.startsWith(toolchain)) return process.execPath;

  const node = newerNode(toolchain);
  const bin = join(root, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  rmSync(join(bin, "node"), { force: true });
  symlinkSync(relative(bin, node), join(bin, "node"));
  return node;
}

/** npm packs a git dependency without running `prepack`. It runs `prepare`, begun from another project's folder. */
const isDependency = () => realpathSync(process.env.INIT_CWD ?? root) !== realpathSync(root);

const isPrepare = process.argv.includes("--installed");
if (!isPrepare) installPackages();
const node = provideNode();
if (process.argv.includes("--build") || (isPrepare && isDependency())) {
  if (spawnSync(node, [join(root, "scripts/build.ts")], { stdio: "inherit" }).status !== 0) process.exit(1);
}
