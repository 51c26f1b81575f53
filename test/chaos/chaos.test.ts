import assert from "node:assert/strict";
import { cellActor } from "../../core/cell/actor.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { fundTender } from "../../core/flows/post-tender.ts";
import { runSeed, usesSigkill } from "./run.ts";
import { setStage } from "./stage.ts";

describe("a node in chaos", () => {
  let stage;
  before(async () => {
    stage = await setStage();
  });

  for (const seed of [1, 2, 3, 4, 20]) {
    const death = usesSigkill(seed) ? "SIGKILL" : "deaths in process";
    it(`does each job once and keeps true books and a true index through ${death}, seed ${seed} (TX-17, TX-22, F4, F8)`, async () => {
      const { faults, counts } = await runSeed(stage, seed);
      assert.deepEqual(faults, []);
      assert.ok(counts.kill > 0 && counts.reorganization > 0, JSON.stringify(counts));
    });
  }

  it("is found out when a payment is made twice, a nonce is stuck, the books are short or the index is wrong", async () => {
    const { chain, keys } = stage;
    async function tamper(cell, orders) {
      const pay = async (_keys, { to, data }) => {
        const nonce = Number(await chain.rpc("eth_getTransactionCount", keys.operator.address, "pending"));
        const terms = { chainId: cell.chain.id, nonce, gas: 1_000_000n, maxFeePerGas: 10n ** 10n };
        return chain.rpc("eth_sendRawTransaction", await keys.operator.signTransaction({ to, data, ...terms }));
      };
      const send = async (...call) => {
        const hash = await pay(...call);
        await chain.rpc("evm_mine");
        return chain.reader.receipt(hash);
      };
      const funding = { tokenId: BigInt(orders[0].input.tokenId), amount: BigInt(orders[0].input.amountWei) };
      await runFlow("", fundTender(cellActor({ send }, cell.address), cell.world, funding));
      await pay([], { to: cell.address });
      await cell.follower.catchUp();
      await cell.store.db.updateTable("tender_uris").set({ uri: '"wrong"' }).execute();
    }

    const { faults } = await runSeed(stage, 3, { tamper });
    assert.deepEqual(
      faults.map((fault) => fault.replace(/\d+/g, "N")),
      [
        "tender_fund-N took effect N times, and N of its jobs are done",
        "nonces are stuck from N on",
        "the books have value, fees and reserves of N,N,N, the receipts N,N,N",
        "N receipts are not on record with their blocks",
        "the index differs from a fresh scan in tender_uris",
      ],
    );
  });
});
