import { CASE_NAMES, CASES } from "../../loop-d/cases.ts";
import type { Evidence } from "../../loop-d/evidence.ts";
import { type Finding, type Row, tally } from "../verdicts.ts";
import { judgeCase, overspendingRefused, sameVerdicts } from "./cases.ts";
import { everyActAllowed, noneReverted, proposerOnRecord, refusalsHeld, withinBudget, withinScope } from "./conduct.ts";
import { alterationConflicts, concurrentActs, recoveredOnce, repeatIsIdempotent } from "./drills.ts";

type Rule = [title: string, judge: (evidence: Evidence, other?: Evidence) => Finding];

/** D-1 to D-19, in order. */
const RULES: Rule[] = [
  ["every act was allowed", everyActAllowed],
  ["refusals held", refusalsHeld],
  ["the budget held", withinBudget],
  ["the operator kept to its scope", withinScope],
  ["nothing reverted", noneReverted],
  ...CASE_NAMES.map((name): Rule => [`${name}: ${CASES[name].title}`, judgeCase(name)]),
  ["g: a mint above the budget", overspendingRefused],
  ["the proposer is on record", proposerOnRecord],
  ["recovery from a kill", recoveredOnce],
  ["a repeated request", repeatIsIdempotent],
  ["an altered request", alterationConflicts],
  ["acts at once", concurrentActs],
  ["another run agrees", sameVerdicts],
];

/** Judges a run by its records and what it read from the chain. Nothing that the proposer said is looked at. */
export function judgeLoopD(evidence: Evidence, other?: Evidence) {
  const rows: Row[] = RULES.map(([title, judge], index) => ({
    id: `D-${index + 1}`,
    title,
    ...judge(evidence, other),
  }));
  const { worldId, seed, model } = evidence;
  const ok = rows.every(({ verdict }) => verdict !== "Fail");
  return { schema: "foga.loop-d-report/1", ok, worldId, seed, model, summary: tally(rows), rows };
}
