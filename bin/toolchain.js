// Plain JavaScript, because it starts on a Node that may be too old for the rest.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";

const OLDEST_NODE = "22.18";

export const isNodeTooOld = () => process.versions.node.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0;

/**
 * The path of a Node that is new enough and can run Hardhat's chain. micromamba fetches it once; without micromamba
 * the process ends.
 * @param {string} folder
 */
export function newerNode(folder) {
  const node = join(folder, "bin/node");
  if (!existsSync(node)) fetchNode(folder);
  if (!existsSync(node)) stop("Install it from https://nodejs.org and run this command again.");
  completeChain(folder);
  return node;
}

/** @param {string} folder */
function fetchNode(folder) {
  console.error(`FOGA needs Node ${OLDEST_NODE} or later, and this is ${process.versions.node}.`);
  if (spawnSync("micromamba", ["--version"]).status !== 0) return;

  console.error(`Fetching Node 24 into ${folder}, once...`);
  const create = ["create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge", "nodejs=24"];
  spawnSync("micromamba", create, { stdio: ["ignore", "ignore", 2] });
}

/**
 * On an old Node, npm silently leaves out the native part of Hardhat's chain. The new Node's npm fetches it.
 * @param {string} folder
 */
function completeChain(folder) {
  const hardhat = createRequire(import.meta.url).resolve("hardhat/package.json");
  const edr = dirname(createRequire(hardhat).resolve("@nomicfoundation/edr"));
  /** @param {string} scope */
  const nativeParts = (scope) => readdirSync(scope).filter((name) => name.startsWith("edr-"));
  if (nativeParts(dirname(edr)).length > 0) return;

  console.error("Fetching the native part of Hardhat's chain, which npm skips on this Node...");
  const { name, version } = JSON.parse(readFileSync(join(edr, "package.json"), "utf8"));
  const prefix = join(folder, name, version);
  const install = [
    "install",
    "--prefix",
    prefix,
    "--ignore-scripts",
    "--prefer-offline",
    "--loglevel=error",
    `${name}@${version}`,
  ];
  // Settings of an npm that is running us, such as --global, are not meant for this install.
  const env = { ...process.env, PATH: join(folder, "bin") + delimiter + process.env.PATH, npm_config_global: "false" };
  mkdirSync(prefix, { recursive: true });
  if (spawnSync("npm", install, { env, stdio: ["ignore", "ignore", 2] }).status !== 0) {
    stop(`That failed. Install Node ${OLDEST_NODE} or later, and then this package again.`);
  }

  const fetched = dirname(join(prefix, "node_modules", name));
  for (const part of nativeParts(fetched)) cpSync(join(fetched, part), join(dirname(edr), part), { recursive: true });
}

/** @param {string} nextStep */
function stop(nextStep) {
  console.error(nextStep);
  process.exit(1);
}
