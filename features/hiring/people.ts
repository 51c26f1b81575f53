import type { Address } from "viem";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { tenderAdapterAt } from "../../core/standards/decisions/contracts.ts";
import type { Cell } from "../../node/cell.ts";
import type { Judging } from "../tenders/judging.ts";

export const byPerson: Judging = {
  profile: "x-foga-person-v1",
  judge: async () => ({ verdict: "undecided", reason: "It has arrived whole, and is for a person to judge." }),
};

export const byCouncil: Judging = {
  profile: "x-foga-council-v1",
  judge: async () => ({ verdict: "undecided", reason: "It has arrived whole, and is for the council to judge." }),
};

/** A council that cannot rule on this tender, or not in time, would let every submission be paid. */
export async function requireCouncil({ world }: Cell, address: Address, windowSeconds: bigint): Promise<void> {
  const adapter = tenderAdapterAt(world.reader, address);
  const { registry, policies } = world.decisions;
  const found = await unlessReverted(
    Promise.all([adapter.read("task"), adapter.read("registry"), adapter.read("policyId"), adapter.read("margin")]),
  );
  if (found?.[0] !== world.tenders.token.address || found[1] !== registry.address) {
    throw new FogaError(`${address} is not a council's adapter for this world's tenders.`);
  }

  const [, , policyId, margin] = found;
  const needed = (await policies.read("timingOf", [policyId])).maxTotalDuration + margin;
  if (windowSeconds > needed) return;
  throw new FogaError(`The council may need ${needed} s for a case, and judgmentWindowSeconds is ${windowSeconds}.`, {
    next: "Give it that, and the time in which someone will open the case.",
  });
}
