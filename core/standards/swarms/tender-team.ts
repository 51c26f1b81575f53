import type { Address } from "viem";
import { DAY } from "../../time.ts";
import type { TendersContracts } from "../tenders/contracts.ts";
import type { SwarmsContracts } from "./contracts.ts";
import type { SwarmDesign } from "./draft.ts";
import { COORDINATOR, taskOriginRef, WORKER } from "./identifiers.ts";

const PHASE = "execution";

type TenderTeam = {
  tokenId: bigint;
  /** The charter's prose. */
  charter: string;
  workers: { min: number; max: number };
  /** The module that every seat must pass. */
  eligibility: Address;
  /** The decision adapter that holds AMEND, and how it decides. */
  amender: { adapter: Address; rule: string };
};

/**
 * A swarm that does one tender: a coordinator and workers. The tender's record concludes it. Its initiator represents
 * it, because a seat that falls vacant is anyone's to take, and the account must not go with the seat.
 *
 * @example
 * const draft = draftSwarm({ ...tenderTeam(world, team), maxDuration: 7n * 86_400n });
 */
export function tenderTeam(
  { chainId, tenders, swarms }: { chainId: number; tenders: TendersContracts; swarms: SwarmsContracts },
  { tokenId, charter, workers, eligibility, amender }: TenderTeam,
): SwarmDesign {
  const target = tenders.token.address;
  const seat = { selfJoin: true, eligibility };
  return {
    charter,
    origin: { kind: "sai.origin.task", ref: taskOriginRef(chainId, target, tokenId) },
    objective: {
      kind: "TERMINAL",
      goal: `Fulfil tender ${tokenId}.`,
      successCriteria: ["The tender accepts the swarm's work."],
      acceptance: {
        kind: "obligation",
        authority: swarms.tenderAdapter.address,
        obligation: { chainId, target, id: tokenId.toString() },
      },
    },
    commitment: { allocation: [{ phase: PHASE, rule: "equal" }] },
    roles: [
      { name: COORDINATOR, description: "Divides the work.", min: 1, max: 1, ...seat },
      { name: WORKER, description: "Does a share of the work.", ...workers, ...seat },
    ],
    phases: [
      {
        name: PHASE,
        description: "Divide, do and submit the work.",
        payoff: "sai.payoff.shared",
        topology: "sai.topology.partitioned",
        coordination: "sai.coordination.collective",
        boundary: "OPEN",
        admission: "RECRUIT",
      },
    ],
    authorities: {
      AMEND: amender,
      ACTIVATE: "NONE",
      ADVANCE: "NONE",
      SUCCEED: "NONE",
    },
    activation: "ROSTER_MET",
    contributions: "MEMBERS",
    minMembers: workers.min + 1,
    maxMembers: workers.max === 0 ? 0 : workers.max + 1,
    recruitmentWindow: 7n * DAY,
    maxDuration: 30n * DAY,
    inactivityTimeout: 0n,
    ineligibleGrace: DAY,
    settlementWindow: 7n * DAY,
    amendmentExitWindow: DAY,
  };
}
