import type { Hex } from "viem";
import { safetyOf } from "../../../core/cell/status.ts";
import { birth } from "../../../core/flows/birth.ts";
import { runFlow } from "../../../core/flows/flow.ts";
import { fundsWhenAttesting, sponsor } from "../../../core/flows/standing.ts";
import { stateOf } from "../../../core/standards/liveness/anchor.ts";
import { backingRegistry } from "../../../core/standards/liveness/registries.ts";
import { requirementIdOf } from "../../../core/standards/safety/identifiers.ts";
import { accountSubject } from "../../../core/standards/standing/subjects.ts";
import { YEAR } from "../../../core/time.ts";
import { castCell } from "../cells.ts";
import { type Run, scene } from "../scene.ts";
import { standingSchemes } from "./t0-standing.ts";

const STANDING_LEVEL = 2;
const STANDING_LASTS = YEAR;

export type Cell = Awaited<ReturnType<typeof bear>>;

export const births = scene({
  step: "T1",
  title: "A, B and C are born",
  story:
    "W vouches for three addresses and pays in their capital. At each, one call by its owner creates a guarded " +
    "account, which adopts the safety specification, registers an agent and binds itself to it. The operator then " +
    "publishes the cell's documents.",

  async play(run) {
    const { schemeId } = (await run.after(standingSchemes)).attested;
    await run.provideCellCode("T1");
    const cells = {
      A: await bear(run, "A", schemeId),
      B: await bear(run, "B", schemeId),
      C: await bear(run, "C", schemeId),
    };

    for (const cell of Object.values(cells)) {
      await checkIdentity(run, cell, schemeId);
      await checkSafety(run, cell);
    }
    return cells;
  },
});

async function bear(run: Run, name: "A" | "B" | "C", schemeId: Hex) {
  const { world, terms } = run;
  const { W } = run.keys;
  const scope = `T1.${name}`;
  const cell = await castCell(run, name);
  const { address, plan, profile, bindingId } = cell;

  const expiresAt = await run.remember(`${scope}.standingExpiry`, async () => (await run.now()) + STANDING_LASTS);
  const grant = { schemeId, level: STANDING_LEVEL, expiresAt };
  const capital = { account: address, wei: terms.capital, inOneCall: await fundsWhenAttesting(world.standing) };
  const assertionId = await runFlow(scope, sponsor(W, world.standing, { ...grant, ...capital }));
  run.paid({ from: "W", to: name, wei: terms.capital, reason: "capital" });
  const standing = { ...grant, assertionId, issuer: W.address, registry: world.standing.registry.address };

  const born = await runFlow(
    scope,
    birth({ owner: cell.keys.owner, cell: cell.operator }, world, { plan, profile, standing }),
  );

  const { agentId, recordId, unitId } = born;
  run.record({ [name]: { account: address, agentId, bindingId, assertionId, recordId, unitId } });
  return { ...cell, ...born, assertionId, standing };
}

/** A is stopped and let lapse in T7, and gives its agent up in T9. */
const untilForA = ({ name }: Cell, step: "T7" | "T9") => (name === "A" ? step : undefined);

async function checkIdentity(run: Run, cell: Cell, schemeId: Hex) {
  const { chainId, identity, liveness, standing, discovery, units } = run.world;
  const { name, address } = cell;

  await run.check({
    id: "T1-C1",
    name: `${name}'s anchor is ACTIVE`,
    ercs: [8434],
    until: untilForA(cell, "T7"),
    observe: () => stateOf(liveness.registry, address),
    expect: "ACTIVE",
  });
  await run.check({
    id: "T1-C2",
    name: `${name} has standing at level ${STANDING_LEVEL} from W`,
    ercs: [8419],
    // W revokes C's standing for a while.
    until: name === "C" ? "T4" : undefined,
    observe: () =>
      standing.registry.read("check", [
        accountSubject(chainId, address),
        schemeId,
        STANDING_LEVEL,
        [run.keys.W.address],
      ]),
    expect: true,
  });
  await run.check({
    id: "T1-C4",
    name: `${name}'s agent record is backed`,
    ercs: [8444, 8434],
    until: untilForA(cell, "T7"),
    observe: () => discovery.registry.read("backed", [cell.recordId]),
    expect: true,
  });
  await run.check({
    id: "T1-C5",
    name: `${name} controls its unit`,
    ercs: [8454],
    observe: () => units.registry.read("controllerOf", [cell.unitId]),
    expect: address,
  });
  await run.check({
    id: "T1-C6",
    name: `${name} owns its agent`,
    ercs: [8004],
    until: untilForA(cell, "T9"),
    observe: () => identity.registry.read("ownerOf", [cell.agentId]),
    expect: address,
  });

  const backing = backingRegistry(run.world);
  if (backing === undefined) return;
  await run.check({
    id: "T1-B1",
    name: `${name} is ACTIVE in the backing registry too`,
    ercs: [8434],
    until: untilForA(cell, "T9"),
    observe: () => stateOf(backing, address),
    expect: "ACTIVE",
  });
}

async function checkSafety(run: Run, cell: Cell) {
  const { name, address, account, plan } = cell;

  await run.check({
    id: "T1-C3",
    name: `${name}'s safety verdict is Satisfied`,
    ercs: [8468],
    until: untilForA(cell, "T7"),
    observe: async () => (await safetyOf(account)).verdict,
    expect: "Satisfied",
  });
  await run.check({
    id: "T1-C7",
    name: `${name}'s requirement has the id that was worked out off chain`,
    ercs: [8468],
    observe: () => account.read("requirementId"),
    expect: requirementIdOf(plan.requirement),
  });
  await run.check({
    id: "T1-C8",
    name: `${name} adopted the binding whose id the registry and the client both compute`,
    ercs: [8468],
    until: untilForA(cell, "T7"),
    observe: async () => ({
      computed: await run.world.safety.bindings.read("computeBindingId", [address, plan.binding]),
      presented: await account.read("presentedBindings"),
    }),
    expect: { computed: cell.bindingId, presented: [cell.bindingId] },
  });
}
