import { enumeration } from "../../formats/enumeration.ts";

/** The first three are spelled as scheme descriptors spell them. */
export const SchemeMode = enumeration("attested", "proved");
export const BindingKind = enumeration("identity", "controller", "instance");
export const ResultKind = enumeration("ordered-level", "categorical", "opaque");

export const AssertionStatus = enumeration("Active", "Revoked", "Superseded");
export const BindingStatus = enumeration("NotApplicable", "Satisfied", "Violated", "Unevaluable");
