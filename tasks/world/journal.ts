import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { status } from "@nomicfoundation/ignition-core";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Chain } from "../../core/chain/chain.ts";
import { saveJson } from "../../core/files.ts";
import { keccakJcs } from "../../core/formats/json.ts";
import { contractNamedBy } from "../../core/world/attachment.ts";
import type { Book } from "../../core/world/book.ts";
import type { Network } from "./network.ts";

const HARDHAT_CHAIN_ID = 31337;

/** The folder of Ignition's journal. What is added to other contracts is another deployment, with a journal of its own. */
export async function journalFor(
  { config: { paths } }: HardhatRuntimeEnvironment,
  chain: Chain,
  network: Network,
  known: Book["contracts"],
): Promise<string | undefined> {
  if (network.isEphemeral) return undefined;
  const addresses = Object.fromEntries(Object.entries(known).map(([id, { address }]) => [id, address]));
  const suffix = Object.keys(known).length === 0 ? "" : `-${keccakJcs(addresses).slice(2, 10)}`;
  const deploymentId = `chain-${chain.id}${suffix}`;
  const deploymentDir = join(paths.ignition, "deployments", deploymentId);
  if (!chain.isDevelopment) return deploymentDir;

  // A local chain may have the id of a real one, whose journal must never be dropped.
  if (deploymentId !== `chain-${HARDHAT_CHAIN_ID}` || chain.fork) {
    return join(paths.cache, "ignition", `${chain.instanceId}${suffix}`);
  }

  // Ignition's task notes which run of a local node a journal belongs to, and drops the journal of an earlier run. Its
  // library does not. Keeping the same note lets the task and us resume each other's deployments.
  const notePath = join(paths.cache, ".hardhat-network-instances.json");
  const instances = JSON.parse(await readFile(notePath, "utf8").catch(() => "{}"));
  if (instances[deploymentId] !== chain.instanceId) {
    await rm(deploymentDir, { recursive: true, force: true });
    await saveJson(notePath, { ...instances, [deploymentId]: chain.instanceId });
  }
  return deploymentDir;
}

/** Those of these ids that an interrupted deployment has not come to. */
export async function stillToDeploy(ids: readonly string[], deploymentDir?: string): Promise<string[]> {
  const hasBegun = deploymentDir !== undefined && existsSync(join(deploymentDir, "journal.jsonl"));
  const done = hasBegun ? Object.values((await status(deploymentDir)).contracts) : [];
  return ids.filter((id) => !done.some(({ contractName }) => contractName === contractNamedBy(id)));
}
