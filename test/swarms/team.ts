import assert from "node:assert/strict";
import { numberToHex, parseEther, zeroHash } from "viem";
import { decisionsFeature } from "../../features/decisions/feature.ts";
import { swarmsFeature } from "../../features/swarms/feature.ts";
import { tickOnce } from "../../node/run.ts";
import { dryFirst } from "../gates/dry-runs.ts";
import { ROOMY } from "../gates/market.ts";
import { journaled } from "../runtime/support.ts";
import { startCell } from "../support/cell.ts";

export const REWARD = 1_000_000_000_000_001n;
export const VOTE = 3600n;
export const APPEAL = 600n;
export const WINDOW = 86_400n;
export const ANSWER = '{"report":"done together"}';

export const { ask, untried } = dryFirst(swarmsFeature, decisionsFeature);

/** A buyer, a lead and two members. The council has `ann`, `judge` and a person, and needs two of them. */
export async function startTeam() {
  const buyer = await startCell({ config: { policy: { budget: ROOMY } } });
  const { chain, world } = buyer;
  const [minter, person, stranger] = chain.wallets;
  const dollar = await chain.deployMock("DollarToken");
  const tokens = { USD: { address: dollar.address, minReward: "1", dailyValue: "1000" } };
  const policy = { budget: ROOMY, tokens, tenders: { acceptance: ["anyone"], maxRiskWei: "1 ETH" } };
  await buyer.reopen({ config: { policy } });

  const another = () => startCell({ on: buyer, config: { policy } });
  const [lead, ann, judge] = [await another(), await another(), await another()];
  const rigs = [buyer, lead, ann, judge];
  for (const { keys } of rigs) {
    await chain.rpc("hardhat_setBalance", keys.operator.address, numberToHex(parseEther("10")));
  }
  await minter.do(dollar.call("mint", [buyer.cell.address, 10n ** 9n]));
  await ask(buyer, "token_open", { token: "USD" });
  await ask(buyer, "group_open", { group: ["decisions"] });
  await ask(lead, "group_open", { group: ["swarms", "swarm-leading", "decisions"] });
  for (const rig of [ann, judge]) await ask(rig, "group_open", { group: ["swarms", "decisions"] });

  const judges = [ann.cell.address, judge.cell.address, person.address];
  const timing = { voteSeconds: Number(VOTE), appealSeconds: Number(APPEAL) };
  const council = await ask(buyer, "council_form", { judges, ...timing });
  let serial = 0;

  async function post(reward = String(REWARD)) {
    const task = { skill: "report", packageHash: zeroHash, input: { serial: ++serial } };
    const judging = { judgedBy: "council", judge: council.adapter, judgmentWindowSeconds: Number(WINDOW) };
    return (await ask(buyer, "tender_post", { ...task, ...judging, reward })).tokenId;
  }

  async function join(rig, swarmId) {
    const { charterHash } = await ask(rig, "swarm_inspect", { swarmId });
    return ask(rig, "swarm_join", { swarmId, charterHash });
  }

  /** The lead and ann, who has twice its weight. */
  async function team(reward) {
    const tokenId = await post(reward);
    const formed = await ask(lead, "swarm_form", { tokenId, members: [{ account: ann.cell.address, weight: 2 }] });
    await join(ann, formed.swarmId);
    return { tokenId, swarmId: formed.swarmId, account: formed.account };
  }

  async function tick({ catalog }) {
    const { watchers } = await tickOnce(catalog, [decisionsFeature, swarmsFeature]);
    assert.deepEqual(
      watchers.filter(({ ok }) => !ok),
      [],
    );
  }

  return {
    ...{ buyer, lead, ann, judge, person, stranger, minter, dollar, chain, world, council, post, join, team, tick },
    skip: async (seconds) => chain.mineAt((await chain.now()) + seconds),
    told: async (rig, event, key, id) => (await journaled(rig, event)).filter((detail) => detail[key] === id),

    async submitted(reward) {
      const swarm = await team(reward);
      await ask(lead, "swarm_submit", { swarmId: swarm.swarmId, answer: ANSWER });
      return swarm;
    },

    /** The case that the buyer's watcher opens. */
    async opened(tokenId) {
      await tick(buyer);
      return (await ask(judge, "ballot_list", {})).ballots.find((ballot) => ballot.tokenId === tokenId).issueId;
    },

    async rule(issueId, approve, round = 1) {
      await ask(judge, "ballot_cast", { issueId, approve });
      await person.do(world.decisions.registry.call("castBallot", [issueId, round, 0, approve]));
    },

    async close() {
      for (const rig of rigs) await rig.close();
    },
  };
}
