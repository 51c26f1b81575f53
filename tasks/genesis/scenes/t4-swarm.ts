import { type Hex, parseEther } from "viem";
import { Permit, permit } from "../../../core/cell/permissions.ts";
import { runFlow } from "../../../core/flows/flow.ts";
import { postTender } from "../../../core/flows/post-tender.ts";
import { attest, revoke } from "../../../core/flows/standing.ts";
import {
  challengeMember,
  deployCellEligibility,
  deploySwarmAccount,
  formSwarm,
  joinSwarm,
} from "../../../core/flows/swarm.ts";
import { deployDecisionAdapter } from "../../../core/flows/swarm-proposals.ts";
import { accountSubject } from "../../../core/standards/standing/subjects.ts";
import type { Eligibility } from "../../../core/standards/swarms/contracts.ts";
import { draftSwarm, type SwarmDraft } from "../../../core/standards/swarms/draft.ts";
import { DecisionPoint } from "../../../core/standards/swarms/enums.ts";
import { COORDINATOR, specHashOf, termId, WORKER } from "../../../core/standards/swarms/identifiers.ts";
import { packHashes } from "../../../core/standards/swarms/pack.ts";
import { readSeat, readSwarm } from "../../../core/standards/swarms/swarm.ts";
import { tenderTeam } from "../../../core/standards/swarms/tender-team.ts";
import { swarmUnit } from "../../../core/standards/units/definitions.ts";
import { readUnit, registerUnit } from "../../../core/standards/units/units.ts";
import { DAY } from "../../../core/time.ts";
import { type Run, scene } from "../scene.ts";
import { council } from "./t0-council.ts";
import { births } from "./t1-births.ts";
import { skills } from "./t2-skills.ts";

const REWARD = parseEther("0.002");
const SETTLE_WITHIN = 14n * DAY;

const CHARTER = `# Filing review

The workers extract and check the figures of a filing. The coordinator submits their report from the swarm's account.
What the swarm earns belongs to its members in equal shares. Only the workers, all of them together, amend this charter.
`;

/** From here on the roster is not what the three joins left. */
const ROSTER_CHANGES = "T4.lapse";

export const swarm = scene({
  step: "T4",
  title: "Three cells form a swarm",
  story:
    "W posts a tender that the council will judge. B forms a swarm for it, open only to live agents in good " +
    "standing, and A and C join as workers. The swarm gets an account and a unit of its own. When W withdraws " +
    "C's standing, a challenge suspends C; when W restores it, another brings C back.",

  async play(run) {
    const { world, terms } = run;
    const { W } = run.keys;
    const { A, B, C } = await run.after(births);

    const tender = await postJudgedTender(run, "T4.W", {
      reward: REWARD,
      judgmentWindow: terms.judgment,
      record: { name: "Filing review" },
    });
    await run.check({
      id: "T4-C1",
      name: "The council's adapter judges the tender, and its escrow is the reward",
      ercs: [8414, 8436],
      until: "T5.execute",
      observe: async () => ({
        authority: await world.tenders.token.read("acceptanceAuthorityOf", [tender.tokenId]),
        escrow: await world.tenders.token.read("escrowBalanceOf", [tender.tokenId]),
      }),
      expect: { authority: (await run.after(council)).adapter.address, escrow: REWARD },
    });

    const standing = { schemeId: A.standing.schemeId, minLevel: 2, issuers: [W.address] };
    const eligibility = await runFlow("T4.deploy", deployCellEligibility(W, world, standing));
    const voting = {
      role: WORKER,
      share: [2, 2],
      window: terms.workersDecision,
      margin: terms.executionMargin,
    } as const;
    const adapter = await runFlow("T4.deploy", deployDecisionAdapter(W, world, voting));

    const draft = draftSwarm(
      tenderTeam(world, {
        tokenId: tender.tokenId,
        charter: CHARTER,
        workers: { min: 2, max: 3 },
        eligibility: eligibility.address,
        amender: { adapter: adapter.address, rule: `All of ${WORKER}.` },
      }),
    );
    const { pack } = draft;
    const swarmId = await runFlow(
      "T4.B",
      formSwarm(B.operator, world.swarms, draft, { role: COORDINATOR, agentId: B.agentId }),
    );
    for (const { name, operator, agentId } of [A, C]) {
      await runFlow(`T4.${name}`, joinSwarm(operator, world.swarms, { swarmId, pack, role: WORKER, agentId }));
    }
    await W.send("T4", { activate: world.swarms.registry.call("activate", [swarmId]) });
    await checkFormation(run, swarmId, draft, eligibility);

    const { account, unitId } = await openAccount(run, swarmId);
    const coordinating = [
      ...permit(account, ["execute"], Permit.open | Permit.commitment),
      ...permit(adapter, ["open"], Permit.open),
    ];
    await B.keys.owner.send("T4.B", { scope: B.account.call("setPermissions", [coordinating, true]) });

    await loseAndRegainStanding(run, swarmId);

    run.record({
      swarm: { swarmId, account: account.address, unitId, tokenId: tender.tokenId, charter: CHARTER },
      eligibility: eligibility.address,
      decisionAdapter: adapter.address,
    });
    return { swarmId, account, unitId, tender, adapter, pack, charter: CHARTER };
  },
});

/** W posts the extraction task, for the council to judge. */
export async function postJudgedTender(
  run: Run,
  scope: string,
  offer: { reward: bigint; judgmentWindow: bigint; record?: { name: string } },
) {
  const { adapter } = await run.after(council);
  const { extractionTask: task } = await run.after(skills);
  const settleBy = await run.remember(`${scope}.settleBy`, async () => (await run.now()) + SETTLE_WITHIN);
  const acceptance = { judge: adapter.address, collective: true };
  return {
    ...offer,
    ...(await runFlow(scope, postTender(run.keys.W, run.world, { ...offer, task, acceptance, settleBy }))),
  };
}

async function checkFormation(run: Run, swarmId: Hex, { spec, pack }: SwarmDraft, eligibility: Eligibility) {
  const { swarms } = run.world;
  const { registry } = swarms;
  const { E } = run.keys;
  const { A, B, C } = await run.after(births);
  const isEligible = ({ address }: Pick<typeof E, "address">) =>
    eligibility.read("isEligible", [swarmId, termId(WORKER), address]);

  await run.check({
    id: "T4-C2",
    name: "A, B and C are eligible",
    ercs: [8447, 8004, 8434, 8419],
    until: ROSTER_CHANGES,
    observe: () => Promise.all([A, B, C].map(isEligible)),
    expect: [true, true, true],
  });
  await run.check({
    id: "T4-C3",
    name: "The stranger E is not eligible",
    ercs: [8447, 8004],
    observe: () => isEligible(E),
    expect: false,
  });
  await run.check({
    id: "T4-C4",
    name: "The swarm's spec has the hash that was worked out off chain",
    ercs: [8447],
    observe: async () => (await readSwarm(swarms, swarmId)).specHash,
    expect: specHashOf(spec),
  });
  await run.check({
    id: "T4-C5",
    name: "The roster is met after three joins",
    ercs: [8447],
    until: ROSTER_CHANGES,
    observe: () => registry.read("rosterMet", [swarmId]),
    expect: true,
  });
  await run.check({
    id: "T4-C6",
    name: "All three members are ACTIVE",
    ercs: [8447],
    until: ROSTER_CHANGES,
    observe: () => Promise.all([A, B, C].map(async ({ address }) => (await readSeat(swarms, swarmId, address)).status)),
    expect: ["ACTIVE", "ACTIVE", "ACTIVE"],
  });
  await run.refusal({
    id: "T4-C10",
    name: "E cannot take the free seat",
    ercs: [8447],
    until: "T5.gov.execute",
    attempt: () => E.simulate({ join: registry.call("join", [swarmId, termId(WORKER), packHashes(pack).charterHash]) }),
    raisedBy: registry,
    error: "SAI_Ineligible",
  });
}

async function openAccount(run: Run, swarmId: Hex) {
  const { chainId, swarms, units } = run.world;
  const { A, B, C } = await run.after(births);

  const account = await runFlow("T4.deploy", deploySwarmAccount(run.keys.W, swarms, { swarmId, recovery: B.address }));
  const members = [A, B, C].map(({ unitId, address }) => ({ unitId, version: 1, account: address }));
  const definition = swarmUnit({
    chainId,
    name: "Filing review",
    controller: B.address,
    account: account.address,
    registry: units.registry.address,
    members,
  });
  const landed = await B.operator.send("T4.B", {
    setAccount: swarms.registry.call("setAccount", [swarmId, account.address]),
    unit: registerUnit(units, definition),
  });
  const { unitId } = units.registry.event("UnitRegistered", landed);

  await run.check({
    id: "T4-C7",
    name: "The swarm is ACTIVE, with its account bound and B as its initiator",
    ercs: [8447],
    until: "T5.swarmTender",
    observe: () => readSwarm(swarms, swarmId).then(({ state, account, initiator }) => ({ state, account, initiator })),
    expect: { state: "ACTIVE", account: account.address, initiator: B.address },
  });
  await run.check({
    id: "T4-C8",
    name: "B may represent the swarm, and A may not",
    ercs: [8447],
    observe: async () => ({
      B: await swarms.registry.read("isAuthorized", [swarmId, DecisionPoint.REPRESENT, B.address]),
      A: await swarms.registry.read("isAuthorized", [swarmId, DecisionPoint.REPRESENT, A.address]),
    }),
    expect: { B: true, A: false },
  });
  await run.check({
    id: "T4-C9",
    name: "The swarm's unit contains the three cells' units at version 1",
    ercs: [8454],
    observe: async () => (await readUnit(units, { unitId, version: 1 })).contains,
    expect: members.map(({ unitId, version }) => ({ unitId, version })),
  });
  return { account, unitId };
}

async function loseAndRegainStanding(run: Run, swarmId: Hex) {
  const { chainId, swarms, standing } = run.world;
  const { W } = run.keys;
  const { C } = await run.after(births);
  const challenge = (scope: string) => runFlow(scope, challengeMember(W, swarms, { swarmId, member: C.address }));
  const seatOfC = () => readSeat(swarms, swarmId, C.address).then(({ status, suspension }) => ({ status, suspension }));
  const rosterMet = () => swarms.registry.read("rosterMet", [swarmId]);

  await runFlow(ROSTER_CHANGES, revoke(W, standing, C.assertionId));
  await challenge(ROSTER_CHANGES);
  await run.check({
    id: "T4-C11",
    name: "With its standing revoked, a challenge suspends C as ineligible",
    ercs: [8447, 8419],
    until: "T4.restore",
    observe: seatOfC,
    expect: { status: "SUSPENDED", suspension: "INELIGIBLE" },
  });
  await run.check({
    id: "T4-C12",
    name: "The roster is then unmet, and the swarm still stands",
    ercs: [8447],
    until: "T4.restore",
    observe: async () => ({ rosterMet: await rosterMet(), state: (await readSwarm(swarms, swarmId)).state }),
    expect: { rosterMet: false, state: "ACTIVE" },
  });

  await runFlow("T4.restore", attest(W, standing, { ...C.standing, subject: accountSubject(chainId, C.address) }));
  await challenge("T4.restore");
  await run.check({
    id: "T4-C13",
    name: "Attested again, C is restored by a challenge, and so is the roster",
    ercs: [8447, 8419],
    observe: async () => ({ ...(await seatOfC()), rosterMet: await rosterMet() }),
    expect: { status: "ACTIVE", suspension: "NONE", rosterMet: true },
  });
}
