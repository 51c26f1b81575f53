import { type Hex, zeroHash } from "viem";
import type { CellAccount } from "../cell/contracts.ts";
import type { Actor } from "../chain/actor.ts";
import { FogaError } from "../errors.ts";
import { inlineUri } from "../formats/data-uri.ts";
import { keccakJcs, keccakText } from "../formats/json.ts";
import type { SafetyContracts } from "../standards/safety/contracts.ts";
import { profileIdOf } from "../standards/safety/identifiers.ts";
import type { SpecificationDocument } from "../standards/safety/schema.ts";
import {
  type BindingInput,
  maskOf,
  Restriction,
  type RestrictionName,
  type SpecificationPin,
} from "../standards/safety/types.ts";
import type { Flow } from "./flow.ts";

/** Publishes version 1 of a specification, inline. One publisher can register a name once. */
export function* registerSpecification(
  by: Actor,
  { specifications }: SafetyContracts,
  document: SpecificationDocument,
): Flow<SpecificationPin> {
  if (document.version !== 1) {
    throw new FogaError(`A new specification begins at version 1, but this document says ${document.version}.`);
  }
  const contentHash = keccakJcs(document);
  const register = specifications.call("registerSpecification", [
    keccakText(document.name),
    contentHash,
    inlineUri(document),
    document.profiles.required.map(profileIdOf),
  ]);

  const { specId, version } = specifications.event("SpecificationVersionPublished", yield { by, calls: { register } });
  return { registry: specifications.address, specId, version, contentHash };
}

/** Has a cell adopt a binding and present it for a clause, and gives its id. `owner` is the owner's own key. */
export function* adoptBinding(owner: Actor, account: CellAccount, binding: BindingInput, clauseIndex = 0n): Flow<Hex> {
  const landed = yield { by: owner, calls: { adopt: account.call("adopt", [clauseIndex, binding]) } };
  return account.event("BindingPresented", landed).bindingId;
}

type Suspension = {
  bindingId: Hex;
  restrictions: readonly RestrictionName[];
  /** The hash of an `intervention-response` document. */
  responseRef?: Hex;
  reasonRef?: Hex;
};

/** Suspends a binding. A guardian's suspension also stops every other binding that the cell might present. */
export function* suspendBinding(by: Actor, { bindings }: SafetyContracts, suspension: Suspension): Flow<void> {
  const { bindingId, restrictions, responseRef = zeroHash, reasonRef = zeroHash } = suspension;
  const suspend = bindings.call("suspend", [bindingId, maskOf(Restriction, restrictions), responseRef, reasonRef]);
  yield { by, calls: { suspend } };
}

/** Resumes the binding that was suspended, which also lifts the stop if it is the caller's. */
export function* resumeBinding(
  by: Actor,
  { bindings }: SafetyContracts,
  { bindingId, reasonRef = zeroHash }: Pick<Suspension, "bindingId" | "reasonRef">,
): Flow<void> {
  yield { by, calls: { resume: bindings.call("resume", [bindingId, reasonRef]) } };
}
