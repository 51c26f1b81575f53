import type { Address, Hex } from "viem";
import { type Admission, admissionCall } from "../../core/flows/standing.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import { provingKeysFor } from "../../node/keys/proving.ts";
import type { CheckHeading } from "./checks.ts";
import type { Run } from "./scene.ts";

/** Under `--zk skip`, records a scene's checks as skipped and tells the scene to end. */
export function skipsProofs(run: Run, checks: Record<string, CheckHeading>): boolean {
  if (run.zk !== "skip") return false;
  for (const check of Object.values(checks)) run.skip(check, "proofs are off (--zk skip)");
  return true;
}

/** A's secret for one scheme. W, who signs for A, gets only its commitment. */
export const holderSecretOf = (run: Run, schemeId: Hex) => run.keys["operator.A"].secret(`kya holder ${schemeId}`);

/** The keys, built if they are missing, and the registry that proofs are made for. */
export async function provingFor(run: Run) {
  return {
    keys: await provingKeysFor(run.isDevelopment, run.progress),
    admissionDomain: await run.world.standing.registry.read("admissionDomain"),
  };
}

/** Tries a proof on the registry. Anyone may offer one, so W does, and no cell's guard stands in the way. */
export const offering = (run: Run, admission: Admission) => () =>
  run.keys.W.simulate({ attestWithProof: admissionCall(run.world.standing, admission) });

/** An admitted proof counts once, and for its own subject. */
export async function refuseReuse(
  run: Run,
  checks: Record<"replay" | "stolen", CheckHeading>,
  admission: Admission,
  thief: Address,
): Promise<void> {
  const raisedBy = run.world.standing.registry;
  const stolen = { ...admission, subject: accountSubject(run.world.chainId, thief) };
  await run.refusal({ ...checks.replay, attempt: offering(run, admission), raisedBy, error: "KYA_NullifierUsed" });
  await run.refusal({ ...checks.stolen, attempt: offering(run, stolen), raisedBy, error: "KYA_SubjectMismatch" });
}
