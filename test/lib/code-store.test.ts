import assert from "node:assert/strict";
import * as fc from "fast-check";
import { bytesToHex } from "viem";
import { assertReverts, startChain } from "../support/chain.ts";

describe("CodeStore", () => {
  let store, wallet;
  const bytesOfLength = (length) => bytesToHex(new Uint8Array(length).fill(0xef));

  before(async () => {
    const chain = await startChain();
    [wallet] = chain.wallets;
    store = await chain.deployMock("CodeStoreMock");
  });

  it("reads back any bytes that it stored", async () => {
    const roundTrips = fc.asyncProperty(fc.uint8Array({ maxLength: 700, size: "max" }), async (bytes) => {
      await wallet.do(store.call("write", [bytesToHex(bytes)]));
      assert.equal(await store.read("read"), bytesToHex(bytes));
    });
    await fc.assert(roundTrips, { seed: 1, numRuns: 25, examples: [[new Uint8Array()]] });
  });

  it("stores the same bytes only once", async () => {
    const write = store.call("write", [bytesOfLength(2000)]);
    await wallet.do(write);
    const first = await store.read("pointer");
    await wallet.do(write);
    assert.equal(await store.read("pointer"), first);
  });

  it("takes 24,575 bytes and refuses one more", async () => {
    await wallet.do(store.call("write", [bytesOfLength(24_575)]));
    assert.equal(await store.read("read"), bytesOfLength(24_575));

    await assertReverts(wallet.do(store.call("write", [bytesOfLength(24_576)])), "CodeStoreTooLong", [
      24_576n,
      24_575n,
    ]);
  });
});
