import type { Hex } from "viem";
import type { DisputesContracts } from "./contracts.ts";
import { EffectClass, ProcedureState, Reason, SubstantiveResult, Support, Value } from "./enums.ts";

type Registry = Pick<DisputesContracts, "registry">;

const supportOf = (kinds: number) => Object.entries(Support).flatMap(([name, bit]) => (kinds & bit ? [name] : []));

/** A case and its deadlines, with its enums by name. An unknown one has the state "None". */
export async function readCase({ registry }: Registry, caseId: Hex) {
  const [header, clock] = await Promise.all([registry.read("getCase", [caseId]), registry.read("getClock", [caseId])]);
  return {
    ...header,
    ...clock,
    state: ProcedureState.nameOf(header.state),
    effectClass: EffectClass.nameOf(header.effectClass),
    supportsWhen: Value.nameOf(header.supportsWhen),
  };
}

/** Null while the question is open, which the raw getter shows with the value UNDETERMINED. */
export async function readFinding({ registry }: Registry, caseId: Hex, subQuestion: number) {
  const { resolved, supportKinds, ...finding } = await registry.read("getFinding", [caseId, subQuestion]);
  if (!resolved) return null;
  return {
    ...finding,
    value: Value.nameOf(finding.value),
    reason: Reason.nameOf(finding.reason),
    support: supportOf(supportKinds),
  };
}

/** Null until the case is Final or Expired. NoDecision finds no fault, and NotSustained proves no opposite. */
export async function readRuling({ registry }: Registry, caseId: Hex) {
  const { supportKinds, ...ruling } = await registry.read("getRuling", [caseId]);
  if (ruling.result === SubstantiveResult.None) return null;
  return {
    ...ruling,
    state: ProcedureState.nameOf(ruling.state),
    result: SubstantiveResult.nameOf(ruling.result),
    effectClass: EffectClass.nameOf(ruling.effectClass),
    reason: Reason.nameOf(ruling.reason),
    closure: Reason.nameOf(ruling.closure),
    support: supportOf(supportKinds),
  };
}
