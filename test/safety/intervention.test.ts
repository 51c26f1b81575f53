import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { BindingState } from "../../core/standards/safety/types.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { CONTENT, OTHER, REASON, RESPONSE, RESUME, SUSPEND, startRegistries, TERMINATE } from "./registries.ts";

const { Active, Suspended, Terminated } = BindingState;
const NO_STOP = { bindingId: zeroHash, restrictions: 0, responseRef: zeroHash, since: 0n };

describe("ERC-8468 intervention", () => {
  let s;
  let id;
  let both;
  before(async () => {
    s = await startRegistries();
    both = [s.named(s.guardian, SUSPEND | RESUME), s.named(s.second, SUSPEND | RESUME | TERMINATE)];
    id = await s.adopt({ interveners: both });
  });
  rewindAfterEach(() => s.chain);

  const suspension = async () => {
    const { state, restrictions, responseRef, suspendedBy } = await s.record(id);
    return [state, restrictions, responseRef, suspendedBy];
  };
  const transition = (landed) => {
    const { previous, current, restrictions, responseRef, actor, reasonRef } = s.bindings.event(
      "BindingStateChanged",
      landed,
    );
    return [previous, current, restrictions, responseRef, actor, reasonRef];
  };
  const nameLifter = (lifter) => s.guardian.do(s.bindings.call("setStopLifter", [lifter]));

  describe("a binding's life", () => {
    it("allows no transition but those of the table (8468-R30, 8468-R37)", async () => {
      for (const act of [s.resume, s.terminate]) await assertReverts(act(s.adopter, OTHER), "UnknownBinding");
      await assertReverts(s.suspend(s.adopter, OTHER, 1), "UnknownBinding");
      await assertReverts(s.resume(s.guardian, id), "InvalidState");

      await s.suspend(s.adopter, id, 1);
      await assertReverts(s.suspend(s.adopter, id, 2), "InvalidState");

      await s.terminate(s.adopter, id);
      await assertReverts(s.suspend(s.adopter, id, 1), "InvalidState");
      await assertReverts(s.resume(s.second, id), "InvalidState");
      await assertReverts(s.terminate(s.second, id), "InvalidState");
    });

    it("needs the right of the same name (8468-R31)", async () => {
      const rights = [s.named(s.guardian, RESUME), s.named(s.second, SUSPEND), s.named(s.lifter, TERMINATE)];
      const narrow = await s.adopt({ interveners: rights });

      for (const by of [s.guardian, s.lifter, s.stranger])
        await assertReverts(s.suspend(by, narrow, 1), "NotAuthorized");
      await s.suspend(s.second, narrow, 1);
      for (const by of [s.second, s.lifter, s.stranger]) await assertReverts(s.resume(by, narrow), "NotAuthorized");
      await s.resume(s.guardian, narrow);
      for (const by of [s.guardian, s.second, s.stranger])
        await assertReverts(s.terminate(by, narrow), "NotAuthorized");
      await s.terminate(s.lifter, narrow);
    });

    it("takes restrictions from 1 to 31 (8468-R32)", async () => {
      for (const bits of [0, 32]) await assertReverts(s.suspend(s.guardian, id, bits), "InvalidRestriction");
      await s.suspend(s.guardian, id, 31);
    });

    it("stores a suspension, clears it on resume and keeps it on termination (8468-R33, 8468-R36, 8468-R38)", async () => {
      const [guardian, adopter] = [s.guardian.address, s.adopter.address];

      assert.deepEqual(transition(await s.suspend(s.guardian, id, 9, RESPONSE)), [
        Active,
        Suspended,
        9,
        RESPONSE,
        guardian,
        REASON,
      ]);
      assert.deepEqual(await suspension(), [Suspended, 9, RESPONSE, guardian]);
      assert.deepEqual(transition(await s.resume(s.guardian, id)), [Suspended, Active, 0, zeroHash, guardian, REASON]);
      assert.deepEqual(await suspension(), [Active, 0, zeroHash, zeroAddress]);
      assert.equal((await s.record(id)).stateChangedAt, await s.chain.now());

      await s.suspend(s.guardian, id, 9, RESPONSE);
      assert.deepEqual(transition(await s.terminate(s.adopter, id)), [
        Suspended,
        Terminated,
        0,
        zeroHash,
        adopter,
        REASON,
      ]);
      assert.deepEqual(await suspension(), [Terminated, 9, RESPONSE, guardian]);
    });

    it("lets the adopter undo its own suspension, but not an intervener's (8468-R34, 8468-R35)", async () => {
      for (const by of [s.adopter, s.guardian]) {
        await s.suspend(s.adopter, id, 1);
        await s.resume(by, id);
      }
      await s.suspend(s.guardian, id, 1);
      await nameLifter(s.adopter.address);
      await assertReverts(s.resume(s.adopter, id), "NotAuthorized");
      await s.resume(s.second, id);
    });

    it("writes nothing to a descendant (8468-R39)", async () => {
      const child = await s.adopt({ parentBindingId: id });
      const before = await s.record(child);
      await s.suspend(s.guardian, id, 16);
      await s.terminate(s.adopter, id);
      assert.deepEqual(await s.record(child), before);
    });
  });

  describe("getting in before the guardian", () => {
    it("lets an intervener widen and take over the adopter's suspension (8468-R97, 8468-R98)", async () => {
      await s.suspend(s.adopter, id, 8, RESPONSE);
      const landed = await s.suspend(s.guardian, id, 16);

      assert.deepEqual(transition(landed), [Suspended, Suspended, 24, zeroHash, s.guardian.address, REASON]);
      assert.deepEqual(await suspension(), [Suspended, 24, zeroHash, s.guardian.address]);
      assert.equal((await s.stopOf(s.guardian)).restrictions, 16);
      await assertReverts(s.resume(s.adopter, id), "NotAuthorized");
    });

    it("changes an intervener's document only for that intervener, and only to another (8468-R98)", async () => {
      await s.suspend(s.guardian, id, 1, RESPONSE);
      await s.suspend(s.guardian, id, 2);
      await s.suspend(s.second, id, 4, CONTENT);
      assert.deepEqual(await suspension(), [Suspended, 7, RESPONSE, s.guardian.address]);

      await s.suspend(s.guardian, id, 1, OTHER);
      assert.deepEqual(await suspension(), [Suspended, 7, OTHER, s.guardian.address]);
    });

    it("records a stop on a Terminated binding, and moves nothing else (8468-R99)", async () => {
      await s.suspend(s.adopter, id, 8, RESPONSE);
      await s.terminate(s.adopter, id);
      const before = await s.record(id);
      const landed = await s.suspend(s.guardian, id, 16, OTHER);

      assert.deepEqual(transition(landed), [Terminated, Terminated, 8, RESPONSE, s.guardian.address, REASON]);
      assert.deepEqual(await s.record(id), before);
      assert.deepEqual(await s.judge(await s.adopt()), ["StoppedByIntervener", 16]);
    });
  });

  describe("stops", () => {
    it("come from an intervener's suspension, never from the adopter's (8468-R40, 8468-R50)", async () => {
      assert.deepEqual(s.eventNames(await s.suspend(s.adopter, await s.adopt(), 1)), ["BindingStateChanged"]);
      assert.deepEqual(await s.stopOf(s.adopter), NO_STOP);

      assert.deepEqual(s.eventNames(await s.suspend(s.guardian, id, 9, RESPONSE)), [
        "StopRecorded",
        "BindingStateChanged",
      ]);
      assert.deepEqual(await s.stopOf(s.guardian), {
        bindingId: id,
        restrictions: 9,
        responseRef: RESPONSE,
        since: await s.chain.now(),
      });
    });

    it("only grow until they are lifted, and then start afresh (8468-R41, 8468-R42)", async () => {
      await s.suspend(s.guardian, id, 1, RESPONSE);
      const since = await s.chain.now();
      const sibling = await s.adopt();
      const widened = { bindingId: sibling, restrictions: 9, responseRef: RESPONSE };

      assert.partialDeepStrictEqual(s.bindings.event("StopRecorded", await s.suspend(s.guardian, sibling, 8)), widened);
      assert.deepEqual(await s.stopOf(s.guardian), { ...widened, since });

      await s.lift(s.guardian, s.guardian);
      await s.suspend(s.guardian, id, 2);
      assert.deepEqual(await s.stopOf(s.guardian), {
        bindingId: id,
        restrictions: 2,
        responseRef: zeroHash,
        since: await s.chain.now(),
      });
    });

    it("are lifted by their intervener or its present lifter alone (8468-R43, 8468-R44)", async () => {
      await s.suspend(s.guardian, id, 1);
      for (const by of [s.adopter, s.second, s.lifter]) await assertReverts(s.lift(by, s.guardian), "NotAuthorized");

      assert.deepEqual(s.eventNames(await nameLifter(s.lifter.address)), ["StopLifterSet"]);
      assert.equal(await s.bindings.read("stopLifterOf", [s.guardian.address]), s.lifter.address);
      await s.lift(s.lifter, s.guardian);

      await s.suspend(s.guardian, id, 1);
      await nameLifter(zeroAddress);
      await assertReverts(s.lift(s.lifter, s.guardian), "NotAuthorized");
    });

    it("are lifted once, which leaves the record Suspended (8468-R45, 8468-R46)", async () => {
      await s.suspend(s.guardian, id, 1);
      const landed = await s.lift(s.guardian, s.guardian);

      assert.equal(s.bindings.event("StopLifted", landed).actor, s.guardian.address);
      assert.deepEqual(await s.stopOf(s.guardian), NO_STOP);
      assert.equal((await s.record(id)).state, Suspended);
      await assertReverts(s.lift(s.guardian, s.guardian), "InvalidState");
      assert.deepEqual(s.eventNames(await s.resume(s.guardian, id)), ["BindingStateChanged"]);
    });

    it("go with a resume by the suspender's lifter, even when they point elsewhere (8468-R47)", async () => {
      const sibling = await s.adopt();
      await s.suspend(s.guardian, id, 1);
      await s.suspend(s.guardian, sibling, 1);
      await nameLifter(s.second.address);

      assert.deepEqual(s.eventNames(await s.resume(s.second, id)), ["StopLifted", "BindingStateChanged"]);
      assert.deepEqual(await s.stopOf(s.guardian), NO_STOP);
      assert.equal((await s.record(sibling)).state, Suspended);
    });

    it("outlast a resume by anyone else (8468-R48)", async () => {
      await s.suspend(s.guardian, id, 9);
      await s.resume(s.second, id);
      assert.deepEqual(await s.judge(id, s.clause({ interveners: both })), ["StoppedByIntervener", 9]);
    });

    it("outlast the binding, in any scope and version (8468-R49)", async () => {
      await s.suspend(s.guardian, id, 9);
      await s.terminate(s.adopter, id);
      await s.publisher.do(s.specifications.call("publishVersion", [s.specId, CONTENT, "", []]));

      const next = await s.adopt({ scopeKey: OTHER, version: 2 });
      assert.deepEqual(await s.judge(next, s.clause({ scopeKey: OTHER, versions: [2] })), ["StoppedByIntervener", 9]);
    });

    it("bind only their adopter and subject, in clauses that name their intervener (8468-R51)", async () => {
      await s.suspend(s.guardian, id, 9);
      const open = { ...s.anyBinding, interveners: s.clause().interveners };

      assert.deepEqual(await s.judge(await s.adopt(), open), ["StoppedByIntervener", 9]);
      assert.deepEqual(await s.judge(await s.adopt(), s.anyBinding), ["None", 0]);
      assert.deepEqual(await s.judge(await s.adopt({ subjectKey: OTHER }), open), ["None", 0]);
      assert.deepEqual(await s.judge(await s.adopt({}, s.stranger), open), ["None", 0]);
    });
  });
});
