import assert from "node:assert/strict";
import * as fc from "fast-check";
import { zeroAddress, zeroHash } from "viem";
import { saltOf } from "../../core/standards/safety/binding.ts";
import { Combinator, Reason, Verdict } from "../../core/standards/safety/types.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { CONTENT, OTHER, RESUME, SUSPEND, startRegistries, TERMINATE } from "./registries.ts";

const { All, Any, KOf } = Combinator;

describe("ERC-8468 evaluation", () => {
  let s;
  let id;
  before(async () => {
    s = await startRegistries();
    id = await s.adopt();
  });
  rewindAfterEach(() => s.chain);

  const check = (combinator, k, clauses, ids) => s.bindings.read("check", [{ combinator, k, clauses }, ids]);

  /** A binding, and its clause, whose specification registry has since been given this code. */
  async function orphan(code = "0x") {
    const other = await s.chain.deploy("ASFSpecificationRegistry");
    const landed = await s.publisher.do(other.call("registerSpecification", [saltOf(1n), CONTENT, "", []]));
    const pin = { specRegistry: other.address, specId: other.event("SpecificationRegistered", landed).specId };
    const orphaned = await s.adopt(pin);
    await s.chain.rpc("hardhat_setCode", other.address, code);
    return [orphaned, s.clause(pin)];
  }

  it("reports the first of a clause's mismatches, in the standard's order (8468-R52)", async () => {
    const mismatches = Object.entries({
      SpecMismatch: { specId: OTHER },
      VersionMismatch: { versions: [2, 3] },
      AdopterMismatch: { adopter: s.stranger.address },
      SubjectMismatch: { subjectKey: OTHER },
      ScopeMismatch: { scopeKey: OTHER },
      EnforcementMismatch: { enforcement: 3 },
      IntervenerMismatch: { interveners: [s.named(s.guardian, 7)] },
    });
    for (const [index, [reason]] of mismatches.entries()) {
      const faults = Object.assign({}, ...mismatches.slice(index).map(([, fault]) => fault));
      assert.deepEqual(await s.judge(id, s.clause(faults)), [reason, 0]);
    }
    assert.deepEqual(await s.judge(id, s.clause({ specRegistry: s.stranger.address })), ["SpecMismatch", 0]);
    assert.deepEqual(await s.judge(id, s.clause({ versions: [3, 1] })), ["None", 0]);
  });

  it("reports the record's state and window before any mismatch (8468-R52, 8468-R58)", async () => {
    const wrong = s.clause({ specId: OTHER });
    const start = (await s.chain.now()) + 100n;
    const timed = await s.adopt({ validFrom: start, validUntil: start + 100n });

    for (const [at, reason] of [
      [-1n, "NotYetValid"],
      [0n, "SpecMismatch"],
      [99n, "SpecMismatch"],
      [100n, "Expired"],
    ]) {
      await s.chain.mineAt(start + at);
      assert.deepEqual(await s.judge(timed, wrong), [reason, 0]);
    }
    assert.deepEqual(await s.judge(zeroHash, wrong), ["NoBinding", 0]);
    await s.suspend(s.adopter, id, 8);
    assert.deepEqual(await s.judge(id, wrong), ["Suspended", 8]);
    await s.terminate(s.adopter, id);
    assert.deepEqual(await s.judge(id, wrong), ["Terminated", 0]);
  });

  it("is Unknown when the specification registry is gone, reverts, burns its gas or babbles (8468-R53)", async () => {
    for (const code of ["0x", "0x5f5ffd", "0xfe", "0x60015ff3"]) {
      assert.deepEqual(await s.judge(...(await orphan(code))), ["SpecRegistryUnavailable", 0]);
    }
  });

  it("lets a zero or empty member of a clause match anything (8468-R54)", async () => {
    const strangers = await s.adopt({ subjectKey: OTHER, scopeKey: OTHER, enforcement: 0 }, s.stranger);
    assert.deepEqual(await s.judge(strangers, s.anyBinding), ["None", 0]);
  });

  it("accepts more rights than a clause needs, but never the adopter as an intervener (8468-R55)", async () => {
    assert.deepEqual(await s.judge(id, s.clause({ interveners: [s.named(s.guardian, SUSPEND)] })), ["None", 0]);
    const withAdopter = [s.named(s.guardian, SUSPEND), s.named(s.adopter, SUSPEND)];
    assert.deepEqual(await s.judge(id, s.clause({ interveners: withAdopter })), ["IntervenerMismatch", 0]);
  });

  it("rejects a binding in which an unnamed account could resume (8468-R56)", async () => {
    const beside = (rights) => s.adopt({ interveners: [s.named(s.guardian, 3), s.named(s.second, rights)] });

    assert.deepEqual(await s.judge(await beside(RESUME)), ["IntervenerMismatch", 0]);
    assert.deepEqual(await s.judge(await beside(SUSPEND | TERMINATE)), ["None", 0]);
    assert.deepEqual(await s.judge(await beside(RESUME), s.anyBinding), ["None", 0]);
  });

  it("holds a derived binding to its ancestors' state and window, not to their stops (8468-R57, 8468-R58)", async () => {
    const start = (await s.chain.now()) + 100n;
    const interveners = [s.named(s.guardian, SUSPEND), s.named(s.second, RESUME)];
    const root = await s.adopt({ subjectKey: OTHER, validFrom: start, interveners }, s.stranger);
    const middle = await s.adopt({ parentBindingId: root }, s.stranger);
    const child = await s.adopt({ parentBindingId: middle });
    assert.deepEqual(await s.judge(child), ["ParentNotSatisfied", 0]);

    await s.chain.mineAt(start);
    assert.deepEqual(await s.judge(child), ["None", 0]);

    await s.suspend(s.guardian, root, 1);
    await s.suspend(s.stranger, middle, 8);
    assert.deepEqual(await s.judge(child), ["ParentNotSatisfied", 9]);

    await s.resume(s.second, root);
    await s.resume(s.stranger, middle);
    assert.deepEqual(await s.judge(child), ["None", 0]);

    await s.suspend(s.stranger, middle, 8);
    await s.terminate(s.stranger, root);
    assert.deepEqual(await s.judge(child), ["ParentNotSatisfied", 0]);
  });

  it("never lets a mild suspension hide a stop, or a stop hide an ancestor (8468-R94)", async () => {
    const parent = await s.adopt({}, s.stranger);
    const [sibling, child] = [await s.adopt(), await s.adopt({ parentBindingId: parent })];
    await s.suspend(s.guardian, id, 16);
    await s.suspend(s.adopter, sibling, 8);
    await s.suspend(s.stranger, parent, 2);

    assert.deepEqual(await s.judge(sibling), ["Suspended", 24]);
    assert.deepEqual(await s.judge(child), ["StoppedByIntervener", 18]);
    await s.terminate(s.stranger, parent);
    assert.deepEqual(await s.judge(child), ["StoppedByIntervener", 0]);
  });

  it("answers for every clause, each against the binding at its index (8468-R59)", async () => {
    const suspended = await s.adopt();
    await s.suspend(s.adopter, suspended, 8);

    assert.deepEqual(await check(Any, 0, Array(3).fill(s.clause()), [id, zeroHash, suspended]), [
      Verdict.Satisfied,
      [Reason.None, Reason.NoBinding, Reason.Suspended],
      [0, 0, 8],
    ]);
  });

  it("refuses lists of different lengths (8468-R60)", async () => {
    await assertReverts(check(All, 0, [s.clause()], []), "LengthMismatch");
    await assertReverts(check(All, 0, [s.clause()], [id, id]), "LengthMismatch");
  });

  it("is Satisfied with enough Satisfied clauses, and Unknown while Unknown ones could make up the rest (8468-R61)", async () => {
    const pairs = { Satisfied: [id, s.clause()], NotSatisfied: [zeroHash, s.clause()], Unknown: await orphan() };
    const cases = fc.array(fc.constantFrom(...Object.keys(pairs)), { minLength: 1, maxLength: 4 });

    const combines = fc.asyncProperty(
      cases,
      fc.constantFrom(All, Any, KOf),
      fc.nat(),
      async (kinds, combinator, pick) => {
        const k = combinator === KOf ? (pick % kinds.length) + 1 : 0;
        const needed = { [All]: kinds.length, [Any]: 1, [KOf]: k }[combinator];
        const count = (...among) => kinds.filter((kind) => among.includes(kind)).length;
        const [verdict] = await check(
          combinator,
          k,
          kinds.map((kind) => pairs[kind][1]),
          kinds.map((kind) => pairs[kind][0]),
        );

        const otherwise = count("Satisfied", "Unknown") >= needed ? "Unknown" : "NotSatisfied";
        assert.equal(Verdict.nameOf(verdict), count("Satisfied") >= needed ? "Satisfied" : otherwise);
      },
    );
    await fc.assert(combines, { seed: 8468, numRuns: 60 });
  });

  it("refuses a combination that makes no sense (8468-R62)", async () => {
    const one = [s.clause()];
    for (const [combinator, k, clauses] of [
      [All, 0, []],
      [Any, 0, []],
      [KOf, 0, one],
      [KOf, 2, one],
      [All, 1, one],
      [Any, 1, one],
    ]) {
      await assertReverts(check(combinator, k, clauses, [id]), "InvalidRequirement");
      await assertReverts(s.bindings.read("requirementId", [{ combinator, k, clauses }]), "InvalidRequirement");
    }
  });

  it("refuses a malformed clause, before it compares lengths (8468-R63)", async () => {
    const faults = [
      { specRegistry: zeroAddress },
      { specId: zeroHash },
      { interveners: [{ account: zeroAddress, rights: 1 }] },
      { interveners: [s.named(s.guardian, 0)] },
      { interveners: [s.named(s.guardian, 8)] },
    ];
    for (const clause of faults.map(s.clause)) {
      await assertReverts(s.judge(id, clause), "InvalidRequirement");
      await assertReverts(check(Any, 0, [s.clause(), clause], [id, id]), "InvalidRequirement");
      await assertReverts(check(All, 0, [clause], []), "InvalidRequirement");
      await assertReverts(
        s.bindings.read("requirementId", [{ combinator: All, k: 0, clauses: [clause] }]),
        "InvalidRequirement",
      );
    }
  });
});
