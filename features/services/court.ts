import { type Address, isAddressEqual } from "viem";
import { FogaError } from "../../core/errors.ts";
import { readPolicy as readCouncil } from "../../core/standards/decisions/policy.ts";
import { readPolicy } from "../../core/standards/disputes/policy.ts";
import { type Recourse, readRecourse } from "../../core/standards/disputes/recourse.ts";
import type { World } from "../../core/world/world.ts";

/** Who would hear a dispute over a new call, and for how long its charge must be held to leave the whole time to file. */
type Court = { recourse: Recourse; judges: Address[]; disputePeriod: bigint };

export async function readCourt({ disputes, decisions }: World): Promise<Court> {
  const recourse = await readRecourse(disputes);
  const { methods = [] } = (await readPolicy(disputes, recourse.policyId)) ?? {};
  const judged = methods.find(({ method }) => isAddressEqual(method, disputes.bridge.address));
  const council = judged && (await readCouncil(decisions, judged.params));
  if (!council) throw new FogaError("The escrow's policy names no council, so a call could not be disputed.");

  const { filingWindow, maxTotalDuration, enactmentMargin } = recourse.track;
  const judges = council.bodies.flatMap(({ members }) => members);
  return { recourse, judges, disputePeriod: filingWindow + maxTotalDuration + enactmentMargin };
}

/** Nobody accepts their own work, and nobody awards their own refund. */
export function whyPartial({ judges }: Court, parties: readonly Address[]): string | undefined {
  const party = parties.find((each) => judges.includes(each));
  return party && `${party} is a party to the call, and one of the judges who would hear a dispute over it.`;
}
