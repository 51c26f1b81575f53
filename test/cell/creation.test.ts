import assert from "node:assert/strict";
import { decodeFunctionData, size, zeroAddress, zeroHash } from "viem";
import { ETHER, OPERATOR_GAS } from "../../core/cell/caps.ts";
import { cellAddress, planCell } from "../../core/cell/creation.ts";
import { safetyOf } from "../../core/cell/status.ts";
import { transfer } from "../../core/chain/call.ts";
import { stateOf } from "../../core/standards/liveness/anchor.ts";
import { encodeRequirement, requirementIdOf } from "../../core/standards/safety/identifiers.ts";
import { Combinator } from "../../core/standards/safety/types.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { CAPITAL, DAILY_CAP, GAS_CAP, startNursery } from "./nursery.ts";

describe("creating a cell account", () => {
  let n;
  let plan;
  let birth;
  before(async () => {
    n = await startNursery();
    plan = planCell(n.world, n.settings);
    [birth] = decodeFunctionData({ abi: n.world.cell.factory.abi, data: plan.create().data }).args;
  });
  rewindAfterEach(() => n.chain);

  const create = (changes, by = n.owner) => by.do(n.world.cell.factory.call("create", [{ ...birth, ...changes }]));
  const withClause = (changes) => ({
    requirement: encodeRequirement({ ...plan.requirement, clauses: [{ ...plan.requirement.clauses[0], ...changes }] }),
  });

  it("takes one transaction, after which anyone can read all that it is (ACC-7, ACC-14)", async () => {
    const { account, landed } = await n.bear();
    const read = (...names) => Promise.all(names.map((name) => account.read(name)));

    assert.equal(n.world.cell.factory.event("CellCreated", landed).account, cellAddress(n.world.cell, n.owner.address));
    assert.deepEqual(
      await read("owner", "operator", "guardian", "recovery"),
      [n.owner, n.operator, n.guardian, n.recovery].map(({ address }) => address),
    );
    assert.deepEqual(await read("requirement", "requirementId", "presentedBindings"), [
      plan.requirement,
      requirementIdOf(plan.requirement),
      [plan.bindingId],
    ]);
    assert.deepEqual(await safetyOf(account), { verdict: "Satisfied", reasons: ["None"], restrictions: [[]] });
    assert.equal(await stateOf(n.world.liveness.registry, account.address), "ACTIVE");
    assert.equal(await n.chain.reader.balance(account.address), CAPITAL);
  });

  it("starts with the caps that it was given (ACC-19)", async () => {
    const { account } = await n.bear({ tokenCaps: [{ asset: n.shop.address, daily: 5n }] });
    const budgets = [ETHER, OPERATOR_GAS, n.shop.address, n.stranger.address].map((asset) =>
      account.read("budgetOf", [asset]),
    );
    assert.deepEqual(await Promise.all(budgets), [
      [DAILY_CAP, 0n],
      [GAS_CAP, 0n],
      [5n, 0n],
      [0n, 0n],
    ]);
  });

  it("keeps what was paid to its address beforehand", async () => {
    await n.stranger.do(transfer(plan.address, 7n));
    await n.bear();
    assert.equal(await n.chain.reader.balance(plan.address), CAPITAL + 7n);
  });

  it("is for the owner alone, and once for each salt", async () => {
    await assertReverts(create({}, n.stranger), "CellFactoryNotOwner", [n.owner.address, n.stranger.address]);
    await create({});
    await assertReverts(create({}), "CellFactoryAlreadyCreated", [plan.address]);
    assert.notEqual((await n.bear({ salt: 1n })).address, plan.address);
  });

  it("reports its revision, is a plain clone, and cannot be set up again, nor can its implementation (ACC-6)", async () => {
    const { account } = await n.bear();
    assert.equal(await account.read("REVISION"), 1n);
    assert.equal(size(await n.chain.reader.code(account.address)), 45);
    for (const target of [account, n.world.cell.implementation]) {
      await assertReverts(n.owner.do(target.call("initialize", [birth])), "CellAlreadyBorn");
    }
  });

  it("is stopped by a malformed requirement (ACC-7)", async () => {
    await assertReverts(create(withClause({ specId: zeroHash })), "InvalidRequirement");
  });

  it("is stopped by a requirement that the guardian could not enforce (ACC-7, 8468-R71)", async () => {
    const guardian = n.guardian.address;
    await assertReverts(create({ guardian: n.stranger.address }), "GuardianNotNamed", [n.stranger.address]);
    await assertReverts(create(withClause({ adopter: n.stranger.address })), "GuardianNotNamed", [guardian]);
    await assertReverts(create(withClause({ interveners: [{ account: guardian, rights: 2 }] })), "GuardianNotNamed");
    await assertReverts(create(withClause({ adopter: zeroAddress })), "ClauseEvadable", [0n]);
    await assertReverts(create(withClause({ subjectKey: zeroHash })), "ClauseEvadable", [0n]);
  });

  it("is stopped by a requirement that could be met without the guardian's clauses (ACC-7, 8468-R71)", async () => {
    const [guarded] = plan.requirement.clauses;
    const free = { ...guarded, interveners: [] };
    const createWith = (combinator, k, ...clauses) =>
      n.owner.simulate(
        n.world.cell.factory.call("create", [
          { ...birth, requirement: encodeRequirement({ combinator: Combinator[combinator], k, clauses }) },
        ]),
      );

    await assertReverts(createWith("Any", 0, guarded, free), "GuardianNotNamed", [n.guardian.address]);
    await assertReverts(createWith("KOf", 2, guarded, free, free), "GuardianNotNamed", [n.guardian.address]);
    await createWith("Any", 0, guarded, guarded);
    await createWith("KOf", 2, guarded, guarded, free);
    await createWith("All", 0, guarded, free, free);
  });

  it("leaves nothing behind when its first batch fails", async () => {
    await assertReverts(n.bear({}, { calls: { refuse: n.shop.call("refuse") } }), "ShopClosed");
    assert.equal(await n.chain.reader.code(plan.address), "0x");
  });

  it("is not planned with one key in two roles, however it is spelled (ACC-4)", () => {
    const { owner, operator } = n.settings;
    for (const shared of [{ operator: owner.toLowerCase() }, { guardian: owner }, { guardian: operator }]) {
      assert.throws(() => planCell(n.world, { ...n.settings, ...shared }), /three different addresses/);
    }
  });

  it("cannot be given a zero registry (ACC-1)", async () => {
    const some = n.shop.address;
    for (const registries of [
      [zeroAddress, some, some],
      [some, zeroAddress, some],
      [some, some, zeroAddress],
    ]) {
      await assertReverts(n.chain.deploy("CellAccount", registries), "CellZeroAddress");
    }
  });
});
