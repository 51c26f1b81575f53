import assert from "node:assert/strict";
import { numberToHex, parseEther } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { resultHashOf } from "../../core/standards/tenders/hashlock.ts";
import { saveRun } from "../../features/skills/runs.ts";
import { CALLERS, startCell } from "../support/cell.ts";

export const SKILL = "finch-extract-verify";
export const REWARD = parseEther("0.001");
export const ROOMY = {
  dailyValueWei: "0.5 ETH",
  perOperationValueWei: "0.1 ETH",
  dailyGasWei: "1 ETH",
  maxConcurrentCommitments: 100,
};

/** The output of an answer that must be a success. */
export function outputOf(answer) {
  assert.equal(answer.ok, true, JSON.stringify(answer));
  return answer.output;
}

/** The gates that features add to the third layer. */
export const policyGates = ({ catalog }) => catalog.features.flatMap(({ gates = [] }) => gates.map(({ name }) => name));

export function assertRefusal(answer, gate, reason, { passing = false } = {}) {
  assert.deepEqual([answer.ok, answer.gate, answer.passing ?? false], [false, gate, passing], JSON.stringify(answer));
  assert.match(answer.reason, reason);
}

/** A cell that offers a skill, among strangers who post tenders for it. Its budget is roomy unless another is given. */
export async function startMarket({ budget = ROOMY, ...options } = {}) {
  const rig = await startCell({ config: { policy: { budget } }, ...options });
  const { chain, world, keys } = rig;
  const [, demander, judge, rival] = chain.wallets;
  const { address } = rig.cell;
  await chain.rpc("hardhat_setBalance", keys.operator.address, numberToHex(parseEther("10")));
  const { packageHash } = outputOf(await rig.invoke("skill_mint", { skill: SKILL }));
  let serial = 0;

  /** Stores an answer, as a run of the skill would. */
  async function know(answer) {
    const hashes = { answerHash: sha256Text(answer), resultHash: resultHashOf(answer, address) };
    const run = { jobId: `run:${++serial}`, caller: CALLERS.agent.id, skill: SKILL, packageHash, input: {} };
    await saveRun(rig.cell.store, { ...run, ...hashes, answer, worker: "test" });
  }

  /** A stranger's tender with an answer of its own. `submission` is the input that takes it. */
  async function post({ isKnown = true, isJudged = false, answer = `answer ${++serial}`, ...changes } = {}) {
    const offer = {
      task: { skill: SKILL, packageHash, input: { serial } },
      acceptance: isJudged ? { judge: judge.address } : { answerHash: sha256Text(answer) },
      reward: REWARD,
      settleBy: (await chain.now()) + 86_400n,
      ...changes,
    };
    const { tokenId: id } = await runFlow("", postTender(demander.actor, world, offer));
    if (isKnown) await know(answer);
    const resultHash = resultHashOf(answer, address);
    return { id, tokenId: String(id), answer, resultHash, submission: { tokenId: String(id), resultHash } };
  }

  return Object.assign(rig, {
    address,
    demander,
    judge,
    rival,
    packageHash,
    token: world.tenders.token,
    know,
    post,
    balance: () => chain.reader.balance(address),
    sentByOperator: async () => Number(await chain.rpc("eth_getTransactionCount", keys.operator.address, "pending")),
    setPolicy: (policy) => rig.reopen({ config: { policy } }),

    /** The input of a tender_mint that differs from every other. */
    minting: (changes) => ({
      skill: SKILL,
      packageHash,
      input: { serial: ++serial },
      answerHash: sha256Text(`wanted ${serial}`),
      rewardWei: "0.0008 ETH",
      submitIn: 3600,
      settleIn: 7200,
      ...changes,
    }),

    /** Leaves a submission of the cell's pending, which the node itself never does on a hashlock. */
    async submitByHand({ id, resultHash }) {
      await rig.cell.chain.pin.poll();
      const owner = cellActor(rig.cell.sender.signer(keys.owner), address);
      await owner.send(`by-hand-${++serial}`, {
        submit: world.tenders.token.call("submitFulfillment", [id, resultHash, ""]),
      });
    },

    /** The judge accepts the first submission while the cell cannot be paid, so that the reward becomes a credit. */
    async acceptUndelivered({ id }, submissionId = 1n) {
      const code = await chain.reader.code(address);
      await chain.rpc("hardhat_setCode", address, "0x5f5ffd");
      await judge.do(world.tenders.token.call("acceptFulfillment", [id, submissionId]));
      await chain.rpc("hardhat_setCode", address, code);
    },

    /** Leaves transactions in the pool while `work` runs, and then mines them. */
    async withoutMining(work) {
      await chain.rpc("evm_setAutomine", false);
      try {
        return await work();
      } finally {
        // In this order, so that a transaction that arrives between the two is mined as well.
        await chain.rpc("evm_setAutomine", true);
        await chain.rpc("evm_mine");
        await rig.catalog.idle();
      }
    },
  });
}
