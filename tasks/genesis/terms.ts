import { parseEther } from "viem";
import { DAY, HOUR } from "../../core/time.ts";
import type { Step } from "./steps.ts";

/** The story's windows, in seconds, and its capital, in wei. */
export type Terms = typeof LOCAL_TERMS;

const LOCAL_TERMS = {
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
  shortLiveness: 120n,
  capital: parseEther("0.05"),
  successorCapital: parseEther("0.01"),
};

/** On a public chain the run waits its windows out, and its ether is hard to come by. */
const PUBLIC_TERMS: Terms = {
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
  shortLiveness: 120n,
  capital: parseEther("0.005"),
  successorCapital: parseEther("0.001"),
};

export const termsOn = ({ isDevelopment }: { isDevelopment: boolean }) => (isDevelopment ? LOCAL_TERMS : PUBLIC_TERMS);

/** The windows that the story must let run out. */
export const waitsOf = (terms: Terms): { step: Step; seconds: bigint; reason: string }[] => [
  { step: "T5", seconds: terms.appeal, reason: "the time to appeal" },
  { step: "T5", seconds: terms.undecidedJudgment, reason: "a council's round and a judgment window" },
  { step: "T6", seconds: terms.appeal + terms.disputeReview, reason: "the times to appeal and to ask for a review" },
  { step: "T6", seconds: terms.escrowHolding, reason: "the escrow's holding period" },
  { step: "T7", seconds: terms.shortLiveness, reason: "A's liveness window" },
];

export const inWords = (seconds: bigint) => (seconds < 120n ? `${seconds} s` : `${(seconds + 30n) / 60n} min`);
