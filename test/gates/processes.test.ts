import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { parseEther } from "viem";
import { CALLERS, editFile, serveProvider } from "../support/cell.ts";
import { outputOf, REWARD, ROOMY, startMarket } from "./market.ts";

const PRICE = parseEther("0.0008");

describe("real processes on one store", () => {
  let rig, server, onRequest;
  const children = [];
  before(async () => {
    rig = await startMarket();
    const pass = (request) => rig.chain.provider.request(request);
    server = await serveProvider({ request: (request) => (onRequest ?? pass)(request, pass) });
    editFile(rig.configPath, { rpc: server.url });
  });
  after(async () => {
    for (const child of children) child.kill("SIGKILL");
    server.close();
    await rig.close();
  });

  /** `ask` gives its answers, or nothing if it is killed first. */
  async function startProcess() {
    const child = fork(new URL("acts.ts", import.meta.url), [rig.configPath, rig.privateKeys.operator], {
      execArgv: ["--no-warnings"],
    });
    children.push(child);
    const closed = once(child, "close").then(([code, signal]) => assert.ok(code === 0 || signal === "SIGKILL"));
    const heard = () => Promise.race([once(child, "message").then(([message]) => message), closed]);
    await heard();
    return {
      kill: () => child.kill("SIGKILL") && closed,
      ask(requests) {
        child.send({ requests, caller: CALLERS.agent });
        return heard();
      },
    };
  }

  it("never exceed a budget between them, with fifty acts at once (NODE-5, FF-33)", async () => {
    await rig.setPolicy({ budget: { dailyValueWei: `${7n * PRICE + 1n}` } });
    const { tokenId } = await rig.post({ isDraft: true });
    const processes = await Promise.all([startProcess(), startProcess()]);
    const [balance, sent] = [await rig.balance(), await rig.sentByOperator()];

    const payments = (from) =>
      Array.from({ length: 25 }, (_, index) => [
        "tender_fund",
        { tokenId, amountWei: `${PRICE}`, jobId: `pay-${from}-${index}` },
      ]);
    const answers = (await Promise.all(processes.map(({ ask }, index) => ask(payments(index))))).flat();

    const gates = Object.groupBy(answers, ({ gate = "allowed" }) => gate);
    assert.deepEqual([gates.allowed.length, gates.budget.length], [7, 43]);
    assert.deepEqual([await rig.balance(), await rig.sentByOperator()], [balance - 7n * PRICE, sent + 7]);
  });

  it("leave a job to the one that runs it, and take it up as soon as that one dies", async () => {
    await rig.setPolicy({ budget: ROOMY });
    const [{ tokenId }, command] = await Promise.all([rig.post({ isDraft: true }), startProcess()]);
    const sent = await rig.sentByOperator();
    const stuck = Promise.withResolvers();
    onRequest = (request, pass) =>
      request.method === "eth_sendRawTransaction" ? new Promise(stuck.resolve) : pass(request);
    command.ask([["tender_fund", { tokenId, amountWei: "7", jobId: "claimed" }]]);
    await stuck.promise;

    async function afterResuming() {
      await rig.catalog.resume();
      await rig.catalog.idle();
      return [(await rig.cell.store.jobs.find("claimed")).status, await rig.sentByOperator()];
    }
    assert.deepEqual(await afterResuming(), ["running", sent]);
    await command.kill();
    onRequest = undefined;
    assert.deepEqual(await afterResuming(), ["done", sent + 1]);
    assert.deepEqual(readdirSync(`${rig.cell.config.store}-claims`), []);
  });

  it("lose and repeat nothing when they are killed at any point (NODE-4, TX-11)", async () => {
    await rig.setPolicy({ budget: ROOMY });
    const anyRequest = fc.record({
      method: fc.constant(""),
      nth: fc.integer({ min: 1, max: 70 }),
      isAfter: fc.boolean(),
    });
    const points = [
      { method: "eth_getTransactionCount", nth: 1, isAfter: false },
      { method: "eth_sendRawTransaction", nth: 1, isAfter: false },
      { method: "eth_sendRawTransaction", nth: 2, isAfter: true },
      ...(await fc.sample(anyRequest, { seed: 8414, numRuns: 2 })),
    ];
    const processes = await Promise.all(points.map(startProcess));

    for (const [index, { method, nth, isAfter }] of points.entries()) {
      const [tender, draft] = [await rig.post(), await rig.post({ isDraft: true })];
      const requests = [
        ["tender_mint", rig.minting()],
        ["tender_submit", tender.submission],
        ["tender_fund", { tokenId: draft.tokenId, amountWei: "7" }],
      ];
      await rig.cell.follower.catchUp();
      const [balance, sent] = [await rig.balance(), await rig.sentByOperator()];

      let seen = 0;
      onRequest = async (request, pass) => {
        if (!request.method.startsWith(method) || ++seen !== nth) return pass(request);
        if (isAfter) await pass(request).catch(() => {});
        await processes[index].kill();
      };
      assert.equal(await processes[index].ask(requests), undefined, "it should have been killed");
      onRequest = undefined;

      await rig.reopen();
      await rig.catalog.resume();
      await rig.catalog.idle();
      assert.deepEqual(await rig.cell.store.jobs.open(), []);
      for (const [name, input] of requests) outputOf(await rig.invoke(name, input, { caller: CALLERS.agent }));
      assert.deepEqual([await rig.balance(), await rig.sentByOperator()], [balance + REWARD - PRICE - 7n, sent + 3]);
    }
  });
});
