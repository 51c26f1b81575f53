import { buildModule } from "@nomicfoundation/ignition-core";
import { parseEther, zeroAddress } from "viem";
import { sha256Text } from "../../core/formats/json.ts";
import { discoveryContracts } from "../../core/standards/discovery/contracts.ts";
import { identityContracts } from "../../core/standards/identity/contracts.ts";
import { livenessContracts } from "../../core/standards/liveness/contracts.ts";
import { skillsContracts } from "../../core/standards/skills/contracts.ts";
import { tendersContracts } from "../../core/standards/tenders/contracts.ts";
import Discovery from "../../ignition/modules/Discovery.ts";
import Identity from "../../ignition/modules/Identity.ts";
import Liveness from "../../ignition/modules/Liveness.ts";
import Skills from "../../ignition/modules/Skills.ts";
import Tenders from "../../ignition/modules/Tenders.ts";
import { startChain } from "../support/chain.ts";

export const PACKAGE_HASH = sha256Text("a package");
export const TASK_HASH = sha256Text("a task");
export const REWARD = parseEther("0.001");

const DiscoveryAndAnchors = buildModule("DiscoveryAndAnchors", (m) =>
  Object.assign({}, ...[Discovery, Identity, Liveness, Skills, Tenders].map((module) => m.useModule(module))),
);

let started;

/** The registry with the real tokens behind it. The suites share one chain, and each rewinds what it does. */
export function discoveryWorld() {
  started ??= start();
  return started;
}

async function start() {
  const chain = await startChain();
  const locate = await chain.deployModule(DiscoveryAndAnchors);
  const [, alice, bob] = chain.wallets;
  const skills = skillsContracts(locate).token;
  const tasks = tendersContracts(locate).token;
  const identity = identityContracts(locate).registry;
  const liveness = livenessContracts(locate).registry;

  return {
    chain,
    locate,
    discovery: discoveryContracts(locate),
    skills,
    tasks,
    liveness,
    alice,
    bob,

    /** Alice holds it, and Bob is its update authority. */
    async mintSkill() {
      const mint = skills.call("mintSkill", [
        alice.address,
        bob.address,
        sha256Text("md"),
        PACKAGE_HASH,
        "ipfs://skill",
      ]);
      return { target: skills.address, id: skills.event("Transfer", await alice.do(mint)).tokenId };
    },

    /** Alice holds it, and Bob is both its authorities. */
    async mintTask({ funded = true, settleBy = 0n } = {}) {
      const terms = {
        asset: zeroAddress,
        rewardPerCompletion: REWARD,
        maxCompletions: 1n,
        submitBy: 0n,
        settleBy,
        epochLength: 0n,
        maxCompletionsPerEpoch: 0n,
        judgmentWindow: 60n,
      };
      const parties = [alice.address, bob.address, bob.address];
      const mint = tasks.call("mintTask", [...parties, sha256Text("td"), TASK_HASH, "ipfs://task", terms]);
      const { tokenId } = tasks.event("Transfer", await alice.do(mint));
      if (funded) await alice.do(tasks.call("fundTask", [tokenId, REWARD], { value: REWARD }));
      return { target: tasks.address, id: tokenId };
    },

    async bindAgent(wallet) {
      const { tokenId } = identity.event("Transfer", await wallet.do(identity.call("register")));
      await wallet.do(liveness.call("bind", [identity.address, tokenId]));
    },
  };
}
