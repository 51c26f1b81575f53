import type { Address, ContractFunctionArgs, Hex } from "viem";
import { enumeration, type NameIn } from "../../formats/enumeration.ts";
import type { ASFBindingRegistryAbi } from "../../generated/abis/ASFBindingRegistry.ts";

export type BindingInput = ContractFunctionArgs<typeof ASFBindingRegistryAbi, "nonpayable", "adopt">[0];
export type Requirement = ContractFunctionArgs<typeof ASFBindingRegistryAbi, "pure", "requirementId">[0];

/** One version of one specification, as a binding pins it. */
export type SpecificationPin = { registry: Address; specId: Hex; version: number; contentHash: Hex };

export const BindingState = enumeration("None", "Active", "Suspended", "Terminated");
export const Combinator = enumeration("All", "Any", "KOf");

export const Verdict = enumeration("Unknown", "Satisfied", "NotSatisfied");

export const Reason = enumeration(
  "None",
  "NoBinding",
  "Terminated",
  "Suspended",
  "NotYetValid",
  "Expired",
  "SpecMismatch",
  "VersionMismatch",
  "AdopterMismatch",
  "SubjectMismatch",
  "ScopeMismatch",
  "EnforcementMismatch",
  "ParentNotSatisfied",
  "SpecRegistryUnavailable",
  "IntervenerMismatch",
  "StoppedByIntervener",
);
export type ReasonName = NameIn<typeof Reason>;

// Bit masks, keyed as documents spell them.
export const Right = { suspend: 1, resume: 2, terminate: 4 } as const;
export const Enforcement = { self: 1, account: 2, runtime: 4, custodian: 8, contract: 16, collective: 32 } as const;
export const Restriction = {
  "no-new-risk": 1,
  shrink: 2,
  "essential-only": 4,
  "derisk-only": 8,
  "full-stop": 16,
} as const;
export type RestrictionName = keyof typeof Restriction;

export const maskOf = <Name extends string>(bits: Record<Name, number>, names: readonly NoInfer<Name>[]) =>
  names.reduce((mask, name) => mask | bits[name], 0);

export const namesOf = <Name extends string>(bits: Record<Name, number>) => Object.keys(bits) as Name[];

export const namesIn = <Name extends string>(bits: Record<Name, number>, mask: number) =>
  namesOf(bits).filter((name) => (mask & bits[name]) !== 0);
