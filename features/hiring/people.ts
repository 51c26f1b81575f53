import type { Address } from "viem";
import { FogaError } from "../../core/errors.ts";
import type { Cell } from "../../node/cell.ts";
import { adapterAt } from "../decisions/matters.ts";
import type { Judging } from "../tenders/judging.ts";

/** For a node to see a submission and get its case mined, and later the result. */
const SPARE_SECONDS = 600n;

export const byPerson: Judging = {
  profile: "x-foga-person-v1",
  judge: async () => ({ verdict: "undecided", reason: "It has arrived whole, and is for a person to judge." }),
};

export const byCouncil: Judging = {
  profile: "x-foga-council-v1",
  judge: async () => ({ verdict: "undecided", reason: "It has arrived whole, and is for the council to judge." }),
};

/** Every submission would be paid if no node opened its case, or if the case could not end in time. */
export async function requireCouncil(cell: Cell, address: Address, windowSeconds: bigint): Promise<void> {
  const adapter = await adapterAt(cell, address);
  if (adapter?.kind !== "council") {
    throw new FogaError(`${address} is not a council's adapter on which this node would open a case.`, {
      next: "Give the adapter that council_form made, in this world.",
    });
  }

  const needed = adapter.secondsNeeded + SPARE_SECONDS;
  if (windowSeconds >= needed) return;
  throw new FogaError(`A case may take ${needed} s with its opening, and judgmentWindowSeconds is ${windowSeconds}.`, {
    next: "Give it that at least, and more for any outage of this node.",
  });
}
