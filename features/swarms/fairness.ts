import type { Address } from "viem";
import { FogaError } from "../../core/errors.ts";
import type { Cell } from "../../node/cell.ts";
import { seatsOf } from "./queries.ts";
import type { Share } from "./shares.ts";
import type { IndexedSwarm } from "./tables.ts";

/**
 * Refuses a vote that could take a share from someone who has no say in it, or give one to a stranger. The voters are
 * those who were seated when it opened, and its result can be enacted for 30 days, after others have joined.
 */
export async function requireFairVote(
  { store }: Cell,
  { swarmId }: IndexedSwarm,
  voters: readonly Address[],
  shares: readonly Share[],
): Promise<void> {
  const seats = await seatsOf(store, swarmId).where("status", "!=", "APPLIED").execute();
  const unheard = seats.flatMap(({ account, status }) =>
    status === "EXITED" || voters.includes(account) ? [] : account,
  );
  if (unheard.length > 0) {
    throw new FogaError(`${unheard.join(", ")} would have no say in this.`, {
      next: "Propose it once all have joined.",
    });
  }

  const stranger = shares.find(({ account }) => !seats.some((seat) => seat.account === account));
  if (stranger) throw new FogaError(`${stranger.account} is no member of the swarm, so it can have no share.`);
}
