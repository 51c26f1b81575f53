import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { parseEther, toHex } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { CELL_SPECIFICATION } from "../../core/cell/covenant.ts";
import { planCell } from "../../core/cell/creation.ts";
import { seam } from "../../core/chain/call.ts";
import { openChain } from "../../core/chain/chain.ts";
import { birth } from "../../core/flows/birth.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { registerSpecification } from "../../core/flows/guarding.ts";
import { createSender } from "../../core/sender/sender.ts";
import { openStore } from "../../core/store/store.ts";
import { startWorld } from "../support/world.ts";

describe("a batch that passes the chain's gas cap for one transaction", () => {
  let chain, world, store, account, owner;
  const actor = (options = {}) => cellActor(createSender({ chain, store, ...options }).signer(owner.account), account);
  const keysUnder = async (scope) =>
    (await store.operations.list()).map(({ keys }) => keys).filter(([key]) => key.startsWith(scope));

  /** About five million gas. */
  function heavy(id = toHex(randomBytes(32))) {
    const text = randomBytes(11_000).toString("hex");
    return world.safety.specifications.call("registerSpecification", [id, id, text, [id]]);
  }
  const fourOf = (make) => ({ a: make(), b: make(), c: make(), d: make() });

  before(async () => {
    const started = await startWorld();
    const [first, operator, guardian] = started.chain.wallets;
    [owner, world] = [first, started.world];
    const specification = await runFlow("s", registerSpecification(owner.actor, world.safety, CELL_SPECIFICATION));
    const keys = { owner: owner.address, operator: operator.address, guardian: guardian.address };
    const plan = planCell(world, { ...keys, dailyEtherCap: parseEther("1"), groups: ["identity"], specification });
    account = plan.address;
    const actors = { owner: owner.actor, cell: cellActor(operator, account) };
    await runFlow("birth", birth(actors, world, { plan, profile: { name: "Seams", description: "A cell." } }));

    chain = await openChain({ endpoints: [started.chain.endpoint] });
    store = (await openStore(":memory:")).cell("test");
  });

  it("is cut at a seam, goes on after a crash between its parts, and sends each call once", async () => {
    const calls = fourOf(() => seam(heavy()));
    const crash = ({ keys }) => assert.notEqual(keys[0], "cut.c", "crash");
    await assert.rejects(actor({ beforeBroadcast: crash }).send("cut", calls), { message: "crash" });

    const { receipts } = await actor().send("cut", calls);
    assert.deepEqual(await keysUnder("cut."), [
      ["cut.a", "cut.b"],
      ["cut.c", "cut.d"],
    ]);
    assert.ok(receipts[0].gasUsed + receipts[1].gasUsed > 2n ** 24n);
    assert.deepEqual((await actor().send("cut", calls)).receipts, receipts);
  });

  it("is never cut where its flow put no seam", async () => {
    await assert.rejects(actor().send("whole", fourOf(heavy)), { name: "OperationFailed" });
    assert.deepEqual(await keysUnder("whole."), [["whole.a", "whole.b", "whole.c", "whole.d"]]);
  });

  it("is not cut when it fits, or when one of its calls is refused", async () => {
    const id = toHex(randomBytes(32));
    await assert.rejects(actor().send("twice", { a: heavy(id), b: seam(heavy(id)) }), /SpecificationExists/);
    await actor().send("fits", { a: heavy(id), b: seam(heavy()) });
    assert.deepEqual(await keysUnder("fits."), [["fits.a", "fits.b"]]);
  });
});
