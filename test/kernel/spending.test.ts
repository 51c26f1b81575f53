import assert from "node:assert/strict";
import * as fc from "fast-check";
import { sum } from "../../core/amounts.ts";
import { openStore } from "../../core/store/store.ts";
import { describeEngines } from "../support/postgres.ts";

const SIGNERS = [`0x${"a".repeat(40)}`, `0x${"b".repeat(40)}`];
const QUARTER_MS = 900_000;

describeEngines("what a cell has spent", (freshLocation) => {
  it("is the sum of its ended operations for any period, also after they are reopened and end again", async () => {
    const time = fc.tuple(fc.integer({ min: 1, max: 16 }), fc.integer({ min: -1, max: 1 }));
    const moment = time.map(([quarters, off]) => quarters * QUARTER_MS + off);
    const step = fc.record({
      key: fc.nat(5),
      at: moment,
      status: fc.constantFrom("sent", "confirmed", "failed"),
      feesPaid: fc.bigInt(0n, 10n ** 30n),
    });
    const database = await openStore(await freshLocation());
    let cells = 0;

    async function holds(steps, periods) {
      const { operations, spending } = database.cell(`cell ${cells++}`);
      for (const { key, at, ...changes } of steps) {
        const claim = { keys: [`k${key}`], kind: "call", signer: SIGNERS[key % 2], value: 7n, feeReserve: 0n };
        const claimed = await operations.claim(claim);
        await operations.change(claimed, { ...changes, mined: { block: 1n }, updatedAt: at });
        assert.equal(await operations.change(claimed, { status: "confirmed" }), undefined);
      }

      const own = (await operations.list()).filter(({ status, signer }) => status !== "sent" && signer === SIGNERS[0]);
      for (const [from, to] of periods) {
        const within = own.filter(({ updatedAt }) => from <= updatedAt && updatedAt < to);
        const { value, fees } = await spending(new Date(from), new Date(to), [SIGNERS[1]]);
        assert.equal(fees, sum(within.map(({ feesPaid }) => feesPaid)));
        assert.equal(value, 7n * BigInt(within.filter(({ status }) => status === "confirmed").length));
      }
    }

    const periods = fc.array(fc.tuple(moment, moment), { minLength: 8 });
    const property = fc.asyncProperty(fc.array(step, { minLength: 8 }), periods, holds);
    await fc.assert(property, { seed: 1, numRuns: 15 }).finally(database.close);
  });
});
