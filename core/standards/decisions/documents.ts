import type { Hex } from "viem";
import { FogaError } from "../../errors.ts";
import type { DecisionsContracts } from "./contracts.ts";
import {
  Acceptance,
  AppealMode,
  AppealStanding,
  BodyKind,
  Combinator,
  EffectClass,
  EnactmentStatus,
  OutcomeType,
  ProcedureState,
  Reason,
  VetoSilence,
} from "./enums.ts";
import type { PolicySpec } from "./policy.ts";

/** The standard's JSON view of a policy: enums by name, and seconds as decimal strings. */
export function policyDocument(spec: PolicySpec) {
  return {
    ...spec,
    bodies: spec.bodies.map((body) => ({
      ...body,
      kind: BodyKind.nameOf(body.kind),
      acceptance: Acceptance.nameOf(body.acceptance),
      window: String(body.window),
    })),
    nodes: spec.nodes.map((node) => ({
      ...node,
      op: Combinator.nameOf(node.op),
      silence: VetoSilence.nameOf(node.silence),
    })),
    appealWindow: String(spec.appealWindow),
    appealStanding: AppealStanding.nameOf(spec.appealStanding),
    appealMode: AppealMode.nameOf(spec.appealMode),
    maxTotalDuration: String(spec.maxTotalDuration),
    ackWindow: String(spec.ackWindow),
  };
}

/** The standard's portable copy of a result, read at one block. It proves nothing without the registry. */
export async function resultReceipt(decisions: DecisionsContracts, issueId: Hex) {
  const block = await decisions.registry.reader.block();
  const registry = decisions.registry.at(block.number);
  const [result, { subject, question }] = await Promise.all([
    registry.read("getResult", [issueId]),
    registry.read("getIssue", [issueId]),
  ]);
  if (result.state === ProcedureState.None) throw new FogaError(`${registry.address} has no issue ${issueId}.`);

  const { consumer } = result;
  const enactments = [];
  for (const effectId of new Set([result.effectYes, result.effectNo])) {
    const { status, at, ...report } = await registry.read("getEnactment", [issueId, consumer, effectId]);
    if (status === EnactmentStatus.NotEnacted) continue;
    enactments.push({ consumer, effectId, status: EnactmentStatus.nameOf(status), ...report, at: String(at) });
  }

  return {
    chainId: registry.reader.chainId,
    registry: registry.address,
    policyRegistry: decisions.policies.address,
    issueId,
    ...result,
    state: ProcedureState.nameOf(result.state),
    outcomeType: OutcomeType.nameOf(result.outcomeType),
    reason: Reason.nameOf(result.reason),
    effectClass: EffectClass.nameOf(result.effectClass),
    decidedAt: String(result.decidedAt),
    finalAt: String(result.finalAt),
    subject: { ...subject, chainId: Number(subject.chainId), id: String(subject.id) },
    question,
    enactments,
    chainFinality: { blockNumber: Number(block.number), blockHash: block.hash },
  };
}
