import { type Address, getAbiItem, type Hex, toFunctionSelector, zeroHash } from "viem";
import type { Actor } from "../chain/actor.ts";
import { type Calls, transfer } from "../chain/call.ts";
import { IKYASponsorshipAbi } from "../generated/abis/IKYASponsorship.ts";
import type { StandingContracts } from "../standards/standing/contracts.ts";
import { type SchemeDescriptor, schemeInputOf } from "../standards/standing/descriptors.ts";
import type { Proof } from "../standards/standing/layouts.ts";
import { accountSubject, type Subject } from "../standards/standing/subjects.ts";
import type { Flow } from "./flow.ts";

type Attestation = {
  subject: Subject;
  schemeId: Hex;
  level: number;
  /** Block time. There is no default: standing that never lapses has to be asked for, with 0. */
  expiresAt: bigint;
  /** From `sealClaims`, if the scheme has claims. */
  claimDigest?: Hex;
  evidence?: { uri: string; hash: Hex };
};

type Sponsorship = Omit<Attestation, "subject"> & { account: Address; wei: bigint; inOneCall: boolean };

export type Admission = Proof & { subject: Subject; schemeId: Hex };

/** Registers a scheme that `by` will control, and gives its id. A proved scheme needs its verifier. */
export function* registerScheme(
  by: Actor,
  { schemes }: StandingContracts,
  descriptor: SchemeDescriptor,
  verifier?: Address,
): Flow<Hex> {
  const register = schemes.call("registerScheme", [schemeInputOf(descriptor, verifier)]);
  return schemes.event("SchemeRegistered", yield { by, calls: { register } }).schemeId;
}

/** Records the issuer's word about a subject, in place of its last, and gives the assertion's id. */
export function* attest(by: Actor, { registry }: StandingContracts, attestation: Attestation): Flow<Hex> {
  const attest = registry.call("attest", argumentsOf(attestation));
  return registry.event("Asserted", yield { by, calls: { attest } }).assertionId;
}

/** Whether the registry has our `attestAndFund`. An interface of one function has that function's selector as its id. */
export const fundsWhenAttesting = ({ registry }: StandingContracts) =>
  registry.read("supportsInterface", [
    toFunctionSelector(getAbiItem({ abi: IKYASponsorshipAbi, name: "attestAndFund" })),
  ]);

/** Attests an account and sends it ether: in one call where `fundsWhenAttesting` allows `inOneCall`, or else in two. */
export function* sponsor(by: Actor, { registry }: StandingContracts, sponsorship: Sponsorship): Flow<Hex> {
  const { account, wei, inOneCall, ...said } = sponsorship;
  const args = argumentsOf({ ...said, subject: accountSubject(registry.reader.chainId, account) });
  const calls: Calls = inOneCall
    ? { sponsor: registry.call("attestAndFund", args, { value: wei }) }
    : { attest: registry.call("attest", args), fund: transfer(account, wei) };
  return registry.event("Asserted", yield { by, calls }).assertionId;
}

function argumentsOf({ subject, schemeId, level, expiresAt, claimDigest = zeroHash, evidence }: Attestation) {
  return [subject, schemeId, level, claimDigest, expiresAt, evidence?.uri ?? "", evidence?.hash ?? zeroHash] as const;
}

/** Withdraws an assertion, as its issuer or as its scheme's controller. */
export function* revoke(by: Actor, { registry }: StandingContracts, assertionId: Hex, reasonCode = 0): Flow<void> {
  yield { by, calls: { revoke: registry.call("revoke", [assertionId, reasonCode]) } };
}

/** No evidence URI goes with it: a proof does not cover one, so whoever relayed the proof could have chosen it. */
export const admissionCall = ({ registry }: StandingContracts, { subject, schemeId, publicInputs, proof }: Admission) =>
  registry.call("attestWithProof", [subject, schemeId, publicInputs, proof, ""]);

/** Has a proof recorded, and gives the assertion's id. Anyone may send it. */
export function* attestWithProof(by: Actor, standing: StandingContracts, admission: Admission): Flow<Hex> {
  const landed = yield { by, calls: { attestWithProof: admissionCall(standing, admission) } };
  return standing.registry.event("Asserted", landed).assertionId;
}
