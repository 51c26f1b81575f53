import { randomBytes } from "node:crypto";
import { type Address, bytesToHex, type Hex, keccak256, zeroHash } from "viem";
import { Contract } from "../../chain/contract.ts";
import { unlessReverted } from "../../chain/revert.ts";
import { FogaError } from "../../errors.ts";
import { IKYAVerifierAbi } from "../../generated/abis/IKYAVerifier.ts";
import { hasExpired, readAssertion } from "./assertions.ts";
import type { StandingContracts } from "./contracts.ts";
import { controls, isSignedBy } from "./control.ts";
import { BindingKind, ResultKind, SchemeMode } from "./enums.ts";
import {
  type Challenge,
  challengeHashOf,
  type Presentation,
  presentationHashOf,
  type SignedPresentation,
} from "./handshake.ts";
import { ephemeralDomainOf } from "./identifiers.ts";
import { type Finding, isMet, type Requirement, type Rule, rulesIn } from "./policies.ts";
import { readPolicy } from "./read-policy.ts";
import { accountSubject, type Subject, subjectKeyOf } from "./subjects.ts";

const CHALLENGE_SECONDS = 300n;
const MAX_OPEN_CHALLENGES = 10_000;
const MAX_ASSERTIONS = 64;

/** An answer to a challenge does not show the standing that was asked for. */
export class PresentationRefused extends FogaError {}

/** A registered policy, or a requirement of the relying party's own. Either way it names the issuers that count. */
type Demand = { policyId: Hex } | { require: Requirement };

type Open = { challenge: Challenge; prover: Subject; require: Requirement };

/**
 * The asking side of the ERC-8419 handshake. Each challenge can be answered once, so nothing can be replayed: an
 * unrecorded proof is made for its challenge alone. Open challenges are kept in memory.
 *
 * @example
 * const door = createRelyingParty(world.standing, address);
 * const challenge = await door.challenge(prover, { policyId });
 * const findings = await door.accept(await present(account, door.domain, challenge, { assertionIds }));
 */
export function createRelyingParty(standing: StandingContracts, self: Address) {
  const { reader, address: verifyingContract } = standing.registry;
  const domain = { chainId: reader.chainId, verifyingContract };
  const open = new Map<Hex, Open>();

  async function challenge(prover: Subject, demand: Demand): Promise<Challenge> {
    const { require } = "policyId" in demand ? await readPolicy(standing, demand.policyId) : demand;
    await Promise.all(rulesIn(require).map((rule) => checkKind(standing, rule)));
    const { timestamp } = await reader.block();
    // They expire in the order in which they were made.
    for (const [hash, oldest] of open) {
      if (oldest.challenge.expiry > timestamp) break;
      open.delete(hash);
    }
    if (open.size >= MAX_OPEN_CHALLENGES) {
      throw new FogaError(`${MAX_OPEN_CHALLENGES} challenges are unanswered.`, { next: "Ask again in a few minutes." });
    }

    const challenge = {
      verifierSubjectKey: subjectKeyOf(accountSubject(reader.chainId, self)),
      proverSubjectKey: subjectKeyOf(prover),
      schemeIds: [...new Set(rulesIn(require).map(({ schemeId }) => schemeId.toLowerCase() as Hex))],
      policyId: "policyId" in demand ? demand.policyId : zeroHash,
      nonce: bytesToHex(randomBytes(32)),
      expiry: timestamp + CHALLENGE_SECONDS,
    };
    open.set(challengeHashOf(domain, challenge), { challenge, prover, require });
    return challenge;
  }

  /** Gives what the presentation establishes under the challenge's schemes, or raises `PresentationRefused`. */
  async function accept({ presentation, signer, signature }: SignedPresentation): Promise<Finding[]> {
    const { challengeHash, assertionIds, proofSchemeId } = presentation;
    const asked = open.get(challengeHash);
    const { timestamp } = await reader.block();
    if (asked === undefined || asked.challenge.expiry <= timestamp) refuse("it answers no open challenge");
    if (assertionIds.length > MAX_ASSERTIONS) refuse(`it lists more than ${MAX_ASSERTIONS} assertions`);

    const { challenge, prover, require } = asked;
    const isGenuine = await isSignedBy(reader, signer, presentationHashOf(domain, presentation), signature);
    if (!isGenuine || !(await controls(reader, signer, prover))) refuse("no controller of the prover signed it");
    // Only the prover's own answer uses a challenge up, and of two that arrive together only one gets past here.
    if (!open.delete(challengeHash)) refuse("it answers no open challenge");

    const findings = await Promise.all(assertionIds.map((id) => recordedFinding(standing, id, challenge)));
    if (proofSchemeId !== zeroHash) {
      const admissionDomain = ephemeralDomainOf(reader.chainId, self, challengeHash);
      findings.push(await shownFinding(standing, presentation, challenge, admissionDomain, timestamp));
    }
    if (!isMet(require, findings)) refuse("it does not meet the requirement");
    return findings.filter((finding) => rulesIn(require).some((rule) => isMet(rule, [finding])));
  }

  return { domain, challenge, accept };
}

/** The codes of a categorical scheme have no order, so a minimum over them would let the wrong ones in. */
async function checkKind({ registry }: StandingContracts, rule: Rule) {
  const [kind] = await registry.read("resultDomain", [rule.schemeId]);
  if ("minLevel" in rule && kind !== ResultKind["ordered-level"]) {
    throw new FogaError(`The results of scheme ${rule.schemeId} have no order, so a rule cannot ask for a minimum.`, {
      next: "Ask for an exact `level`.",
    });
  }
}

function refuse(reason: string): never {
  throw new PresentationRefused(`The presentation is refused: ${reason}.`);
}

async function recordedFinding(standing: StandingContracts, assertionId: Hex, challenge: Challenge): Promise<Finding> {
  const assertion = await unlessReverted(readAssertion(standing, assertionId));
  if (assertion?.subjectKey !== challenge.proverSubjectKey)
    refuse("it lists an assertion that is not about the prover");
  if (!assertion.counts) refuse(`assertion ${assertionId} no longer holds`);

  const { schemeId, issuer, level, anchor, claimDigest } = assertion;
  return { schemeId, issuer, level, anchor, claimDigest };
}

/** Makes the tests that the registry would make of a proof that it records. */
async function shownFinding(
  { schemes, registry }: StandingContracts,
  { proofSchemeId: schemeId, publicInputs, proof }: Presentation,
  challenge: Challenge,
  admissionDomain: Hex,
  now: bigint,
): Promise<Finding> {
  if (!challenge.schemeIds.includes(schemeId)) refuse("its proof is under a scheme that was not asked for");
  const { mode, binding, levelMask, verifier, verifierCodehash } = await schemes.read("getScheme", [schemeId]);
  if (mode !== SchemeMode.proved) refuse("its proof is under a scheme that takes none");
  if (binding === BindingKind.controller) refuse("a proof that was never recorded is bound to no controller");
  if (keccak256(await schemes.reader.code(verifier)) !== verifierCodehash) refuse("the scheme's verifier has changed");

  const verifying = new Contract(schemes.reader, IKYAVerifierAbi, verifier);
  const answer = await unlessReverted(verifying.read("verify", [schemeId, admissionDomain, publicInputs, proof]));
  if (!answer?.[0]) refuse("its proof does not hold for this challenge");

  const [, subjectKey, , level, claimDigest, expiresAt, anchor] = answer;
  if (subjectKey !== challenge.proverSubjectKey) refuse("its proof is not about the prover");
  if (hasExpired(expiresAt, now)) refuse("what it proves has expired");
  if (((levelMask >> BigInt(level)) & 1n) === 0n) refuse("its proof gives a level that the scheme does not have");
  // Other implementations keep no such list, and answer with a revert.
  const revoked = registry.read("isCredentialRevoked", [subjectKey, schemeId, level, claimDigest, expiresAt]);
  if (await unlessReverted(revoked)) refuse("what it proves has been revoked");
  return { schemeId, issuer: verifier, level, anchor, claimDigest, ephemeral: true };
}
