import { enumeration } from "../../formats/enumeration.ts";

export const QuestionType = enumeration("FORMAL", "EVIDENCED", "JUDGED");
export const Value = enumeration("UNDETERMINED", "TRUE", "FALSE");
export const AcceptanceMode = enumeration("PRE_COMMIT", "POST_DISPUTE");
export const EffectClass = enumeration("Advisory", "Binding");
export const EffectCategory = enumeration("SUBSTANTIVE", "PROCEDURAL_ECONOMIC");
export const OnUndetermined = enumeration("NOT_SUSTAINED", "NO_DECISION");
export const StandingMode = enumeration("PARTIES", "BENEFICIARIES", "OPEN");
export const SilenceRule = enumeration("NONE", "SUSTAIN", "NOT_SUSTAIN");
export const ReviewMode = enumeration("PRESERVE_UNLESS_OVERTURNED", "REQUIRE_FRESH_DECISION");
export const ProcedureState = enumeration(
  "None",
  "Filed",
  "Admitted",
  "Provisional",
  "Final",
  "NotAdmitted",
  "Withdrawn",
  "Expired",
);
export const SubstantiveResult = enumeration("None", "Sustained", "NotSustained", "NoDecision");
export const EnactmentStatus = enumeration("NotRequested", "Pending", "Enacted", "Failed", "Unknown");
export const SettlementState = enumeration("Held", "Released", "Refunded");
export const Reason = enumeration(
  "NONE",
  "MISSING_ELEMENT",
  "NO_BINDING_AUTHORITY",
  "CLOCK_INCOMPATIBLE",
  "DUPLICATE",
  "PREMISE_NOT_ESTABLISHED",
  "METHOD_UNDETERMINED",
  "BURDEN_NOT_MET",
  "TIMEOUT",
  "REVIEW_LAPSED",
  "ACCEPTANCE_LAPSED",
  "SILENCE",
  "PROCEDURE_FAILURE",
);

/** What a finding rests on, as bits. */
export const Support = { signed: 1, computed: 2, evidenced: 4, judged: 8 } as const;

/** The grounds of a review, as bits. */
export const ReviewType = { fact: 1, evidence: 2, ruleApplication: 4, conflict: 8, procedure: 16 } as const;

/** The kinds that the standard names. A source may define more. */
export const ObligationKind = { result: 1, process: 2, limit: 3, statisticalQuality: 4 } as const;
