import { parseEther } from "viem";

const HOUR = 3600n;
const DAY = 24n * HOUR;

/** The story's windows, in seconds, and its capital, in wei. */
export type Terms = typeof LOCAL_TERMS;

export const LOCAL_TERMS = {
  councilRound: DAY,
  workersDecision: DAY,
  appeal: HOUR,
  executionMargin: HOUR,
  judgment: 7n * DAY,
  undecidedJudgment: 3n * DAY,
  disputeFiling: 7n * DAY,
  disputeEvidence: DAY,
  disputeDecision: 3n * DAY,
  disputeReview: DAY,
  enactmentMargin: DAY,
  disputeHardCap: 7n * DAY,
  escrowHolding: 10n * DAY,
  capital: parseEther("0.05"),
  successorCapital: parseEther("0.01"),
};

/** On a public chain the run waits its windows out, and its ether is hard to come by. */
export const PUBLIC_TERMS: Terms = {
  councilRound: 180n,
  workersDecision: 180n,
  appeal: 60n,
  executionMargin: 60n,
  judgment: 900n,
  undecidedJudgment: 600n,
  disputeFiling: 1800n,
  disputeEvidence: 180n,
  disputeDecision: 600n,
  disputeReview: 120n,
  enactmentMargin: 120n,
  disputeHardCap: 1320n,
  escrowHolding: 1800n,
  capital: parseEther("0.005"),
  successorCapital: parseEther("0.001"),
};
