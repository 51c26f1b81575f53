import { FogaError } from "../../core/errors.ts";
import type { World } from "../../core/world/world.ts";
import { PROGRAM } from "../invocation.ts";

/** What an attached world most often lacks, and the story reaches only after much has been paid for. */
const NEEDED = [
  "8447/ERC8004Eligibility",
  "8447/IdentityStateEligibility",
  "8447/SwarmTenderAdapter",
  "8454/AUFAssertionRegistry",
  "8471/ADRFServiceEscrow",
  "8471/ADRFACDFBridge",
  "8471/DeclaredVersionVerifier",
];

export function refuseIncomplete({ id, addresses }: World): void {
  const missing = NEEDED.filter((needed) => addresses[needed] === undefined);
  if (missing.length === 0) return;
  throw new FogaError(`The world ${id} has no ${missing.join(", ")}.`, {
    next: `Add what it lacks with \`${PROGRAM} world deploy\`.`,
  });
}
