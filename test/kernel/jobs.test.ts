import assert from "node:assert/strict";
import { FogaError } from "../../core/errors.ts";
import { inputHashOf, runJob } from "../../core/sender/job.ts";
import { nodeError, startRig } from "./rig.ts";

describe("jobs", () => {
  let rig, simulations;
  beforeEach(async () => {
    rig = await startRig();
    simulations = 0;
  });

  /** A job of two payments, of `wei` and of ten times that. */
  async function payTwice(input, { reserve = { value: 0n, fees: 0n }, ...work } = {}) {
    const { pay } = await rig.boot();
    const request = { id: "j1", kind: "pay-twice", caller: "alice", input, reserve };
    const job = await rig.store.jobs.accept({ ...request, inputHash: inputHashOf(request.kind, input) });
    return runJob(rig.store, job, {
      simulate: async () => void simulations++,
      async perform(scope) {
        await pay(`${scope}first`, BigInt(input.wei), { job: "j1" });
        return { block: (await pay(`${scope}second`, BigInt(input.wei) * 10n, { job: "j1" })).blockNumber };
      },
      ...work,
    });
  }
  const loseReceipts = () =>
    rig.endpoint.on("eth_getTransactionReceipt", () => Promise.reject(nodeError("bad gateway")));
  const refuse = () => Promise.reject(new FogaError("Not today."));

  it("own their operations, and keep their input, caller and result (TX-32)", async () => {
    const { status, caller, input, result } = await payTwice({ wei: "1" });
    assert.deepEqual(
      { status, caller, input, result },
      { status: "done", caller: "alice", input: { wei: "1" }, result: { block: 2n } },
    );
    assert.deepEqual(
      (await rig.store.operations.ofJob("j1")).map(({ keys }) => keys[0]),
      ["job:j1:first", "job:j1:second"],
    );
  });

  it("answer a repeat from the record, whatever the order of its fields or a spelled-out id (TX-33, FF-35)", async () => {
    const first = await payTwice({ wei: "1", note: "rent" });
    assert.deepEqual(await payTwice({ jobId: "j1", note: "rent", wei: "1" }), first);
    assert.deepEqual([await rig.paid(), simulations], [11n, 1]);
  });

  it("refuse another input under the same id (TX-33)", async () => {
    await payTwice({ wei: "1" });
    await assert.rejects(payTwice({ wei: "2" }), {
      name: "Conflict",
      message: /^The job j1 already stands for the request 0x/,
    });
  });

  it("keep answering with their failure (TX-33)", async () => {
    await payTwice({ wei: "1" }, { perform: refuse });
    const { status, error } = await payTwice({ wei: "1" });
    assert.deepEqual([status, error, await rig.paid()], ["failed", "Not today.", 0n]);
  });

  it("are rejected by a simulation that refuses, with nothing sent (TX-32)", async () => {
    assert.equal((await payTwice({ wei: "1" }, { simulate: refuse })).status, "rejected");
    assert.deepEqual(await rig.store.operations.list(), []);
  });

  it("are not rejected by the effects of their own write, sent by another process meanwhile (FF-21)", async () => {
    const simulate = async () => {
      await (await rig.boot()).pay("job:j1:first", 1n, { job: "j1" });
      return refuse();
    };
    assert.equal((await payTwice({ wei: "1" }, { simulate })).status, "done");
    assert.equal(await rig.paid(), 11n);
  });

  it("do nothing once cancelled (TX-32)", async () => {
    const simulate = async () =>
      void (await rig.store.jobs.advance(await rig.store.jobs.find("j1"), { status: "cancelled" }));
    assert.equal((await payTwice({ wei: "1" }, { simulate })).status, "cancelled");
    assert.equal(await rig.paid(), 0n);
  });

  it("stay running while a write is pending, and resume without a second simulation (TX-18, TX-34, FF-21)", async () => {
    loseReceipts();
    await assert.rejects(payTwice({ wei: "1" }), { name: "OperationPending" });
    assert.equal((await rig.store.jobs.find("j1")).status, "running");

    rig.endpoint.off("eth_getTransactionReceipt");
    assert.equal((await payTwice({ wei: "1" })).status, "done");
    assert.deepEqual([await rig.paid(), simulations], [11n, 1]);
  });

  it("stay running while the endpoint lacks the receipt of a write that was mined (TX-18)", async () => {
    let receipts = 1;
    rig.endpoint.on("eth_getTransactionReceipt", (_, pass) => (receipts-- > 0 ? pass() : null));
    await assert.rejects(payTwice({ wei: "1" }), { name: "StoreDisagrees" });

    rig.endpoint.off("eth_getTransactionReceipt");
    assert.equal((await payTwice({ wei: "1" })).status, "done");
    assert.equal(await rig.paid(), 11n);
  });

  it("give up what an unsent write reserved when they are rejected after an outage (TX-35)", async () => {
    rig.endpoint.on("eth_estimateGas", () => Promise.reject(nodeError("bad gateway")));
    await assert.rejects(payTwice({ wei: "1" }), { name: "EndpointError" });

    assert.equal((await payTwice({ wei: "1" }, { simulate: refuse })).status, "rejected");
    assert.deepEqual((await rig.store.spending(new Date(0), new Date())).reserved, { value: 0n, fees: 0n });
    assert.partialDeepStrictEqual(await rig.store.operations.list(), [{ status: "failed", error: "Not today." }]);
  });

  it("are in the books: what they reserve while open, and what they moved and paid in a period (TX-35)", async () => {
    const reserve = { value: 11n, fees: 10n ** 16n };
    const always = [new Date(0), new Date(Date.now() + 3_600_000)];
    loseReceipts();
    await assert.rejects(payTwice({ wei: "1" }, { reserve }), { name: "OperationPending" });
    assert.deepEqual(await rig.store.spending(...always), { value: 0n, fees: 0n, reserved: reserve });

    rig.endpoint.off("eth_getTransactionReceipt");
    await payTwice({ wei: "1" }, { reserve });
    const fees = 10n ** 22n - 11n - (await rig.node.reader.balance(rig.account.address));
    assert.deepEqual(await rig.store.spending(...always), { value: 11n, fees, reserved: { value: 0n, fees: 0n } });
    assert.equal((await rig.store.spending(new Date(0), new Date(1))).value, 0n);
  });
});
