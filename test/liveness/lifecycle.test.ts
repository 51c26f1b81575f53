import assert from "node:assert/strict";
import { cellActor } from "../../core/cell/actor.ts";
import { CELL_SPECIFICATION } from "../../core/cell/covenant.ts";
import { planCell } from "../../core/cell/creation.ts";
import { birth } from "../../core/flows/birth.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { registerSpecification } from "../../core/flows/guarding.ts";
import { describeSkill, publishSkills } from "../../core/flows/publish-skills.ts";
import { handOver, retire, settleIn, takeOver } from "../../core/flows/succession.ts";
import { readFolder } from "../../core/packages/folder.ts";
import { packSkill } from "../../core/packages/skill.ts";
import { SHIPPED_SKILLS_DIR } from "../../core/sandbox/shipped.ts";
import { readRecord } from "../../core/standards/discovery/records.ts";
import { didOf, stateOf } from "../../core/standards/liveness/anchor.ts";
import { BACKING_REGISTRY } from "../../core/standards/liveness/registries.ts";
import { acknowledges, resolveAnchor } from "../../core/standards/liveness/resolver/resolve.ts";
import { connectWorld } from "../../core/world/world.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { wholeWorld } from "./support.ts";

describe("A cell's birth and succession, in a world with a backing registry", () => {
  const profile = { name: "Ada", description: "Reads filings." };
  let chain, book, world, backing, register, specification, owner, operator, guardian;

  before(async () => {
    ({ chain, book, register } = await wholeWorld());
    [, owner, operator, guardian] = chain.wallets;
    backing = await chain.deploy("AIDRegistry", [2_592_000n, 31_536_000n]);
    world = connectWorld({ ...book, contracts: { ...book.contracts, [BACKING_REGISTRY]: backing } }, chain.reader);
    specification = await runFlow("spec", registerSpecification(guardian.actor, world.safety, CELL_SPECIFICATION));
  });
  rewindAfterEach(() => chain);

  function cellOf(salt) {
    const keys = { owner: owner.address, operator: operator.address, guardian: guardian.address };
    const plan = planCell(world, {
      ...keys,
      salt,
      dailyEtherCap: 0n,
      groups: ["identity", "skills-provider"],
      specification,
    });
    const { address } = plan;
    return { plan, address, byOwner: cellActor(owner, address), byOperator: cellActor(operator, address) };
  }

  const birthOf = ({ plan, byOperator }, changes) =>
    birth({ owner: owner.actor, cell: byOperator }, world, { plan, profile, ...changes });
  const statesOf = ({ address }) =>
    Promise.all([world.liveness.registry, backing].map((registry) => stateOf(registry, address)));
  const anchorNamedBy = (agentId) => world.identity.registry.read("getMetadata", [agentId, "aid"]);

  it("makes a live, funded and findable cell in two transactions (GEN-15, 8004-R20, 8434-R28, 8434-R29)", async () => {
    const cell = cellOf(0n);
    const start = (await chain.reader.block()).number;
    const { agentId, recordId, unitId, document } = await runFlow("birth", birthOf(cell, { capital: 5n }));

    assert.equal((await chain.reader.block()).number - start, 2n);
    assert.deepEqual(await statesOf(cell), ["ACTIVE", "ACTIVE"]);
    assert.equal(await chain.reader.balance(cell.address), 5n);
    assert.equal(await anchorNamedBy(agentId), cell.address.toLowerCase());
    assert.match(await world.identity.registry.read("tokenURI", [agentId]), /^data:application\/json;base64,/);
    assert.equal((await readRecord(world.discovery, recordId)).level, 2);
    assert.equal(await world.units.registry.read("controllerOf", [unitId]), cell.address);

    const resolution = await resolveAnchor(world, cell.address);
    assert.deepEqual([resolution.reasons, resolution.document, resolution.facets.current.length], [[], document, 1]);
    assert.ok(acknowledges(resolution, didOf(world.chainId, cell.address)));
  });

  it("binds the cell's own agent when a rival registers one just before", async () => {
    const cell = cellOf(0n);
    const flow = birthOf(cell);
    const { by, calls, later } = flow.next().value;
    const rivals = await register(guardian);

    const second = flow.next(await by.send("birth", calls)).value;
    assert.equal((await world.liveness.registry.read("bindingOf", [cell.address])).agentId, rivals + 1n);
    assert.partialDeepStrictEqual(Object.keys(second.calls), later);
  });

  it("refuses a nameless or oversized profile before anything is sent", () => {
    const start = (changes) => () => birthOf(cellOf(0n), { profile: { ...profile, ...changes } }).next();
    assert.throws(start({ name: " " }), /needs a name/);
    assert.throws(start({ description: "x".repeat(9000) }), /documents come to \d+ bytes/);
  });

  it("publishes a profile close to the limit", async () => {
    const cell = cellOf(0n);
    await runFlow("birth", birthOf(cell, { profile: { ...profile, description: "x".repeat(7000) } }));
    assert.equal((await resolveAnchor(world, cell.address)).facets.current.length, 1);
  });

  it("moves the agent and a skill to a successor, by the owner's word alone (ACC-21, GEN-15)", async () => {
    const [old, heir] = [cellOf(0n), cellOf(1n)];
    const { agentId, document } = await runFlow("birth", birthOf(old));
    const skill = packSkill(await readFolder(`${SHIPPED_SKILLS_DIR}/foga-probe`));
    const announcement = { document, held: [], observedAt: await chain.now() };
    const { published } = await runFlow("skills", publishSkills(old.byOperator, world, { skill }, announcement));
    const { tokenId, recordId } = published.skill;
    const estate = { agentId, skills: [{ tokenId, recordId, descriptor: describeSkill(skill) }] };
    await owner.do(heir.plan.create());

    await assertReverts(runFlow("move", handOver(old.byOperator, world, estate, heir.address)), "OperatorNotAllowed");
    await assertReverts(runFlow("move", retire(old.byOperator, world, heir.address)), "OperatorNotAllowed");

    await runFlow("move", handOver(old.byOwner, world, estate, heir.address));
    const { boundAt } = await runFlow("move", takeOver(heir.byOperator, world, estate));
    await runFlow("move", retire(old.byOwner, world, heir.address));
    await runFlow("move", settleIn(heir.byOperator, world, estate, { profile, boundAt }));

    assert.deepEqual(
      [await statesOf(old), await statesOf(heir)],
      [
        ["RETIRED", "RETIRED"],
        ["ACTIVE", "ACTIVE"],
      ],
    );
    assert.equal(await anchorNamedBy(agentId), heir.address.toLowerCase());
    assert.equal(await world.skills.token.read("updateAuthorityOf", [tokenId]), heir.address);
    assert.partialDeepStrictEqual(await readRecord(world.discovery, recordId), {
      controller: heir.address,
      adopted: true,
    });

    const resolution = await resolveAnchor(world, heir.address);
    assert.equal(resolution.facets.current.length, 1);
    assert.deepEqual(
      [old, heir].map(({ address }) => acknowledges(resolution, didOf(world.chainId, address))),
      [false, true],
    );
  });
});
