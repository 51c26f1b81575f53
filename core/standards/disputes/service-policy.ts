import { type Address, type Hex, pad, zeroHash } from "viem";
import { keccakJcs, keccakText } from "../../formats/json.ts";
import type { Lineage } from "../decisions/policy.ts";
import {
  AcceptanceMode,
  EffectCategory,
  ObligationKind,
  OnUndetermined,
  QuestionType,
  ReviewMode,
  ReviewType,
  SilenceRule,
  StandingMode,
} from "./enums.ts";
import { EFFECT_REFUND, Label, RESULT_PROFILE_V1 } from "./identifiers.ts";
import { type PolicySpec, policyIdOf, type Track } from "./policy.ts";

type ServicePolicyTerms = {
  /** Who may register the policy's next version. */
  authority: Address;
  /** The ERC-8436 policy of the panel that judges. Its longest procedure must fit in the decision window. */
  councilPolicyId: Hex;
  /** In seconds. The total must cover two decisions and the review between them. */
  windows: Pick<
    Track,
    "filingWindow" | "evidenceWindow" | "decisionWindow" | "reviewWindow" | "maxTotalDuration" | "enactmentMargin"
  >;
  /** By default, the first version of the family `foga.service`. */
  lineage?: Lineage;
};

export type ServicePolicy = ReturnType<typeof servicePolicyOf>;

export const SERVICE_FAMILY = "foga.service";

const NAME = "FOGA-Service-v1";
const OBJECT_KIND = "service-call";

/**
 * How disputes over an escrow's calls are heard, and the escrow's commitment to that. A verifier compares declared
 * versions, a council judges the rest, only a call's parties are heard, and the one remedy is a refund.
 */
export function servicePolicyOf(
  { escrow, versionVerifier, bridge }: Record<"escrow" | "versionVerifier" | "bridge", { address: Address }>,
  { authority, councilPolicyId, windows, lineage }: ServicePolicyTerms,
) {
  const place = lineage ?? { family: keccakText(SERVICE_FAMILY), version: 1, previous: zeroHash };
  const methods = [
    {
      qType: "FORMAL",
      method: versionVerifier.address,
      params: pad(escrow.address),
      onUndetermined: "NOT_SUSTAINED",
      paramsMeaning: "the escrow whose record of versions is read",
      trustAssumptions: "The provider's declaration is its own word.",
    },
    {
      qType: "JUDGED",
      method: bridge.address,
      params: councilPolicyId,
      onUndetermined: "NO_DECISION",
      paramsMeaning: "the council's ERC-8436 policy",
      trustAssumptions: "The judges are honest, and none is a party.",
    },
  ] as const;
  const track: Track = {
    ...windows,
    acceptanceWindow: 0n,
    maxReviews: 1,
    reviewTypes: ReviewType.fact | ReviewType.evidence | ReviewType.ruleApplication,
    reviewMode: ReviewMode.PRESERVE_UNLESS_OVERTURNED,
    optimistic: false,
    answerWindow: 0n,
    silenceRule: SilenceRule.NONE,
  };

  const economicDeclaration = {
    arrangements: [],
    assumptions: ["There are no bonds, fees or rewards. Each side pays its own gas."],
  };
  const descriptor = {
    kind: "adrf-policy",
    adrf: "0.1",
    name: NAME,
    description:
      "A client contests the delivery of a paid call. If the claim is sustained, the held charge is refunded.",
    ...place,
    updateAuthority: authority.toLowerCase(),
    objectKind: OBJECT_KIND,
    obligationKinds: ["result"],
    methods: methods.map((entry) => ({
      ...entry,
      obligationKind: "result",
      method: entry.method.toLowerCase(),
      params: entry.params.toLowerCase(),
    })),
    effects: [{ id: Label.refund, category: "SUBSTANTIVE" }],
    track: {
      ...Object.fromEntries(Object.entries(windows).map(([name, seconds]) => [name, Number(seconds)])),
      maxReviews: track.maxReviews,
      reviewTypes: ["fact", "evidence", "ruleApplication"],
      reviewMode: ReviewMode.nameOf(track.reviewMode),
    },
    standing: "PARTIES",
    resultProfile: Label.resultProfile,
    economicDeclaration,
  };

  const spec: PolicySpec = {
    ...place,
    updateAuthority: authority,
    objectKind: keccakText(OBJECT_KIND),
    methods: methods.map(({ qType, method, params, onUndetermined }) => ({
      obligationKind: ObligationKind.result,
      qType: QuestionType[qType],
      method,
      params,
      onUndetermined: OnUndetermined[onUndetermined],
    })),
    effects: [{ id: EFFECT_REFUND, category: EffectCategory.SUBSTANTIVE }],
    track,
    standing: StandingMode.PARTIES,
    resultProfile: RESULT_PROFILE_V1,
    economicDeclaration: keccakJcs(economicDeclaration),
    descriptorHash: keccakJcs(descriptor),
  };
  const id = policyIdOf(spec);
  return { spec, id, descriptor, ...commitmentTo(id, escrow.address) };
}

/** An escrow's promise, made before any dispute and for all its calls, to refund when the policy says so. */
function commitmentTo(policyId: Hex, escrow: Address) {
  const bindingTerms = {
    kind: "adrf-binding",
    adrf: "0.1",
    source: escrow.toLowerCase(),
    policyId,
    scope: "all calls",
    mode: "PRE_COMMIT",
    authorizedEffects: [Label.refund],
    executors: [],
    beneficiaries: [],
    openChallenge: false,
    downgradeOnClock: false,
    validUntil: 0,
    noDecisionDisposition: Label.statusQuo,
  } as const;
  const { executors, beneficiaries, openChallenge, downgradeOnClock } = bindingTerms;
  const binding = {
    policyId,
    scopeKey: zeroHash,
    mode: AcceptanceMode.PRE_COMMIT,
    authorizedEffects: [EFFECT_REFUND],
    executors,
    beneficiaries,
    openChallenge,
    downgradeOnClock,
    validUntil: 0n,
    termsHash: keccakJcs(bindingTerms),
  };
  return { binding, bindingTerms };
}
