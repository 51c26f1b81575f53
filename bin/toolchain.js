// Plain JavaScript, because it starts on a Node that may be too old for the rest.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const OLDEST_NODE = "22.18";

export const isNodeTooOld = () => process.versions.node.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0;

/**
 * The path of a Node that is new enough, which micromamba fetches once. Without micromamba the process ends.
 * @param {string} folder
 */
export function newerNode(folder) {
  const node = join(folder, "bin/node");
  if (existsSync(node)) return node;

  console.error(`FOGA needs Node ${OLDEST_NODE} or later, and this is ${process.versions.node}.`);
  if (spawnSync("micromamba", ["--version"]).status === 0) {
    console.error(`Fetching Node 24 into ${folder}, once...`);
    const create = ["create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge", "nodejs=24"];
    spawnSync("micromamba", create, { stdio: ["ignore", "ignore", 2] });
    if (existsSync(node)) return node;
  }
  console.error("Install it from https://nodejs.org and run this command again.");
  return process.exit(1);
}
