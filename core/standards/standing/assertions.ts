import { type Address, type Hex, zeroHash } from "viem";
import type { StandingContracts } from "./contracts.ts";
import { AssertionStatus, BindingStatus } from "./enums.ts";
import { type Subject, subjectKeyOf } from "./subjects.ts";

type Assertion = Awaited<ReturnType<typeof readAssertion>>;

/** An assertion, and whether it `counts` at the reader's block: it is active, unexpired and still bound. */
export async function readAssertion({ registry }: StandingContracts, assertionId: Hex) {
  const [record, bindingStatus, { timestamp }] = await Promise.all([
    registry.read("getAssertion", [assertionId]),
    registry.read("bindingStatus", [assertionId]),
    registry.reader.block(),
  ]);
  const status = AssertionStatus.nameOf(record.status);
  const binding = BindingStatus.nameOf(bindingStatus);
  const isBound = binding === "NotApplicable" || binding === "Satisfied";
  const counts = status === "Active" && isBound && !hasExpired(record.expiresAt, timestamp);
  return { ...record, assertionId, status, binding, counts };
}

/** Each issuer's latest word on a subject, where it counts. Unlike `resolve`, it serves every kind of scheme. */
export async function readStanding(
  standing: StandingContracts,
  subject: Subject,
  schemeId: Hex,
  issuers: readonly Address[],
): Promise<Assertion[]> {
  const subjectKey = subjectKeyOf(subject);
  const ids = await Promise.all(
    issuers.map((issuer) => standing.registry.read("latestAssertion", [subjectKey, schemeId, issuer])),
  );
  const latest = await Promise.all(ids.filter((id) => id !== zeroHash).map((id) => readAssertion(standing, id)));
  return latest.filter(({ counts }) => counts);
}

export const hasExpired = (expiresAt: bigint, now: bigint) => expiresAt !== 0n && expiresAt <= now;
