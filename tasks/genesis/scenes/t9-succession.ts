import { type Hex, zeroHash } from "viem";
import { cellActor } from "../../../core/cell/actor.ts";
import { safetyOf } from "../../../core/cell/status.ts";
import type { Introduced } from "../../../core/flows/documents.ts";
import { runFlow } from "../../../core/flows/flow.ts";
import { adoptBinding } from "../../../core/flows/guarding.ts";
import { describeSkill } from "../../../core/flows/publish-skills.ts";
import { handOver, retire, settleIn, takeOver } from "../../../core/flows/succession.ts";
import { readRecord } from "../../../core/standards/discovery/records.ts";
import { AnchorState, aidOf, readAnchor, stateOf } from "../../../core/standards/liveness/anchor.ts";
import { IDENTITY_FACET } from "../../../core/standards/liveness/facets.ts";
import { backingRegistry } from "../../../core/standards/liveness/registries.ts";
import { resolveAnchor } from "../../../core/standards/liveness/resolver/resolve.ts";
import { accountSubject } from "../../../core/standards/standing/subjects.ts";
import { readSeat } from "../../../core/standards/swarms/swarm.ts";
import { type CastCell, castCell } from "../cells.ts";
import { type Run, scene } from "../scene.ts";
import { births, type Cell } from "./t1-births.ts";
import { swarm } from "./t4-swarm.ts";
import { dispute } from "./t6-dispute.ts";

export const succession = scene({
  step: "T9",
  title: "A-prime succeeds A",
  story:
    "A's owner makes a second account, A-prime, and moves A's agent and one skill to it. A-prime binds the agent and " +
    "A retires, naming it. A's standing, swarm seat and unit stay with A: a successor starts with no record of its own.",

  async play(run) {
    const { world } = run;
    const { A } = await run.after(births);
    const { swarmId } = await run.after(swarm);
    const { tokenId, recordId, skill } = (await run.after(dispute)).extraction;
    const estate = { agentId: A.agentId, skills: [{ tokenId, recordId, descriptor: describeSkill(skill) }] };
    const skillRecord = async () => {
      const record = await readRecord(world.discovery, recordId);
      const holder = await world.skills.token.read("ownerOf", [tokenId]);
      return { holder, controller: record?.controller, adopted: record?.adopted };
    };

    const heir = await createHeir(run);
    await checkBeforeHandOver(run, A, heir);

    await runFlow("T9.A.handOver", handOver(A.owner, world, estate, heir.address));
    await run.check({
      id: "T9-C5",
      name: "Once A-prime owns the agent, A is STALE",
      ercs: [8004, 8434],
      until: "T9.Aprime.bind",
      observe: async () => ({
        owner: await world.identity.registry.read("ownerOf", [A.agentId]),
        A: await stateOf(world.liveness.registry, A.address),
      }),
      expect: { owner: heir.address, A: "STALE" },
    });
    await run.check({
      id: "T9-C12",
      name: "The skill and control of its record have moved, and the record awaits adoption",
      ercs: [8338, 8444],
      until: "T9.Aprime.settle",
      observe: skillRecord,
      expect: { holder: heir.address, controller: heir.address, adopted: false },
    });

    const { boundAt } = await runFlow("T9.Aprime", takeOver(heir.operator, world, estate));
    await checkTakeOver(run, A, heir);

    await runFlow("T9.A", retire(A.owner, world, heir.address));
    await checkRetirement(run, A, heir);

    const introduced = await runFlow(
      "T9.Aprime.settle",
      settleIn(heir.operator, world, estate, { profile: heir.profile, boundAt }),
    );
    await run.check({
      id: "T9-C13",
      name: "By committing the same descriptor, A-prime has adopted the skill's record",
      ercs: [8444],
      observe: skillRecord,
      expect: { holder: heir.address, controller: heir.address, adopted: true },
    });
    await checkWhatStays(run, A, { ...heir, ...introduced }, swarmId);
    await checkHistories(run, A, heir);

    const { address: account, bindingId } = heir;
    run.record({
      "A-prime": { account, agentId: A.agentId, bindingId, recordId: introduced.recordId, unitId: introduced.unitId },
    });
  },
});

/** The account is made without its binding, to show that it can do nothing until it has one. */
async function createHeir(run: Run) {
  const heir = await castCell(run, "A-prime");
  const capital = run.terms.successorCapital;

  await heir.keys.owner.send("T9.Aprime", { create: heir.plan.create({ adopt: false, capital }) });
  run.paid({ from: "owner.A", to: heir.name, wei: capital, reason: "capital" });
  await run.refusal({
    id: "T9-C1",
    name: "A-prime can do nothing before it presents a binding",
    ercs: [8468],
    until: "T9.Aprime.adopt",
    attempt: () => heir.operator.simulate({ heartbeat: run.world.liveness.registry.call("heartbeat") }),
    raisedBy: heir.account,
    error: "BindingsNotPresented",
  });

  await runFlow("T9.Aprime", adoptBinding(heir.keys.owner, heir.account, heir.plan.binding));
  await run.check({
    id: "T9-C2",
    name: "With a binding of its own, A-prime's verdict is Satisfied",
    ercs: [8468],
    observe: async () => ({
      verdict: (await safetyOf(heir.account)).verdict,
      bindings: await heir.account.read("presentedBindings"),
    }),
    expect: { verdict: "Satisfied", bindings: [heir.bindingId] },
  });
  return heir;
}

async function checkBeforeHandOver(run: Run, A: Cell, heir: CastCell) {
  const { registry } = run.world.liveness;
  const agent = [run.world.identity.registry.address, A.agentId] as const;

  await run.refusal({
    id: "T9-C3",
    name: "A-prime cannot bind an agent that it does not hold",
    ercs: [8434, 8004],
    until: "T9.A.handOver",
    attempt: () => heir.operator.simulate({ bind: registry.call("bind", agent) }),
    raisedBy: registry,
    error: "NotAgentOfAnchor",
    args: [heir.address, ...agent],
  });
  await run.check({
    id: "T9-C4",
    name: "A is ACTIVE while it holds the agent",
    ercs: [8434],
    until: "T9.A.handOver",
    observe: () => stateOf(registry, A.address),
    expect: "ACTIVE",
  });
}

async function checkTakeOver(run: Run, A: Cell, heir: CastCell) {
  const { registry } = run.world.liveness;

  await run.check({
    id: "T9-C6",
    name: "A-prime is now the agent's anchor and ACTIVE, and A's binding is gone",
    ercs: [8434],
    observe: async () => ({
      anchor: await registry.read("anchorOf", [run.world.identity.registry.address, A.agentId]),
      state: await stateOf(registry, heir.address),
      bindingOfA: (await readAnchor(registry, A.address)).binding,
    }),
    expect: { anchor: heir.address, state: "ACTIVE", bindingOfA: null },
  });
  // The registry retires only its caller, so a stranger's one way to A's anchor is through A's account.
  await run.refusal({
    id: "T9-C7",
    name: "A stranger cannot retire A",
    ercs: [8434],
    until: "T9.A.retire",
    attempt: () =>
      cellActor(run.keys.E.signer, A.address).simulate({ retire: registry.call("retire", [run.keys.E.address]) }),
    raisedBy: A.account,
    error: "NotOperatorOrOwner",
  });

  const backing = backingRegistry(run.world);
  if (backing === undefined) return;
  await run.check({
    id: "T9-B1",
    name: "A-prime is ACTIVE in the backing registry too",
    ercs: [8434],
    observe: () => stateOf(backing, heir.address),
    expect: "ACTIVE",
  });
}

async function checkRetirement(run: Run, A: Cell, heir: CastCell) {
  const { registry } = run.world.liveness;

  await run.check({
    id: "T9-C8",
    name: "A is RETIRED, with A-prime as its successor",
    ercs: [8434],
    observe: async () => ({
      state: await stateOf(registry, A.address),
      successor: await registry.read("successorOf", [A.address]),
    }),
    expect: { state: "RETIRED", successor: heir.address },
  });
  await run.refusal({
    id: "T9-C9",
    name: "No heartbeat brings A back",
    ercs: [8434],
    attempt: () => A.operator.simulate({ heartbeat: registry.call("heartbeat") }),
    raisedBy: registry,
    error: "AIDRetired",
    args: [A.address],
  });
  await run.refusal({
    id: "T9-C17",
    name: "A can take on no more work",
    ercs: [8434, 8468],
    attempt: () =>
      A.operator.simulate({ submit: run.world.tenders.token.call("submitFulfillment", [1n, zeroHash, ""]) }),
    raisedBy: A.account,
    error: "AnchorNotActive",
    args: [AnchorState.RETIRED],
  });
}

async function checkWhatStays(run: Run, A: Cell, heir: CastCell & Introduced, swarmId: Hex) {
  const { chainId, discovery, standing, swarms, units } = run.world;
  const ofBoth = async <T>(read: (cell: typeof heir) => Promise<T>) => ({ A: await read(A), heir: await read(heir) });

  await run.check({
    id: "T9-C10",
    name: "A-prime's agent record is a new one and backed, and A's is backed no longer",
    ercs: [8444, 8434],
    observe: () => ofBoth(({ recordId }) => discovery.registry.read("backed", [recordId])),
    expect: { A: false, heir: true },
  });
  await run.check({
    id: "T9-C14",
    name: "A's standing still resolves, and A-prime has none",
    ercs: [8419],
    observe: () =>
      ofBoth(async ({ address }) => {
        const subject = accountSubject(chainId, address);
        const [level, , assertionId] = await standing.registry.read("resolve", [
          subject,
          A.standing.schemeId,
          [A.standing.issuer],
        ]);
        return { level, assertionId };
      }),
    expect: { A: { level: A.standing.level, assertionId: A.assertionId }, heir: { level: 0, assertionId: zeroHash } },
  });
  await run.check({
    id: "T9-C15",
    name: "The seat in the swarm is still A's",
    ercs: [8447],
    observe: () => ofBoth(async ({ address }) => (await readSeat(swarms, swarmId, address)).status),
    expect: { A: "ACTIVE", heir: "NONE" },
  });
  await run.check({
    id: "T9-C16",
    name: "A's unit is still A's, and A-prime has its own",
    ercs: [8454],
    observe: () => ofBoth(({ unitId }) => units.registry.read("controllerOf", [unitId])),
    expect: { A: A.address, heir: heir.address },
  });
}

/** What a stranger's resolver makes of the two anchors, if it trusts W. */
async function checkHistories(run: Run, A: Cell, heir: CastCell) {
  const [first] = await run.transactions("T1", "T1");
  const sources = { trustedIssuers: [A.standing.issuer], fromBlock: first?.block };
  const resolve = ({ address }: CastCell) => resolveAnchor(run.world, address, sources);
  const [ofA, ofHeir] = await Promise.all([resolve(A), resolve(heir)]);

  await run.check({
    id: "T9-C11",
    name: "A-prime's document is its own, and claims none of A's standing",
    ercs: [8434],
    observe: () => ({
      aid: ofHeir.document?.aid,
      listed: ofHeir.document?.facets.length,
      current: ofHeir.facets.current.map(({ facetType }) => facetType),
    }),
    expect: { aid: aidOf(run.world.chainId, heir.address), listed: 1, current: [IDENTITY_FACET] },
  });
  await run.check({
    id: "T9-C18",
    name: "The successor pointer is all that joins the two histories",
    ercs: [8434],
    observe: () => ({
      successors: [ofA.successor, ofHeir.successor],
      links: [...ofA.links, ...ofHeir.links],
      claimsOfA: ofA.facets.current,
      // One answer for each pair of the two anchors' intervals of authority.
      endedBefore: ofA.authorityIntervals.flatMap(({ until }) =>
        ofHeir.authorityIntervals.map(({ from }) => until !== null && until <= from),
      ),
    }),
    expect: { successors: [heir.address, null], links: [], claimsOfA: [], endedBefore: [true] },
  });
}
