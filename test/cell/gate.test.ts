import assert from "node:assert/strict";
import { decodeFunctionData, pad, zeroAddress, zeroHash } from "viem";
import { cellContracts } from "../../core/cell/contracts.ts";
import { planCell } from "../../core/cell/creation.ts";
import { Permit, permit } from "../../core/cell/permissions.ts";
import { safetyOf } from "../../core/cell/status.ts";
import { Contract } from "../../core/chain/contract.ts";
import { AnchorState } from "../../core/standards/liveness/anchor.ts";
import { saltOf } from "../../core/standards/safety/binding.ts";
import { encodeRequirement, requirementIdOf } from "../../core/standards/safety/identifiers.ts";
import { Combinator, namesIn, Reason, Restriction, Verdict } from "../../core/standards/safety/types.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { DAY, startNursery } from "./nursery.ts";

const SECOND = { salt: saltOf(2n) };

describe("a cell account's gate", () => {
  let n;
  let cell;
  let buy;
  let commit;
  let unwind;
  before(async () => {
    n = await startNursery();
    cell = await n.bear();
    [buy, commit, unwind] = ["buy", "commit", "unwind"].map((name) => ({ [name]: n.shop.call(name) }));
  });
  rewindAfterEach(() => n.chain);

  const assertRefused = (attempt, ...reasons) =>
    assertReverts(attempt, "BindingNotSatisfied", [Verdict.NotSatisfied, reasons.map((name) => Reason[name])]);
  const wait = async (seconds) => n.chain.mineAt((await n.chain.now()) + seconds);

  /** A binding like the cell's own, but a stranger's. */
  async function strangersBinding({ binding } = cell, { bindings } = n.world.safety) {
    return bindings.event("BindingCreated", await n.stranger.do(bindings.call("adopt", [binding]))).bindingId;
  }

  /** A second cell, with the first of these clauses presented and `unwind` as a de-risk call. */
  async function requiring(combinator, clausesBeside) {
    const { factory } = n.world.cell;
    const plan = planCell(n.world, { ...n.settings, salt: 1n });
    const clauses = clausesBeside(plan.requirement.clauses[0]);
    const [birth] = decodeFunctionData({ abi: factory.abi, data: plan.create().data }).args;
    const requirement = encodeRequirement({ combinator, k: 0, clauses });
    const permissions = permit(n.shop, ["unwind"], Permit.derisk);
    await n.owner.do(factory.call("create", [{ ...birth, requirement, permissions }]));

    const account = n.world.cell.account(plan.address);
    const admin = (name, ...args) => n.owner.do(account.call(name, args));
    return { plan, account, admin, act: () => admin("execute", n.shop.address, 0n, unwind.unwind.data) };
  }

  describe("safety", () => {
    it("lets nobody act before a binding is presented (ACC-8)", async () => {
      const unbound = await n.bear({ salt: 1n }, { adopt: false });
      for (const act of [unbound.byOwner, unbound.byOperator]) await assertReverts(act(unwind), "BindingsNotPresented");

      assert.equal(await unbound.adopt(), unbound.bindingId);
      await unbound.byOperator(buy);
    });

    it("stops the owner as it stops the operator, until the guardian resumes (ACC-3, ACC-9, 8468-R65)", async () => {
      await cell.suspend(["no-new-risk"]);
      for (const act of [cell.byOwner, cell.byOperator]) await assertRefused(act(buy), "Suspended");
      await cell.resume();
      await cell.byOperator(buy);
    });

    it("passes nothing on Unknown, not even a de-risk call (ACC-9, 8468-R66)", async () => {
      await n.chain.rpc("hardhat_setCode", n.world.safety.specifications.address, "0x");
      await assertReverts(cell.byOwner(unwind), "BindingNotSatisfied", [
        Verdict.Unknown,
        [Reason.SpecRegistryUnavailable],
      ]);
    });

    it("passes nothing when the registry itself gives no answer (ACC-9)", async () => {
      const { address } = n.world.safety.bindings;
      await n.chain.rpc("hardhat_setCode", address, "0x");
      // Looking up an eighth function of the shop leaves the number of Satisfied where the answer would go.
      const offer = n.shop.call("offerItems", [cell.address]);
      for (const calls of [buy, { offer }]) await assertReverts(cell.byOwner(calls), "AddressEmptyCode", [address]);

      const revertsWithSatisfied = "0x60015f5260205ffd";
      await n.chain.rpc("hardhat_setCode", address, revertsWithSatisfied);
      await assertReverts(cell.byOwner(buy), "Unknown", [pad("0x01")]);
    });

    it("is asked again for each call of a batch (8468-R64)", async () => {
      const guarded = await n.bear({ salt: 1n, guardian: n.shop.address });
      const { to, data } = n.world.safety.bindings.call("suspend", [guarded.bindingId, 1, zeroHash, zeroHash]);
      const stop = n.shop.call("relay", [to, data]);

      await assertRefused(guarded.byOperator({ stop, ...buy }), "Suspended");
      await guarded.byOperator({ ...buy, stop });
    });

    it("passes a de-risk call under exactly those restrictions that allow one (ACC-10, 8468-R67, 8468-R68)", async () => {
      for (let mask = 1; mask <= 31; mask++) {
        await cell.suspend(namesIn(Restriction, mask));
        if (mask >= 8 && mask < 16)
          assert.equal(cell.account.event("Executed", await cell.byOperator(unwind)).asDerisk, true);
        else await assertRefused(cell.byOperator(unwind), "Suspended");
        await assertRefused(cell.byOperator({ ...buy, ...unwind }), "Suspended");
        await cell.resume();
      }
    });

    it("passes a de-risk call under a stop or a parent's suspension, but not once a binding has ended (ACC-10)", async () => {
      const parentBindingId = await strangersBinding();
      const validUntil = (await n.chain.now()) + DAY;
      await cell.adopt({ ...SECOND, parentBindingId, validUntil });

      await cell.suspend(["derisk-only"], parentBindingId);
      await cell.byOperator(unwind);
      await assertRefused(cell.byOperator(buy), "ParentNotSatisfied");
      await cell.suspend(["derisk-only"]);
      await cell.byOperator(unwind);
      await assertRefused(cell.byOperator(buy), "StoppedByIntervener");

      await wait(DAY);
      await assertRefused(cell.byOperator(unwind), "Expired");
    });

    it("keeps a stop on a new binding, and the cell cannot lift it (ACC-13)", async () => {
      const { bindings } = n.world.safety;
      const { adopter, subjectKey, specRegistry, specId } = cell.requirement.clauses[0];
      await cell.suspend(["derisk-only"]);
      await cell.adopt(SECOND);
      await assertRefused(cell.byOwner(buy), "StoppedByIntervener");

      // Classed as de-risk, both calls get through the gate to the registry.
      await cell.admin("setPermissions", permit(bindings, ["resume", "liftStop"], Permit.derisk), true);
      const lift = bindings.call("liftStop", [adopter, subjectKey, specRegistry, specId, n.guardian.address, zeroHash]);
      await assertReverts(cell.byOwner({ lift }), "NotAuthorized");
      await assertReverts(
        cell.byOwner({ resume: bindings.call("resume", [cell.bindingId, zeroHash]) }),
        "NotAuthorized",
      );
    });
  });

  describe("presenting", () => {
    it("adopts in the account's name, in place of the clause's earlier binding (ACC-12)", async () => {
      const second = await cell.adopt(SECOND);
      assert.equal((await n.world.safety.bindings.read("bindingOf", [second])).adopter, cell.address);
      assert.deepEqual(await cell.account.read("presentedBindings"), [second]);

      await cell.admin("present", 0n, cell.bindingId);
      assert.deepEqual(await cell.account.read("presentedBindings"), [cell.bindingId]);
      await assertReverts(cell.adopt({ salt: saltOf(3n) }, 1n), "ClauseIndexOutOfRange", [1n, 1n]);
    });

    it("refuses a binding that does not match its clause (ACC-12, 8468-R69, 8468-R70, 8468-R78)", async () => {
      const assertUnfit = (attempt, reason) => assertReverts(attempt, "BindingNotPresentable", [0n, Reason[reason]]);
      await assertUnfit(cell.adopt({ ...SECOND, interveners: [] }), "IntervenerMismatch");
      await assertUnfit(cell.adopt({ ...SECOND, enforcement: 2 }), "EnforcementMismatch");
      await assertUnfit(cell.admin("present", 0n, zeroHash), "NoBinding");

      const strangers = await strangersBinding();
      await assertUnfit(cell.admin("present", 0n, strangers), "AdopterMismatch");

      // Presented, this one would report a mild suspension and hide the guardian's stop.
      await cell.suspend(["derisk-only"], strangers, n.stranger);
      await assertUnfit(cell.admin("present", 0n, strangers), "Suspended");
    });

    it("takes a matching binding whose parent is suspended (ACC-12)", async () => {
      const parentBindingId = await strangersBinding();
      const derived = await cell.adopt({ ...SECOND, parentBindingId });
      await cell.admin("present", 0n, cell.bindingId);
      await cell.suspend(["no-new-risk"], parentBindingId, n.stranger);

      await cell.admin("present", 0n, derived);
      await assertRefused(cell.byOperator(buy), "ParentNotSatisfied");
    });

    it("needs every clause presented, even where one would satisfy (ACC-8)", async () => {
      const { act } = await requiring(Combinator.Any, (own) => [own, own]);
      await assertReverts(act(), "BindingsNotPresented");
    });

    it("needs every clause presented, and every failing one to allow a de-risk call (ACC-8, ACC-10)", async () => {
      const { plan, account, admin, act } = await requiring(Combinator.All, (own) => [
        own,
        { ...own, adopter: n.stranger.address, interveners: [] },
      ]);
      await assertReverts(act(), "BindingsNotPresented");

      const strangers = await strangersBinding(plan);
      await admin("present", 1n, strangers);
      await cell.suspend(["derisk-only"], plan.bindingId);
      assert.equal(account.event("Executed", await act()).asDerisk, true);
      await cell.suspend(["derisk-only"], strangers);
      assert.equal(account.event("Executed", await act()).asDerisk, true);
      await cell.suspend(["full-stop"], strangers);
      await assertRefused(act(), "Suspended", "Suspended");
    });
  });

  describe("against a registry that reports only its first reason, as revision 7 does", () => {
    let old;
    let safety;
    beforeEach(async () => {
      const { address } = await n.chain.deployMock("FirstReasonRegistry", [n.world.safety.bindings.address]);
      const implementation = await n.chain.deploy("CellAccount", [
        address,
        n.world.identity.registry.address,
        n.world.liveness.registry.address,
      ]);
      const factory = await n.chain.deploy("CellAccountFactory", [implementation.address]);
      safety = { bindings: new Contract(n.chain.reader, n.world.safety.bindings.abi, address) };
      const contracts = cellContracts((id) => (id === "cell/CellAccount" ? implementation : factory));
      old = await n.bear({}, {}, { ...n.world, safety, cell: contracts });
    });

    it("sees a full stop behind the cell's own mild suspension (ACC-10, ACC-13)", async () => {
      const sibling = await old.adopt(SECOND);
      await old.byOwner({ suspend: safety.bindings.call("suspend", [sibling, 8, zeroHash, zeroHash]) });
      await old.byOperator(unwind);

      await old.suspend(["full-stop"]);
      assert.deepEqual((await safetyOf(old.account)).restrictions, [["derisk-only"]]);
      await assertRefused(old.byOperator(unwind), "Suspended");
    });

    for (const [name, args] of [
      ["suspend", [16, zeroHash, zeroHash]],
      ["terminate", [zeroHash]],
    ]) {
      it(`sees a parent's ${name} behind a mild stop (ACC-10)`, async () => {
        const parentBindingId = await strangersBinding(old, safety);
        await old.adopt({ ...SECOND, parentBindingId });
        await old.suspend(["derisk-only"]);
        await old.byOperator(unwind);

        await n.stranger.do(safety.bindings.call(name, [parentBindingId, ...args]));
        assert.deepEqual((await safetyOf(old.account)).restrictions, [["derisk-only"]]);
        await assertRefused(old.byOperator(unwind), "StoppedByIntervener");
      });
    }
  });

  describe("liveness", () => {
    it("refuses a commitment, and nothing else, unless the anchor is ACTIVE (ACC-3, ACC-11)", async () => {
      const { registry } = n.world.liveness;
      async function assertInactive(subject, state) {
        for (const act of [subject.byOwner, subject.byOperator])
          await assertReverts(act(commit), "AnchorNotActive", [state]);
        await subject.byOperator(buy);
      }

      await assertInactive(await n.bear({ salt: 1n }, {}), AnchorState.DORMANT);
      await wait(91n * DAY);
      await assertInactive(cell, AnchorState.STALE);
      await cell.byOperator({ heartbeat: registry.call("heartbeat"), ...commit });
      await cell.byOwner({ retire: registry.call("retire", [zeroAddress]) });
      await assertInactive(cell, AnchorState.RETIRED);
    });

    it("is not asked of a call that passes as de-risk (ACC-11)", async () => {
      await cell.admin("setPermissions", permit(n.shop, ["commit"], Permit.derisk), true);
      await wait(91n * DAY);
      await assertReverts(cell.byOperator(commit), "AnchorNotActive");
      await cell.suspend(["derisk-only"]);
      await cell.byOperator(commit);
    });

    it("does not count an anchor that is bound in another identity registry (ACC-11)", async () => {
      const foreign = await n.chain.deploy("IdentityRegistry");
      const abroad = await n.bear({ salt: 1n }, { calls: n.identityCalls(foreign) });

      assert.equal(await n.world.liveness.registry.read("state", [abroad.address]), AnchorState.ACTIVE);
      await assertReverts(abroad.byOperator(commit), "AnchorInForeignRegistry", [foreign.address]);
    });

    it("follows the registry that the owner names, and the world's when it names none (ACC-11)", async () => {
      const other = await n.chain.deploy("AIDRegistry", [365n * DAY, 365n * DAY]);
      await cell.admin("setLivenessRegistry", other.address);
      await assertReverts(cell.byOperator(commit), "AnchorNotActive", [AnchorState.DORMANT]);

      await cell.byOwner(n.identityCalls(undefined, other));
      await wait(91n * DAY);
      await cell.byOperator(commit);
      await cell.admin("setLivenessRegistry", zeroAddress);
      await assertReverts(cell.byOperator(commit), "AnchorNotActive", [AnchorState.STALE]);
    });
  });

  describe("replacing the guardian", () => {
    async function propose() {
      const { from } = cell.account.event("GuardianProposed", await cell.admin("proposeGuardian", n.heir.address));
      assert.equal(from, (await n.chain.now()) + 7n * DAY);
      return from;
    }

    it("frees a cell from a lost guardian's full stop after the delay, under the new guardian (ACC-7)", async () => {
      await cell.suspend(["full-stop"]);
      const from = await propose();
      await n.chain.nextAt(from - 1n);
      await assertReverts(cell.admin("replaceGuardian"), "GuardianChangeNotDue", [from]);
      await n.chain.nextAt(from);
      await cell.admin("replaceGuardian");

      const successor = planCell(n.world, { ...n.settings, guardian: n.heir.address });
      assert.equal(await cell.account.read("guardian"), n.heir.address);
      assert.equal(await cell.account.read("requirementId"), requirementIdOf(successor.requirement));
      await assertReverts(cell.byOwner(unwind), "BindingsNotPresented");

      const bindingId = await cell.adopt({ ...successor.binding, ...SECOND });
      await cell.byOperator(buy);
      await assertReverts(cell.suspend(["full-stop"], bindingId), "NotAuthorized");
      await cell.suspend(["full-stop"], bindingId, n.heir);
      await assertRefused(cell.byOperator(buy), "Suspended");
    });

    it("is possible to the announcement's last second, once, and leaves other interveners in place (ACC-7)", async () => {
      const other = { account: n.stranger.address, rights: 1 };
      const { account, admin } = await requiring(Combinator.All, (own) => [own, { ...own, interveners: [other] }]);
      const { from } = account.event("GuardianProposed", await admin("proposeGuardian", n.heir.address));
      await n.chain.nextAt(from + 7n * DAY);
      await admin("replaceGuardian");

      const { clauses } = await account.read("requirement");
      assert.deepEqual(
        clauses.map(({ interveners }) => interveners[0].account),
        [n.heir.address, other.account],
      );
      assert.deepEqual(await account.read("pendingGuardian"), [zeroAddress, 0n]);
    });

    it("needs an announcement that is neither withdrawn nor stale (ACC-7)", async () => {
      await assertReverts(cell.admin("replaceGuardian"), "GuardianChangeNotDue", [0n]);

      await propose();
      await cell.admin("proposeGuardian", zeroAddress);
      await wait(7n * DAY);
      await assertReverts(cell.admin("replaceGuardian"), "GuardianChangeNotDue", [0n]);

      const from = await propose();
      await n.chain.nextAt(from + 7n * DAY + 1n);
      await assertReverts(cell.admin("replaceGuardian"), "GuardianChangeNotDue", [from]);
    });
  });
});
