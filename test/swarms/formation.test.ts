import assert from "node:assert/strict";
import * as fc from "fast-check";
import { toFunctionSelector, zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { Activation, DecisionPoint, ObjectiveKind } from "../../core/standards/swarms/enums.ts";
import { specHashOf, swarmIdOf, termId } from "../../core/standards/swarms/identifiers.ts";
import { assertReverts } from "../support/chain.ts";
import {
  active,
  allow,
  assertHas,
  CHARTER,
  COMMITMENT,
  form,
  HAND,
  held,
  hive,
  INITIATOR,
  inHive,
  LEAD,
  OBJECTIVE,
  ORIGIN,
  OTHER,
  objective,
  phase,
  role,
  spec,
  swarmAt,
} from "./support.ts";

const KEY = `0x${"11".repeat(20)}`;
const PAYOFF = termId("sai.dimension.payoff");
const TOO_LONG = 2n ** 63n;
const DURATIONS = [
  "recruitmentWindow",
  "maxDuration",
  "inactivityTimeout",
  "ineligibleGrace",
  "settlementWindow",
  "amendmentExitWindow",
];
const manyRoles = (count) => Array.from({ length: count }, (_, i) => role(keccakText(`role ${i}`)));

inHive("forming a swarm", () => {
  it("declares its interfaces and keeps time in block seconds (8447-R1, 8447-R2)", async () => {
    const { registry, chain } = hive;
    const supports = (id) => registry.read("supportsInterface", [id]);
    assert.deepEqual(await Promise.all(["0x01ffc9a7", "0x085203a4", "0xffffffff"].map(supports)), [true, true, false]);
    assert.equal(await registry.read("CLOCK_MODE"), "mode=timestamp");
    assert.equal(BigInt(await registry.read("clock")), await chain.now());
  });

  it("starts FORMING at version 1, with the caller as an initiator who has no seat (8447-R28, 8447-R29)", async () => {
    const { boss, registry, world } = hive;
    const earlier = BigInt((await registry.scan("SwarmFormed")).length);
    const [swarm, second] = [await form(), await form()];
    assert.deepEqual(
      [swarm.id, second.id],
      [1n, 2n].map((n) => swarmIdOf(world.chainId, registry.address, earlier + n)),
    );

    const formedAt = await swarm.formed.at();
    const founding = {
      specHash: specHashOf(spec()),
      charterHash: CHARTER,
      commitmentHash: COMMITMENT,
      charterURI: "uri",
      initiator: boss.address,
    };
    assertHas(await swarm.get(), {
      ...founding,
      origin: ORIGIN,
      state: "FORMING",
      phase: 0,
      charterVersion: 1,
      commitmentVersion: 1,
      revision: 1n,
      formedAt,
      lastActivity: formedAt,
      phaseStartedAt: 0n,
    });
    assertHas(swarm.formed.event("SwarmFormed"), { ...founding, originKind: ORIGIN.kind, originRef: ORIGIN.ref });
    assert.equal((await swarm.seat(boss)).status, "NONE");
  });

  it("follows each change with a new revision that names the call and the caller (8447-R8)", async () => {
    const swarm = await form();
    const joined = await swarm.do(hive.ann, "join", LEAD, CHARTER);
    assert.deepEqual(swarm.formed.names, ["SwarmFormed", "Changed"]);
    assert.deepEqual(joined.event("Changed"), {
      swarmId: swarm.id,
      revision: 2n,
      selector: toFunctionSelector("join(bytes32,bytes32,bytes32)"),
      by: hive.ann.address,
    });
    assert.equal((await swarm.get()).revision, 2n);
  });

  it("gives back any spec and objective exactly as they were formed, optional features and all (8447-R4, 8447-R9, 8447-R30)", async () => {
    const duration = fc.bigInt(1n, TOO_LONG - 1n);
    const count = fc.integer({ min: 1, max: 2 ** 32 - 1 });
    const shape = fc.record({
      roles: fc.array(fc.tuple(count, fc.boolean()), { minLength: 1, maxLength: 32, size: "max" }),
      phases: fc.array(fc.tuple(duration, fc.constantFrom("OPEN", "CLOSED")), {
        minLength: 1,
        maxLength: 32,
        size: "max",
      }),
      settings: fc.record({
        minMembers: count,
        activation: fc.nat(2),
        contributions: fc.nat(2),
        ...Object.fromEntries(DURATIONS.map((name) => [name, duration])),
      }),
      id: fc.bigInt(0n, 2n ** 256n - 1n),
    });
    const roundTrips = fc.asyncProperty(shape, async ({ settings, id, ...lists }) => {
      const roles = lists.roles.map(([max, selfJoin], i) =>
        role(keccakText(`role ${i}`), { min: max - 1, max, selfJoin, eligibility: hive.moody.address }),
      );
      const phases = lists.phases.map(([inputWindow, boundary], i) =>
        phase(i % 2 ? "SELECT" : "RECRUIT", boundary, { inputWindow, name: keccakText(`${i}`) }),
      );
      const holders = {
        AMEND: held("ROLE", { roleId: roles.at(-1).roleId }),
        ABORT: held("ADDRESS", { target: KEY }),
        DETACH: held("ANY_MEMBER"),
        SUCCEED: held("NONE"),
      };
      const fields = { ...settings, maxMembers: settings.minMembers, roles, phases, holders };
      const goal = {
        kind: ObjectiveKind.MILESTONED,
        milestoneCount: settings.minMembers,
        acceptanceAuthority: KEY,
        obligation: { chainId: id / 3n, target: hive.ann.address, id },
      };
      const swarm = await form({ ...fields, goal });

      assert.deepEqual(await swarm.read("specOf"), spec(fields));
      assert.deepEqual(await swarm.read("phaseSpecOf", phases.length - 1), phases.at(-1));
      assert.deepEqual(await swarm.read("roleSpecOf", roles.at(-1).roleId), roles.at(-1));
      assert.deepEqual(await swarm.read("authorityOf", DecisionPoint.AMEND), holders.AMEND);
      assert.deepEqual(await swarm.read("objectiveOf"), { ...objective(goal), version: 1, milestonesAccepted: 0 });
      assert.equal((await swarm.get()).specHash, await hive.registry.read("specHashOf", [spec(fields)]));
    });
    await fc.assert(roundTrips, { seed: 8447, numRuns: 6 });
  });

  const faults = [
    ["no role (8447-R10)", "RolesOutOfRange", { roles: [] }],
    ["33 roles (8447-R10)", "RolesOutOfRange", { roles: manyRoles(33) }],
    ["a zero role id (8447-R10)", "ZeroRole", { roles: [role(zeroHash)] }],
    ["a role twice (8447-R10)", "DuplicateRole", { roles: [role(LEAD), role(HAND), role(LEAD)] }],
    ["a role's minimum over its maximum (8447-R11)", "RoleBounds", { roles: [role(LEAD, { min: 3, max: 2 })] }],
    ["a module without code (8447-R11)", "ModuleNotContract", { roles: [role(LEAD, { eligibility: KEY })] }],
    ["a minimum for the initiator role (8447-R12)", "InitiatorRoleMin", { roles: [role(INITIATOR, { min: 1 })] }],
    ["no phase (8447-R13)", "PhasesOutOfRange", { phases: [] }],
    ["33 phases (8447-R13)", "PhasesOutOfRange", { phases: Array(33).fill(phase()) }],
    ["a first phase that does not recruit (8447-R13)", "Phase0MustRecruit", { phases: [phase("INHERIT")] }],
    ...["payoff", "topology", "coordination"].map((dimension) => [
      `another dimension's term as its ${dimension} (8447-R14)`,
      "UnknownTerm",
      {
        phases: [
          phase(),
          phase("INHERIT", "OPEN", { [dimension]: phase()[dimension === "payoff" ? "topology" : "payoff"] }),
        ],
      },
    ]),
    ["15 authorities (8447-R15)", "AuthoritiesLength", { authorities: Array(15).fill(held("INITIATOR")) }],
    ["an ADDRESS authority without one (8447-R16)", "AuthorityShape", { holders: { ABORT: held("ADDRESS") } }],
    [
      "a ROLE authority with an address (8447-R16)",
      "AuthorityShape",
      { holders: { ABORT: held("ROLE", { roleId: LEAD, target: KEY }) } },
    ],
    [
      "a role on another kind of authority (8447-R16)",
      "AuthorityShape",
      { holders: { ABORT: held("ANY_MEMBER", { roleId: LEAD }) } },
    ],
    [
      "power for the initiator role (8447-R17)",
      "InitiatorRoleAuthority",
      { holders: { ABORT: held("ROLE", { roleId: INITIATOR }) } },
    ],
    [
      "power for an undeclared role (8447-R17)",
      "UnknownRoleAuthority",
      { holders: { ABORT: held("ROLE", { roleId: OTHER }) } },
    ],
    ["a minimum of no members (8447-R18)", "MinMembers", { minMembers: 0 }],
    ["a maximum below the minimum (8447-R18)", "MaxMembers", { minMembers: 3, maxMembers: 2 }],
    [
      "activation by nobody (8447-R19)",
      "ActivationAuthority",
      { activation: Activation.BOTH, holders: { ACTIVATE: held("NONE") } },
    ],
    ["no time to recruit (8447-R20)", "RecruitmentWindow", { recruitmentWindow: 0n }],
    ["no timed way out (8447-R20)", "NoLivenessFallback", { maxDuration: 0n, inactivityTimeout: 0n }],
    [
      "a phase that nobody can advance to (8447-R21)",
      "AdvanceAuthority",
      { phases: [phase(), phase()], holders: { ADVANCE: held("NONE") } },
    ],
    [
      "a gated fresh roster that only members could admit to (8447-R22)",
      "RecruitAdmitter",
      { phases: [phase(), phase("RECRUIT", "GATED")], holders: { ADMIT: held("ANY_MEMBER") } },
    ],
    ...DURATIONS.map((name) => [`a ${name} of 2^63 seconds (8447-R23)`, "DurationTooLong", { [name]: TOO_LONG }]),
    [
      "an input window of 2^63 seconds (8447-R23)",
      "DurationTooLong",
      { phases: [phase("RECRUIT", "OPEN", { inputWindow: TOO_LONG })] },
    ],
    ["no objective (8447-R24)", "ZeroObjective", { goal: { objectiveHash: zeroHash } }],
    ["milestones on a terminal objective (8447-R24)", "MilestoneCount", { goal: { milestoneCount: 1 } }],
    ["a milestoned objective without any (8447-R24)", "MilestoneCount", { goal: { kind: ObjectiveKind.MILESTONED } }],
    ["nobody to conclude it (8447-R25)", "NoConclusionPath", { holders: { CONCLUDE: held("NONE") } }],
    ["an unknown parent (8447-R26)", "ParentUnavailable", { parentId: OTHER }],
  ];
  for (const [what, error, fields] of faults) {
    it(`refuses a swarm with ${what}`, () => assertReverts(form(fields), `SAI_${error}`));
  }

  it("records a living parent, and refuses a suspended one (8447-R26)", async () => {
    const parent = await active();
    const { revision } = await parent.get();
    assert.equal((await (await form({ parentId: parent.id })).get()).parentId, parent.id);
    assert.equal((await parent.get()).revision, revision);

    await parent.do(hive.boss, "suspend");
    await assertReverts(form({ parentId: parent.id }), "SAI_ParentUnavailable");
  });

  it("asks the initiator role's module about the caller (8447-R27)", async () => {
    const roles = [role(LEAD), role(INITIATOR, { eligibility: hive.world.swarms.allowlist.address })];
    await assertReverts(form({ roles }), "SAI_Ineligible");
    await allow(hive.boss);
    assert.equal((await (await form({ roles })).read("objectiveOf")).objectiveHash, OBJECTIVE);
  });

  it("refuses writes on an id never formed, which reads as nothing (8447-R6, 8447-R7)", async () => {
    const unknown = swarmAt(OTHER);
    for (const [name, ...args] of [
      ["activate"],
      ["leave"],
      ["challenge", KEY],
      ["detach", OTHER],
      ["succeed", spec(), CHARTER, zeroHash, "", objective(), [], []],
    ]) {
      await unknown.refuses("UnknownSwarm", hive.boss, name, ...args);
    }
    assertHas(await unknown.get(), { state: "NONE", initiator: zeroAddress, specHash: zeroHash, charterURI: "" });
    assertHas(await unknown.read("specOf"), { roles: [], authorities: [], minMembers: 0 });
    assert.equal(await unknown.read("rosterMet"), false);
    await assertReverts(unknown.read("roleSpecOf", LEAD), "SAI_UnknownRole");
    await assertReverts(unknown.read("phaseSpecOf", 0), "SAI_PhasesOutOfRange");
  });

  it("forms no swarm in a library that is called directly", async () => {
    const lifecycle = hive.world.locate("8447/LifecycleLib", hive.registry.abi);
    await assertReverts(form({ registry: lifecycle }), "SAI_UnknownTerm");
  });

  it("cannot be deployed on a library without code", async () => {
    const { address } = hive.moody;
    await assertReverts(
      hive.chain.deploy("SwarmRegistry", [address, KEY, address, []]),
      "SwarmRegistryLibraryMissing",
      [KEY],
    );
  });
});

inHive("the vocabulary of phases", () => {
  it("begins with fourteen base terms, each under its dotted name (8447-R31)", async () => {
    const seeded = (await hive.registry.scan("TermRegistered")).map(({ args }) => args);
    assert.equal(seeded.length, 14);
    for (const { dimension, term, uri, by } of seeded) {
      assert.deepEqual([dimension, term, by], [termId(`sai.dimension.${uri.split(".")[1]}`), termId(uri), zeroAddress]);
      assert.equal(await hive.registry.read("termURI", [dimension, term]), uri);
    }
  });

  it("lets anyone add a term, once, for phases to use (8447-R32)", async () => {
    const { registry, stranger } = hive;
    const register = (...args) => stranger.do(registry.call("registerTerm", args));
    await assertReverts(register(OTHER, OTHER, "uri"), "SAI_UnknownDimension");
    await assertReverts(register(PAYOFF, zeroHash, "uri"), "SAI_ZeroTerm");
    await assertReverts(register(PAYOFF, termId("sai.payoff.shared"), "uri"), "SAI_TermExists");

    for (const [term, uri] of [
      [OTHER, "ipfs://lottery"],
      [CHARTER, ""],
    ]) {
      assert.equal(await registry.read("isTerm", [PAYOFF, term]), false);
      assert.deepEqual(registry.event("TermRegistered", await register(PAYOFF, term, uri)), {
        dimension: PAYOFF,
        term,
        uri,
        by: stranger.address,
      });
      await assertReverts(register(PAYOFF, term, "again"), "SAI_TermExists");
      assert.equal(await registry.read("termURI", [PAYOFF, term]), uri);
    }
    const swarm = await form({ phases: [phase("RECRUIT", "OPEN", { payoff: OTHER })] });
    assert.equal((await swarm.read("phaseSpecOf", 0)).payoff, OTHER);
  });
});
