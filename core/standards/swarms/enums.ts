import { enumeration } from "../../formats/enumeration.ts";

export const DECISION_POINTS = [
  "ACTIVATE",
  "ABORT",
  "SUSPEND",
  "RESUME",
  "ADVANCE",
  "CONCLUDE",
  "DISSOLVE",
  "SUCCEED",
  "ADMIT",
  "REMOVE",
  "REINSTATE",
  "AMEND",
  "ATTACH",
  "DETACH",
  "SET_ACCOUNT",
  "REPRESENT",
] as const;

export const DecisionPoint = enumeration(...DECISION_POINTS);
export const AuthorityKind = enumeration("NONE", "ADDRESS", "ROLE", "ANY_MEMBER", "INITIATOR");
export const Boundary = enumeration("OPEN", "GATED", "CLOSED");
export const Admission = enumeration("RECRUIT", "INHERIT", "SELECT");
export const Activation = enumeration("ROSTER_MET", "AUTHORITY", "BOTH");
export const Contributions = enumeration("DISABLED", "MEMBERS", "OPEN");
export const ObjectiveKind = enumeration("TERMINAL", "MILESTONED", "EXPLORATORY", "STANDING");
export const MilestoneStatus = enumeration("PENDING", "ACCEPTED", "REJECTED");

export const SwarmState = enumeration("NONE", "FORMING", "ACTIVE", "SUSPENDED", "CONCLUDING", "DISSOLVED");
export const SwarmOutcome = enumeration("NONE", "ACHIEVED", "PARTIAL", "FAILED", "ABANDONED", "SUPERSEDED");
export const SwarmReason = enumeration(
  "NONE",
  "AUTHORITY",
  "ACCEPTANCE",
  "RECRUITMENT_EXPIRED",
  "TIMEOUT",
  "INACTIVITY",
  "ROSTER_LOST",
  "SUCCESSION",
);

export const MemberStatus = enumeration("NONE", "CANDIDATE", "ACTIVE", "SUSPENDED", "EXITED");
export const SuspensionCause = enumeration("NONE", "AUTHORITY", "INELIGIBLE");
export const ExitReason = enumeration(
  "NONE",
  "LEFT",
  "REMOVED",
  "INELIGIBLE",
  "NOT_CARRIED",
  "REPLACED",
  "SWARM_DISSOLVED",
);
