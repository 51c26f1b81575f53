import type { Hex } from "viem";
import type { DecisionsContracts } from "./contracts.ts";
import { AcceptanceMode, EffectClass, NodeStatus, OutcomeType, ProcedureState, Reason } from "./enums.ts";

export type Outcome = "Yes" | "No" | "NoDecision";

/** Null until the issue is final. `outcomeYes` alone would read both of the other cases as a No. */
export function outcomeOf({ outcomeType, outcomeYes }: { outcomeType: number; outcomeYes: boolean }): Outcome | null {
  if (outcomeType === OutcomeType.None) return null;
  if (outcomeType === OutcomeType.NoDecision) return "NoDecision";
  return outcomeYes ? "Yes" : "No";
}

/**
 * An issue with its enums by name. An unknown one has the state "None".
 * `round` is the latest round, or null before admission; its status is what settling has recorded or would record now.
 */
export async function readIssue({ registry }: DecisionsContracts, issueId: Hex) {
  const { outcomeType, outcomeYes, ...issue } = await registry.read("getIssue", [issueId]);
  return {
    ...issue,
    mode: AcceptanceMode.nameOf(issue.mode),
    effectClass: EffectClass.nameOf(issue.effectClass),
    state: ProcedureState.nameOf(issue.state),
    outcome: outcomeOf({ outcomeType, outcomeYes }),
    reason: Reason.nameOf(issue.reason),
    round: issue.roundCount === 0 ? null : await readRound(registry, issueId, issue.roundCount),
  };
}

async function readRound(registry: DecisionsContracts["registry"], issueId: Hex, number: number) {
  const [{ startedAt, deadline, settled, appealOpenUntil }, [status, reason]] = await Promise.all([
    registry.read("getRound", [issueId, number]),
    registry.read("nodeStatus", [issueId, number, 0]),
  ]);
  return {
    number,
    status: NodeStatus.nameOf(status),
    reason: Reason.nameOf(reason),
    settled,
    startedAt,
    deadline,
    appealOpenUntil,
  };
}
