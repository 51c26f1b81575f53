import assert from "node:assert/strict";
import { numberToHex, parseEther } from "viem";
import { digestOf } from "../../core/packages/objects.ts";
import { deliverableOf } from "../../core/standards/tenders/deliverable.ts";
import { readSubmission } from "../../core/standards/tenders/tender.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { judgeWatcher } from "../../features/hiring/judge-watcher.ts";
import { refundWatcher } from "../../features/hiring/refund-watcher.ts";
import { settlementWatcher } from "../../features/tenders/settlement.ts";
import { tickOnce } from "../../node/run.ts";
import { outputOf, ROOMY } from "../gates/market.ts";
import { startCell } from "../support/cell.ts";
import { CHECKER, SKILL, writeSkill } from "./factoring.ts";

export const REWARD = 5_000_000n;
export const WINDOW = 3600n;
export const GOOD = '{"factors":[7,13],"notes":""}';

export const inline = (bytes) => `data:;base64,${Buffer.from(bytes).toString("base64")}`;

/** A buyer with two six-decimal tokens, a served worker who trusts it, and a third cell that judges for it. */
export async function startHiring() {
  const buyer = await startCell({ config: { policy: { budget: ROOMY } } });
  const { chain, world } = buyer;
  const [minter, stranger] = chain.wallets;
  const [dollar, tether] = [await chain.deployMock("DollarToken"), await chain.deployMock("TetherToken")];
  const tokensWith = (terms) => ({
    USD: { address: dollar.address, ...terms },
    USDT: { address: tether.address, ...terms },
  });

  const another = (policy) => startCell({ on: buyer, config: { policy: { budget: ROOMY, ...policy } } });
  const judge = await another({ hiring: { judgesFor: [buyer.cell.address] } });
  const acceptance = [buyer.cell.address, judge.cell.address];
  const worker = await another({ tokens: tokensWith({ minReward: "1" }), tenders: { acceptance } });
  await buyer.reopen({ config: { policy: { tokens: tokensWith({ dailyValue: "1000" }) } } });

  for (const { keys } of [buyer, judge, worker]) {
    await chain.rpc("hardhat_setBalance", keys.operator.address, numberToHex(parseEther("10")));
  }
  for (const [name, erc20] of Object.entries({ USD: dollar, USDT: tether })) {
    await minter.do(erc20.call("mint", [buyer.cell.address, 1000n * REWARD]));
    outputOf(await buyer.invoke("token_open", { token: name }));
  }

  let server = await serveEntrances(worker.catalog, { listen: "127.0.0.1:0" });
  const listen = new URL(server.url).host;
  writeSkill(worker.cell.config.skills.dir);
  const { packageHash } = outputOf(await worker.invoke("skill_mint", { skill: SKILL }));

  const { token } = world.tenders;
  let serial = 0;
  const posting = (changes) => ({
    skill: SKILL,
    packageHash,
    input: { number: 91 },
    reward: "5 USD",
    judgmentWindowSeconds: Number(WINDOW),
    jobId: `hire-${++serial}`,
    ...(!changes?.judgedBy && { checker: CHECKER }),
    ...changes,
  });

  async function reopenWorker(config) {
    await server.close();
    await worker.reopen({ config });
    server = await serveEntrances(worker.catalog, { listen });
  }

  return {
    ...{ buyer, worker, judge, chain, world, token, dollar, tether, minter, stranger, packageHash, acceptance },
    posting,
    reopenWorker,
    post: async (changes) => outputOf(await buyer.invoke("tender_post", posting(changes))).tokenId,
    skip: async (seconds) => chain.mineAt((await chain.now()) + seconds),
    held: ({ cell }, erc20 = dollar) => erc20.read("balanceOf", [cell.address]),
    statusOf: async (tokenId, id = 1n) => (await readSubmission(world.tenders, BigInt(tokenId), id)).status,

    /** The worker's answer to tender_submit, after a run. */
    async work(tokenId, more) {
      const { resultHash } = outputOf(await worker.invoke("skill_run", { skill: SKILL, tokenId }));
      return worker.invoke("tender_submit", { tokenId, resultHash, ...more });
    },

    /** A stranger's submission. It is well formed unless `resultHash` or `uri` is given. */
    handIn(tokenId, answer, changes) {
      const bytes = deliverableOf(answer, stranger.address);
      const { resultHash = digestOf(bytes), uri = inline(bytes) } = changes ?? {};
      return stranger.do(token.call("submitFulfillment", [BigInt(tokenId), resultHash, uri]));
    },

    /** One turn of the watchers that guard a cell's money, as after a restart. */
    async tick({ catalog }) {
      const { watchers } = await tickOnce(catalog, [{ watchers: [judgeWatcher, refundWatcher, settlementWatcher] }]);
      assert.deepEqual(
        watchers.filter(({ ok }) => !ok),
        [],
      );
    },

    /** Gives turns to one judge watcher, which remembers between them. */
    watch({ cell, invoke }) {
      const turn = judgeWatcher.start({ cell, invoke });
      return async () => turn({ head: await cell.follower.catchUp(), logs: [], isAfresh: false });
    },

    /** What a cell's journal says of a tender. */
    async told({ cell }, tokenId) {
      const entries = (await cell.store.journal.entries()).filter(({ detail }) => detail.tokenId === tokenId);
      return entries.map(({ event, detail }) => (detail.verdict ? `${detail.verdict}: ${detail.reason}` : event));
    },

    async close() {
      await server.close();
      for (const rig of [worker, judge, buyer]) await rig.close();
    },
  };
}
