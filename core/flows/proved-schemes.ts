import type { Address } from "viem";
import type { Actor } from "../chain/actor.ts";
import { deployment } from "../chain/call.ts";
import { credentialAdapterAt, predicateAdapterAt, type StandingContracts } from "../standards/standing/contracts.ts";
import {
  type AdapterTerms,
  type CredentialScheme,
  credentialDescriptor,
  type PredicateScheme,
  predicateDescriptor,
} from "../standards/standing/descriptors.ts";
import { deploy } from "./deploy.ts";
import type { Flow } from "./flow.ts";
import { registerScheme } from "./standing.ts";

/**
 * Deploys a credential adapter and registers a scheme on it. It takes a bare key, since a cell deploys nothing.
 * `groth16` is a verifier that already holds the scheme's key; without it, one is deployed.
 */
export function* openCredentialScheme(
  by: Actor,
  standing: StandingContracts,
  scheme: CredentialScheme,
  groth16?: Address,
) {
  const descriptor = credentialDescriptor(scheme);
  const adapter = yield* deployAdapter(by, "Groth16KYAVerifierAdapter", scheme.terms, [], groth16);
  const schemeId = yield* registerScheme(by, standing, descriptor, adapter);
  return { schemeId, adapter: credentialAdapterAt(standing.registry.reader, adapter) };
}

/** The same for the predicate circuit. */
export function* openPredicateScheme(
  by: Actor,
  standing: StandingContracts,
  scheme: PredicateScheme,
  groth16?: Address,
) {
  const descriptor = predicateDescriptor(scheme);
  const bounds = [scheme.terms.validity, scheme.terms.minimumCount, scheme.terms.lookback];
  const adapter = yield* deployAdapter(by, "Groth16PredicateKYAVerifierAdapter", scheme.terms, bounds, groth16);
  const schemeId = yield* registerScheme(by, standing, descriptor, adapter);
  return { schemeId, adapter: predicateAdapterAt(standing.registry.reader, adapter) };
}

function* deployAdapter(
  by: Actor,
  contractName: string,
  terms: AdapterTerms,
  bounds: unknown[],
  groth16?: Address,
): Flow<Address> {
  const { verificationKey, keySetRoot, epochLength, epochGrace } = terms;
  const verifier =
    groth16 ??
    (yield* deploy(by, "verifier", deployment("Groth16Verifier", [verificationKey]), ["adapter", "register"]));
  const adapter = deployment(contractName, [verifier, keySetRoot, epochLength, epochGrace, ...bounds]);
  return yield* deploy(by, "adapter", adapter, ["register"]);
}
