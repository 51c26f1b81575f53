import { isAddressEqual } from "viem";
import { safetyOf } from "../../core/cell/status.ts";
import { Contract } from "../../core/chain/contract.ts";
import { stateOf } from "../../core/standards/liveness/anchor.ts";
import type { ReasonName } from "../../core/standards/safety/types.ts";
import type { Cell } from "../../node/cell.ts";
import { forNow, type Gate, type Objection } from "../../node/gate.ts";

declare module "../../node/gate.ts" {
  interface Effects {
    /** The operator's own key sends it, so the account cannot stop it, and the node does. */
    heedsStop?: boolean;
  }
}

type Safety = Awaited<ReturnType<typeof safetyOf>>;

const STOPS: readonly ReasonName[] = ["Suspended", "StoppedByIntervener", "ParentNotSatisfied"];

/** Asks what the account's own gate will ask, so that a stop is refused by its name and before any work is done. */
export const safetyGate: Gate = {
  name: "safety",
  async check({ effects: { kind, heedsStop }, isThroughAccount }, { cell }) {
    if (!isThroughAccount && !heedsStop) return undefined;

    const [safety, inactivity] = await Promise.all([
      safetyOf(cell.account),
      kind === "commitment" ? whyNotActive(cell) : undefined,
    ]);
    if (safety.verdict === "Satisfied") return inactivity;
    return kind === "derisk" && allowsDerisk(safety) ? undefined : forNow(whyNotSatisfied(safety));
  },
};

function allowsDerisk({ verdict, reasons, restrictions }: Safety): boolean {
  const allows = (reason: ReasonName, clause: number) => {
    const inForce = restrictions[clause] ?? [];
    return STOPS.includes(reason) && inForce.includes("derisk-only") && !inForce.includes("full-stop");
  };
  return verdict === "NotSatisfied" && reasons.every((reason, clause) => reason === "None" || allows(reason, clause));
}

export function whyNotSatisfied(safety: Safety): string {
  const failing = safety.reasons.filter((reason) => reason !== "None");
  const state = `The cell's safety binding is ${safety.verdict} (${failing.join(", ")}).`;
  if (!failing.every((reason) => STOPS.includes(reason)))
    return `${state} Its owner must present a binding that holds.`;
  return `${state} Until its guardian resumes it, ${allowsDerisk(safety) ? "it may only reduce risk" : "it does nothing"}.`;
}

async function whyNotActive({ account, address, world }: Cell): Promise<Objection | undefined> {
  const registry = new Contract(world.reader, world.liveness.registry.abi, await account.read("livenessRegistry"));
  const [state, binding] = await Promise.all([stateOf(registry, address), registry.read("bindingOf", [address])]);

  if (state === "RETIRED") return "The cell's anchor is RETIRED, so it makes no more commitments.";
  if (state !== "ACTIVE") {
    return forNow(`The cell's anchor is ${state}. A commitment needs it ACTIVE: holding its agent, with a heartbeat.`);
  }
  if (isAddressEqual(binding.registry, world.identity.registry.address)) return undefined;
  return `The cell's anchor is bound in ${binding.registry}, which is not this world's identity registry.`;
}
