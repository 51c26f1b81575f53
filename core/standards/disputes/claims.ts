import { type ContractFunctionArgs, type Hex, keccak256, zeroHash } from "viem";
import { keccakJcs, keccakText } from "../../formats/json.ts";
import { accountRef } from "../../formats/references.ts";
import type { IADRFDisputeRegistryAbi } from "../../generated/abis/IADRFDisputeRegistry.ts";
import type { DisputesContracts } from "./contracts.ts";
import { ObligationKind, QuestionType, Value } from "./enums.ts";
import { callVersionHash, declaredVersionQuestion, EFFECT_REFUND, Label } from "./identifiers.ts";
import type { Recourse } from "./recourse.ts";
import { type ServiceTerms, termsDocument } from "./service-calls.ts";

export type ClaimInput = ContractFunctionArgs<typeof IADRFDisputeRegistryAbi, "nonpayable", "file">[1];

/** A claim ready to file. `inputs` holds, by question, what each FORMAL one is computed from. */
export type Claim = { bindingId: Hex; input: ClaimInput; inputs: readonly (Hex | undefined)[] };

/** What a client can hold against a delivery. The escrow knows each `promise` by its hash, so not a letter may change. */
const COMPLAINTS = {
  version: {
    headline: "The call was not served by the version that it committed to.",
    promise: "the version actually used for the call matches the committed version",
  },
  quality: {
    headline: "The deliverable is not what the terms ask for.",
    promise: "the deliverable conforms to the acceptance criteria",
  },
  performance: {
    headline: "The call was marked as delivered, but nothing was done.",
    promise: "the service was actually performed",
  },
};

type Complaint = keyof typeof COMPLAINTS;

/** The promise that a judged question asks about, if it is one that the escrow knows. */
export const promiseWith = (proposition: Hex) =>
  Object.values(COMPLAINTS).find(({ promise }) => keccakText(promise) === proposition)?.promise;

type Grievance = {
  recourse: Recourse;
  callId: bigint;
  terms: ServiceTerms;
  complaint: Complaint;
};

/**
 * A client's claim to a refund, with the case document that its hash commits to. The council is asked whether the
 * promise was kept, so a No sustains the claim. A complaint about the version first has the declarations compared.
 */
export function refundClaim(
  { escrow }: Pick<DisputesContracts, "escrow">,
  { recourse, callId, terms, complaint }: Grievance,
) {
  const { chainId } = escrow.reader;
  const { headline, promise } = COMPLAINTS[complaint];
  const normRef = termsDocument(chainId, terms).hash;
  const versionHash = callVersionHash(callId, normRef, terms.committedVersion);

  const declared = {
    ...declaredVersionQuestion(escrow.address, callId),
    statement: "the declared version differs from the committed version",
    qType: "FORMAL",
    method: "DeclaredVersionVerifier",
  } as const;
  const judged = {
    proposition: keccakText(promise),
    inputs: undefined,
    statement: promise,
    qType: "JUDGED",
    method: "ADRFACDFBridge",
  } as const;
  const questions = complaint === "version" ? [declared, judged] : [judged];
  const decisive = questions.length - 1;

  const evidence = { scope: "the escrow's record of the call, the terms, and what the provider delivered" };
  const document = {
    kind: "adrf-case",
    adrf: "0.1",
    object: { target: accountRef(chainId, escrow.address), id: callId.toString(), versionHash },
    event: Label.delivery,
    claim: { statement: headline, decisive, supportsWhen: "FALSE" },
    rules: { normRef, clause: terms.clause, obligationKind: "result", policy: recourse.policyId },
    aiRelation: `The respondent is an agent that offers the skill ${terms.service}.`,
    subjects: { claimant: accountRef(chainId, terms.client), respondent: accountRef(chainId, terms.provider) },
    authorization: { bindingId: recourse.bindingId, mode: "PRE_COMMIT" },
    evidence,
    context: { committed: terms.committedVersion.toLowerCase(), toEstablish: promise },
    effects: {
      requested: [Label.refund],
      onSustained: Label.refund,
      onNotSustained: null,
      fallbackRef: Label.statusQuo,
      atMost: terms.price.toString(),
    },
    subQuestions: questions.map(({ statement, qType, method }, index) => ({ index, statement, qType, method })),
  };

  const input: ClaimInput = {
    object: { chainId: BigInt(chainId), target: escrow.address, id: callId, versionHash },
    eventRef: keccakText(Label.delivery),
    proposition: keccakText(headline),
    normRef,
    clause: keccakText(terms.clause),
    obligationKind: ObligationKind.result,
    respondent: terms.provider,
    actorRef: zeroHash,
    requestedEffects: [EFFECT_REFUND],
    effectOnSustained: EFFECT_REFUND,
    effectOnNotSustained: zeroHash,
    fallbackRef: keccakText(Label.statusQuo),
    evidenceScopeHash: keccakJcs(evidence),
    documentHash: keccakJcs(document),
    decisive,
    supportsWhen: Value.FALSE,
    subQuestions: questions.map(({ proposition, qType, inputs }) => ({
      proposition,
      qType: QuestionType[qType],
      obligationKind: ObligationKind.result,
      inputsHash: inputs === undefined ? zeroHash : keccak256(inputs),
      dependsOn: [],
      requiredValues: [],
    })),
  };
  return { bindingId: recourse.bindingId, input, inputs: questions.map(({ inputs }) => inputs), document };
}
