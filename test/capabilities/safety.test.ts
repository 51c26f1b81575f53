import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { numberToHex, parseEther, zeroHash } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { cellBinding } from "../../core/cell/covenant.ts";
import { keccakText } from "../../core/formats/json.ts";
import { saltOf } from "../../core/standards/safety/binding.ts";
import { identityOf } from "../../features/birth/identity.ts";
import { safetyGate } from "../../features/safety/gate.ts";
import { assertRefusal, outputOf, startMarket } from "../gates/market.ts";
import { CALLERS } from "../support/cell.ts";
import { ownerOf } from "./support.ts";

describe("a cell's safety", () => {
  let rig;
  let owner;
  const status = async (input) => outputOf(await rig.invoke("safety_status", input, { caller: CALLERS.anonymous }));
  const suspend = (restrictions, options) => rig.invoke("guardian_suspend", { reason: "drill", restrictions }, options);
  const resume = (options) => rig.invoke("guardian_resume", { reason: "all clear" }, options);

  before(async () => {
    rig = await startMarket();
    owner = ownerOf(rig);
    await rig.chain.rpc("hardhat_setBalance", rig.keys.guardian.address, numberToHex(parseEther("1")));
  });
  afterEach(() => resume());
  after(() => rig.close());

  /** Has the account adopt one more binding, while it goes on presenting the one that it has. */
  async function spareBinding(serial) {
    const { account, address, world } = rig.cell;
    const { specification } = rig.identity;
    const [presented] = await account.read("presentedBindings");
    const binding = cellBinding({
      chainId: world.chainId,
      account: address,
      guardian: rig.keys.guardian.address,
      specification,
    });
    const landed = await owner.do(account.call("adopt", [0n, { ...binding, salt: saltOf(serial) }]));
    await owner.do(account.call("present", [0n, presented]));
    return account.event("BindingPresented", landed).bindingId;
  }

  describe("gate", () => {
    /** What the node's gate and the account's own each say of one call of every class. */
    async function verdicts() {
      const { cell, token } = rig;
      await cell.chain.pin.poll();
      const calls = {
        commitment: token.call("submitFulfillment", [999n, zeroHash, ""]),
        derisk: token.call("withdrawCredit", [999n, cell.address]),
        other: token.call("fundTask", [999n, 0n]),
      };
      const operator = cellActor(cell.sender.signer(rig.keys.operator), cell.address);
      const found = { node: [], account: [] };
      for (const [kind, call] of Object.entries(calls)) {
        const proposal = { effects: kind === "other" ? {} : { kind }, isThroughAccount: true };
        if ((await safetyGate.check(proposal, { cell })) === undefined) found.node.push(kind);
        // There is no tender 999, so a call that passes the account is refused by the token.
        const { message } = await operator.simulate({ call }).catch((error) => error);
        if (!/BindingNotSatisfied|AnchorNotActive/.test(message)) found.account.push(kind);
      }
      return found;
    }

    for (const [restrictions, passing] of [
      [undefined, ["commitment", "derisk", "other"]],
      [["noNewRisk", "deriskOnly"], ["derisk"]],
      [["noNewRisk"], []],
      [["fullStop"], []],
      [["deriskOnly", "fullStop"], []],
    ]) {
      it(`lets through what the account does, under ${restrictions ?? "no stop"} (NODE-8, ACC-10)`, async () => {
        if (restrictions) outputOf(await suspend(restrictions));
        assert.deepEqual(await verdicts(), { node: passing, account: passing });
      });
    }

    it("refuses only a commitment while the anchor is STALE, as the account does (ACC-11)", async () => {
      const window = await rig.world.liveness.registry.read("livenessWindow", [rig.address]);
      await rig.chain.mineAt((await rig.chain.now()) + window + 1n);
      assert.deepEqual(await verdicts(), { node: ["derisk", "other"], account: ["derisk", "other"] });

      const { submission } = await rig.post();
      assertRefusal(await rig.invoke("tender_submit", submission), "safety", /anchor is STALE/, { passing: true });
      outputOf(await rig.invoke("aid_heartbeat", {}));
      outputOf(await rig.invoke("tender_submit", submission));
    });

    it("refuses a tender during a suspension, sends nothing, and takes it after the resume (NODE-4)", async () => {
      outputOf(await suspend());
      const { submission } = await rig.post();
      const sent = await rig.sentByOperator();
      const reason = /NotSatisfied \(Suspended\)\. Until its guardian resumes it, it may only reduce risk/;
      assertRefusal(await rig.invoke("tender_submit", submission), "safety", reason, { passing: true });
      assert.equal(await rig.sentByOperator(), sent);

      outputOf(await resume());
      assert.equal(outputOf(await rig.invoke("tender_submit", submission)).status, "Accepted");
    });
  });

  describe("guardian", () => {
    it("suspends for a reason whose hash is on chain, and safety_status shows it to anyone", async () => {
      const { bindingId } = rig.identity;
      const restrictions = ["noNewRisk", "deriskOnly"];
      const { txHash, ...output } = outputOf(await suspend());
      assert.deepEqual(output, { bindingId, restrictions, state: "Suspended" });

      const receipt = await rig.chain.reader.receipt(txHash);
      assert.equal(rig.world.safety.bindings.event("BindingStateChanged", receipt).reasonRef, keccakText("drill"));
      const bindings = [{ bindingId, state: "Suspended", restrictions, validUntil: "0" }];
      assert.deepEqual(await status(), { verdict: "NotSatisfied", reasons: ["Suspended"], restrictions, bindings });
    });

    it("really suspends and resumes again when the same words are repeated (NODE-7)", async () => {
      for (let round = 0; round < 3; round++) {
        outputOf(await suspend());
        assert.equal((await status()).verdict, "NotSatisfied");
        outputOf(await resume());
        assert.equal((await status()).verdict, "Satisfied");
      }
    });

    it("takes up a pending suspension instead of sending a second", async () => {
      const [first, second] = await rig.withoutMining(async () => [
        await suspend(undefined, { patienceMs: 100 }),
        await suspend(undefined, { patienceMs: 100 }),
      ]);
      assert.deepEqual([first.gate, second.gate, second.jobId], ["pending", "pending", first.jobId]);
      assert.equal(outputOf(await rig.invoke("job_status", { jobId: first.jobId })).operations.length, 1);
    });

    it("tightens a suspension, even a full stop's, and never loosens one", async () => {
      outputOf(await suspend(["fullStop"]));
      assert.deepEqual(outputOf(await suspend(["deriskOnly"])).restrictions, ["deriskOnly", "fullStop"]);
    });

    it("has nothing to resume while the binding is Active", async () => {
      assertRefusal(await resume(), "input", /is Active, so there is nothing to resume/);
    });

    it("is out of an agent's reach, and needs its own key", async () => {
      const operator = { ...CALLERS.agent, visibility: "operator" };
      assertRefusal(await suspend(undefined, { caller: operator }), "permission", /needs level admin/);
      await rig.reopen({ keys: { operator: rig.keys.operator } });
      assertRefusal(await suspend(), "permission", /needs the guardian's key/);

      const { as, calls } = await suspend(undefined, { mode: "build" });
      assert.deepEqual([as, calls[0].to], [rig.keys.guardian.address, rig.world.safety.bindings.address]);
      await rig.reopen();
    });
  });

  describe("bindings", () => {
    it("changes nothing in a simulated suspension, resume or presentation (NODE-6, FF-36)", async () => {
      const bindingIds = [await spareBinding(2n)];
      const state = async () => [
        readFileSync(rig.configPath, "utf8"),
        await rig.cell.store.facts.all(),
        await status(),
      ];
      const simulate = { mode: "simulate" };

      const before = await state();
      assert.equal(outputOf(await suspend(["fullStop"], simulate)).txHash, "0x");
      const presented = outputOf(await rig.invoke("binding_present", { bindingIds }, simulate));
      assert.deepEqual(presented, { verdict: "Satisfied", txHash: "0x" });
      assert.deepEqual(await state(), before);

      outputOf(await suspend());
      assert.equal(outputOf(await resume(simulate)).state, "Active");
      assert.equal((await status()).verdict, "NotSatisfied");
    });

    it("presents another, which meets the same stop until the guardian lifts it (ACC-13)", async () => {
      const spare = await spareBinding(3n);
      const stopped = outputOf(await suspend()).bindingId;
      assert.equal(outputOf(await rig.invoke("binding_present", { bindingIds: [spare] })).verdict, "NotSatisfied");
      assert.deepEqual((await status()).reasons, ["StoppedByIntervener"]);
      assert.equal((await identityOf(rig.cell.store)).bindingId, spare);

      assert.equal(outputOf(await resume()).bindingId, stopped);
      assert.equal((await status()).verdict, "Satisfied");
    });

    it("refuses one that does not exist, and a list of the wrong length", async () => {
      const present = (...bindingIds) => rig.invoke("binding_present", { bindingIds });
      assertRefusal(await present(keccakText("none")), "wallet", /BindingNotPresentable/);
      assertRefusal(await present(zeroHash, zeroHash), "input", /one binding for each clause: 1, not 2/);
    });

    it("reports on a cell account by its address, and on nothing else", async () => {
      assert.deepEqual(await status({ address: rig.address }), await status());
      const answer = await rig.invoke("safety_status", { address: rig.world.cell.implementation.address });
      assertRefusal(answer, "input", /is not a cell account of this world/);
    });
  });
});
