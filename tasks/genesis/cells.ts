import { parseEther } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { planCell } from "../../core/cell/creation.ts";
import type { ScopeGroup } from "../../core/cell/scope.ts";
import type { Run } from "./scene.ts";
import { safetySpecification } from "./scenes/t0-safety.ts";

type Casting = { keys: "A" | "B" | "C"; salt?: bigint; description: string; groups: readonly ScopeGroup[] };

/** The story's cells: whose keys run each, and what its operator may do. */
const CAST = {
  A: {
    keys: "A",
    description: "Provides skills and does paid work.",
    groups: ["identity", "standing", "skills-provider", "labour", "organization-member", "service-provider"],
  },
  B: {
    keys: "B",
    description: "Posts tenders and coordinates a swarm.",
    groups: ["identity", "demander", "organization-member", "organization-coordinator"],
  },
  C: {
    keys: "C",
    description: "Buys services and works in a swarm.",
    groups: ["identity", "organization-member", "service-client"],
  },
  "A-prime": {
    keys: "A",
    salt: 1n,
    description: "Carries on the work of A.",
    groups: ["identity", "skills-provider", "labour", "service-provider"],
  },
} as const satisfies Record<string, Casting>;

const DAILY_ETHER_CAP = parseEther("0.01");

/** A cell before its account exists: its address, its plan, and the actors that will drive it. */
export async function castCell(run: Run, name: keyof typeof CAST) {
  const { keys: holder, salt, description, groups }: Casting = CAST[name];
  const keys = { owner: run.keys[`owner.${holder}`], operator: run.keys[`operator.${holder}`] };
  const plan = planCell(run.world, {
    owner: keys.owner.address,
    operator: keys.operator.address,
    guardian: run.keys.G.address,
    salt,
    dailyEtherCap: DAILY_ETHER_CAP,
    groups,
    specification: await run.after(safetySpecification),
  });

  return {
    name,
    plan,
    profile: { name: `Cell ${name}`, description },
    address: plan.address,
    bindingId: plan.bindingId,
    account: run.world.cell.account(plan.address),
    /** The cell, driven by its operator. */
    operator: cellActor(keys.operator.signer, plan.address),
    /** The cell, driven by its owner. */
    owner: cellActor(keys.owner.signer, plan.address),
    /** The two keys, acting in their own names. */
    keys,
  };
}

export type CastCell = Awaited<ReturnType<typeof castCell>>;
