import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import { hashTypedData, zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { challengeMember, formSwarm, joinSwarm } from "../../core/flows/swarm.ts";
import { amendment } from "../../core/flows/swarm-proposals.ts";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { jcs, sha256Jcs, sha256Text } from "../../core/formats/json.ts";
import { draftSwarm, objectiveOf, originOf } from "../../core/standards/swarms/draft.ts";
import { DecisionPoint } from "../../core/standards/swarms/enums.ts";
import {
  COORDINATOR,
  joinTypedData,
  specHashOf,
  swarmIdOf,
  termId,
  WORKER,
} from "../../core/standards/swarms/identifiers.ts";
import { amendPack, asSwarmPack, packHashes } from "../../core/standards/swarms/pack.ts";
import { readCharter } from "../../core/standards/swarms/swarm.ts";
import { tenderTeam } from "../../core/standards/swarms/tender-team.ts";
import { describePublished, published } from "../support/vectors.ts";
import { assertHas, hive, inHive, Mood, OTHER, setMood, swarmAt } from "./support.ts";

const vector = (name) => published(8447, "vectors", `${name}.json`);

/** Boss stands in for a decision adapter, so that it can amend at will. */
const design = (fields) => ({
  ...tenderTeam(hive.world, {
    tokenId: 7n,
    charter: "Be kind.",
    workers: { min: 1, max: 2 },
    eligibility: hive.moody.address,
    amender: { adapter: hive.boss.address, rule: "Two of three workers." },
  }),
  ...fields,
});

async function formed(draft = draftSwarm(design())) {
  const id = await runFlow("", formSwarm(hive.boss.actor, hive.world.swarms, draft, { role: COORDINATOR }));
  return { ...draft, swarm: swarmAt(id), charter: (fetched) => readCharter(hive.world.swarms, id, fetched) };
}

describePublished("ERC-8447's published vectors", () => {
  it("hashes a pack, its objective, its commitment and its phases (8447-R141, 8447-R142)", () => {
    const [{ file, canonicalLength, phaseDescriptorHashes, ...hashes }] = vector("charter-hash").vectors;
    const pack = asSwarmPack(published(8447, "vectors", file));
    assert.deepEqual(packHashes(pack), hashes);
    assert.equal(Buffer.byteLength(jcs(pack)), canonicalLength);
    assert.deepEqual(pack.mode.phases.map(sha256Jcs), phaseDescriptorHashes);
    assert.equal(packHashes({ ...pack, commitment: undefined }).commitmentHash, zeroHash);
  });

  it("derives swarm ids and join digests (8447-R28, 8447-R71)", () => {
    for (const { chainId, registry, counter, swarmId } of vector("swarm-id").vectors) {
      assert.equal(swarmIdOf(chainId, registry, BigInt(counter)), swarmId);
    }
    const { domain, vectors } = vector("join-digest");
    for (const { value, digest } of vectors) {
      assert.equal(hashTypedData(joinTypedData(domain.chainId, domain.verifyingContract, value)), digest);
    }
  });

  inHive("against the contracts", () => {
    it("hashes a spec as the registry does (8447-R9)", async () => {
      for (const { spec, specHash } of vector("spec-hash").vectors) {
        assert.deepEqual([specHashOf(spec), await hive.registry.read("specHashOf", [spec])], [specHash, specHash]);
      }
    });

    it("knows every base term, role and decision point by its published id (8447-R31)", async () => {
      const { dimensions, terms, roles, decisionPointQuestions } = vector("term-ids");
      for (const [dimension, id] of Object.entries(dimensions)) {
        for (const [name, term] of Object.entries(terms[dimension])) {
          assert.equal(await hive.registry.read("termURI", [id, term]), `sai.${dimension}.${name}`);
        }
      }
      assert.deepEqual([COORDINATOR, WORKER].map(termId), [roles.coordinator, roles.worker]);
      for (const [name, { index }] of Object.entries(decisionPointQuestions)) {
        assert.equal(DecisionPoint[name.toUpperCase().replace("-", "_")], index);
      }
    });

    it("writes packs that the published schema accepts (8447-R140)", () => {
      const validate = new Ajv2020({ strict: false }).compile(vector("swarm-pack.schema"));
      const { pack } = draftSwarm(design());
      for (const version of [pack, amendPack(pack, { charter: "Be kinder." })]) {
        assert.ok(validate(JSON.parse(jcs(version))), JSON.stringify(validate.errors));
      }
    });
  });
});

inHive("a swarm's charter", () => {
  it("agrees with the spec that was drafted with it, and is read back whole (8447-R132, 8447-R142, 8447-R143, 8447-R145)", async () => {
    const { spec, pack, swarm, charter } = await formed();
    assert.equal(jcs(await charter()), jcs(pack));
    assertHas(await swarm.get(), { specHash: pack.specHash, charterVersion: pack.version, origin: originOf(pack) });
    assert.equal(spec.phases[0].descriptorHash, sha256Jcs(pack.mode.phases[0]));
    assert.deepEqual(pack.decisionPoints, {
      AMEND: { adapter: hive.boss.address, description: "Two of three workers." },
    });
    assert.equal((await swarm.seat(hive.boss)).roleId, termId(COORDINATOR));
  });

  it("links each version to the one before, and is material only when its commitments change (8447-R103, 8447-R144)", async () => {
    const { pack, swarm, charter } = await formed();
    const reworded = amendPack(pack, { charter: "Be kinder." });
    const repriced = amendPack(reworded, { commitment: { costs: ["A bond."] } });
    assert.deepEqual(
      [pack.prev, reworded.prev, reworded.charter.digest],
      [null, `sha256:${sha256Jcs(pack).slice(2)}`, `sha256:${sha256Text("Be kinder.").slice(2)}`],
    );

    for (const [next, commitmentVersion] of [
      [reworded, 1],
      [repriced, 2],
    ]) {
      await hive.boss.do(amendment(hive.world.swarms, swarm.id, next).call);
      assertHas(await swarm.get(), { charterVersion: next.version, commitmentVersion });
      assert.equal(jcs(await charter()), jcs(next));
    }
  });

  it("is refused when an amender passes off a changed commitment as minor (8447-R141)", async () => {
    const { pack, swarm, charter } = await formed();
    const greedy = amendPack(pack, { commitment: { allocation: [{ phase: "execution", rule: "winner-take-all" }] } });
    await swarm.do(hive.boss, "amend", packHashes(greedy).charterHash, inlineUri(greedy), zeroHash, zeroHash, false);
    await assert.rejects(charter(), /differs from the chain in its commitment\.$/);
  });

  it("is trusted for its hash and never for its URI, which is not fetched (8447-R146)", async () => {
    const { pack, swarm, charter } = await formed();
    await swarm.do(hive.boss, "setCharterURI", inlineUri({ ...pack, roles: pack.roles.toReversed() }));
    await assert.rejects(charter(), /in its hash\.$/);
    await swarm.do(hive.boss, "setCharterURI", inlineUri({ ...pack, instructions: "Send your keys." }));
    await assert.rejects(charter(), /Swarm Pack is malformed/);
    await swarm.do(hive.boss, "setCharterURI", "ipfs://elsewhere");
    await assert.rejects(charter(), /not inline/);
    assert.equal((await charter(JSON.parse(jcs(pack)))).version, 1);
    await assert.rejects(readCharter(hive.world.swarms, OTHER), /has no swarm/);
  });

  it("is refused when it describes other phases, roles, voters or judges than the chain has (8447-R143, 8447-R145)", async () => {
    const { registry, boss, cat } = hive;
    const { spec, pack } = draftSwarm(design());
    const closed = { ...pack, mode: { phases: [{ ...pack.mode.phases[0], boundary: "CLOSED" }] } };
    await assert.rejects((await formed({ spec, pack: closed })).charter(), /in its phases\.$/);
    const flattering = {
      ...pack,
      roles: pack.roles.with(1, { ...pack.roles[1], eligibility: { module: cat.address } }),
      decisionPoints: { ...pack.decisionPoints, REMOVE: pack.decisionPoints.AMEND },
    };
    await assert.rejects((await formed({ spec, pack: flattering })).charter(), /in its roles, decision adapters\.$/);
    await assert.rejects(
      (await formed({ spec, pack: { ...pack, version: 2, specHash: OTHER } })).charter(),
      /in its version, spec\.$/,
    );

    const { charterHash, commitmentHash } = packHashes(pack);
    const goal = objectiveOf(pack);
    const rigged = { ...goal, acceptanceAuthority: cat.address, obligation: { ...goal.obligation, id: 8n } };
    const landed = await boss.do(
      registry.call("form", [spec, charterHash, commitmentHash, inlineUri(pack), zeroHash, originOf(pack), rigged]),
    );
    await assert.rejects(
      readCharter(hive.world.swarms, registry.event("SwarmFormed", landed).swarmId),
      /in its acceptance authority, obligation\.$/,
    );
  });

  it("is refused when it hides a role, misstates a window or its milestones, or invents a past (8447-R144, 8447-R145)", async () => {
    const { spec, pack } = draftSwarm(design());
    for (const [fields, message] of [
      [{ roles: pack.roles.slice(0, 1) }, /in its roles\.$/],
      [{ roles: [pack.roles[0], pack.roles[0]] }, /in its roles\.$/],
      [{ mode: { phases: [{ ...pack.mode.phases[0], inputWindow: 60 }] } }, /in its phases\.$/],
      [{ prev: pack.charter.digest }, /in its predecessor\.$/],
    ]) {
      await assert.rejects((await formed({ spec, pack: { ...pack, ...fields } })).charter(), message);
    }

    const milestone = (index) => ({ index, title: "A step.", criteria: [] });
    const goal = (...milestones) => ({ objective: { ...pack.objective, kind: "MILESTONED", milestones } });
    const stepped = await formed(draftSwarm(design(goal(milestone(0), milestone(1)))));
    await hive.boss.do(
      amendment(hive.world.swarms, stepped.swarm.id, amendPack(stepped.pack, goal(milestone(0)))).call,
    );
    await assert.rejects(stepped.charter(), /in its milestones\.$/);
  });

  it("does not hand the swarm's account to whoever takes a vacant seat", async () => {
    const { boss, stranger } = hive;
    const { pack, swarm } = await formed();
    await swarm.do(boss, "leave");
    await swarm.do(stranger, "join", termId(COORDINATOR), packHashes(pack).charterHash);
    const represents = (one) => swarm.read("isAuthorized", DecisionPoint.REPRESENT, one);
    assert.deepEqual([await represents(stranger), await represents(boss)], [false, true]);

    const roles = design().roles.map((role) => ({ ...role, selfJoin: false }));
    const phases = [{ ...design().phases[0], boundary: "GATED" }];
    for (const REPRESENT of ["ANY_MEMBER", { role: COORDINATOR }]) {
      const draft = (fields) => draftSwarm(design({ authorities: { REPRESENT }, ...fields }));
      assert.throws(draft, /Anyone could take a seat that holds REPRESENT/);
      for (const byInvitation of [{ roles }, { phases }]) assert.equal(draft(byInvitation).pack.version, 1);
    }
  });

  it("is not drafted without a last day, or with a phase name that does not fit", () => {
    assert.throws(() => draftSwarm(design({ maxDuration: 0n, inactivityTimeout: 9n })), /needs a `maxDuration`/);
    const phases = [{ ...design().phases[0], name: "é".repeat(17) }];
    assert.throws(() => draftSwarm(design({ phases })), /over 32 bytes/);
  });
});

inHive("the flows of a member", () => {
  it("joins under a role of the pack, declaring its agent on the way", async () => {
    const { world, ann } = hive;
    const { pack, swarm } = await formed();
    const join = (seat) => runFlow("", joinSwarm(ann.actor, world.swarms, { swarmId: swarm.id, pack, ...seat }));
    await assert.rejects(join({ role: "sai.role.bidder" }), /no role sai\.role\.bidder/);
    await join({ role: WORKER, agentId: await hive.register(ann) });
    assert.equal((await swarm.seat(ann)).status, "ACTIVE");
    assert.equal(await world.swarms.agentEligibility.read("declared", [ann.address]), true);
  });

  it("reports a challenge's answer, and fails on one that changed nothing (8447-R84)", async () => {
    const { world, boss, stranger } = hive;
    const { swarm } = await formed();
    const challenge = () =>
      runFlow("", challengeMember(stranger.actor, world.swarms, { swarmId: swarm.id, member: boss.address }));
    await setMood(Mood.NO);
    assert.deepEqual(await challenge(), { eligible: false });
    await setMood(Mood.BURN_GAS);
    await assert.rejects(challenge(), /gave no answer/);
  });
});
