import { enumeration } from "../../formats/enumeration.ts";

export const BodyKind = enumeration("ROSTER_KOFN", "AUTHORIZED_SUBMITTER");
export const Acceptance = enumeration("ON_CHAIN_TALLY", "SIGNED_BALLOTS", "AUTHORIZED_SUBMITTER");
export const Combinator = enumeration("BODY", "ALL", "ANY", "KOFM", "VETO");
export const VetoSilence = enumeration("PASS_THROUGH", "REQUIRE_CLEARANCE");
export const AppealStanding = enumeration("ANYONE", "CONSUMER_OR_FILER");
export const AppealMode = enumeration("PRESERVE_UNLESS_OVERTURNED", "REQUIRE_FRESH_DECISION");
export const AcceptanceMode = enumeration("CONSUMER_FILED", "STANDING_ACCEPTANCE", "POST_ACK");
export const EffectClass = enumeration("Advisory", "Binding");
export const ProcedureState = enumeration("None", "Filed", "Deciding", "Provisional", "Final", "Withdrawn");
export const OutcomeType = enumeration("None", "Decided", "NoDecision");
export const NodeStatus = enumeration("Pending", "Yes", "No", "NoDecision");
export const EnactmentStatus = enumeration("NotEnacted", "Enacted", "Failed");
export const Reason = enumeration(
  "NONE",
  "QUORUM_NOT_MET",
  "SUBMITTER_SILENT",
  "VETOED",
  "NO_CLEARANCE",
  "NOT_REACHED",
  "TOTAL_TIMEOUT",
  "NO_ACCEPTANCE",
);

/** The bits of a policy's `appealable` mask. */
export const Appealable = { decisions: 1, noDecision: 2 } as const;
