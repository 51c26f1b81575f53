import { type Address, encodeAbiParameters, getAbiItem, type Hex, keccak256, zeroHash } from "viem";
import type { Call } from "../../chain/call.ts";
import { FogaError } from "../../errors.ts";
import { keccakAbi } from "../../formats/abi-hash.ts";
import { inlineUri } from "../../formats/data-uri.ts";
import { isSameHex } from "../../formats/hex.ts";
import { keccakJcs } from "../../formats/json.ts";
import { accountRef } from "../../formats/references.ts";
import { KYAPolicyRegistryAbi } from "../../generated/abis/KYAPolicyRegistry.ts";
import type { StandingContracts } from "./contracts.ts";

export const POLICY_TYPE = "https://eips.ethereum.org/EIPS/eip-8419#kya-policy-v1";

/** Ordered schemes take `minLevel`, and categorical ones an exact `level`. */
export type Rule = {
  schemeId: Hex;
  issuers: readonly Address[];
  /** The key sets that a proved assertion may rest on. */
  anchors?: readonly Hex[];
  /** False refuses a proof that was never recorded. */
  allowEphemeral?: boolean;
} & ({ minLevel: number } | { level: number });

export type Requirement = Rule | { allOf: readonly Requirement[] } | { anyOf: readonly Requirement[] };

/** Something that is established about a subject, by a recorded assertion or by a proof that was only shown. */
export type Finding = {
  schemeId: Hex;
  issuer: Address;
  level: number;
  anchor: Hex;
  claimDigest: Hex;
  ephemeral?: boolean;
};

type ChainRule = { schemeId: Hex; minLevel: number; issuers: readonly Address[] };

const RULES = getAbiItem({ abi: KYAPolicyRegistryAbi, name: "rulesHashOf" }).inputs;

export const rulesHashOf = (rules: readonly ChainRule[]): Hex =>
  rules.length === 0 ? zeroHash : keccak256(encodeAbiParameters(RULES, [rules]));

export const policyIdOf = (policy: { owner: Address; policyHash: Hex; rulesHash: Hex; nonce: bigint }): Hex =>
  keccakAbi("address, bytes32, bytes32, uint256", [policy.owner, policy.policyHash, policy.rulesHash, policy.nonce]);

export function rulesIn(requirement: Requirement): Rule[] {
  if ("allOf" in requirement) return requirement.allOf.flatMap(rulesIn);
  return "anyOf" in requirement ? requirement.anyOf.flatMap(rulesIn) : [requirement];
}

/** The part that the chain can judge, and whether that part is the whole requirement. */
export function projectionOf(requirement: Requirement) {
  const parts = "allOf" in requirement ? requirement.allOf : [];
  const minimums = parts.filter((part) => "minLevel" in part);
  return {
    rules: minimums.map(({ schemeId, minLevel, issuers }) => ({ schemeId, minLevel, issuers })),
    sufficient: minimums.length === parts.length && minimums.every(({ anchors }) => anchors === undefined),
  };
}

export function policyDocument({ registry, policies }: StandingContracts, name: string, require: Requirement) {
  if (isMet(require, [])) throw new FogaError("Anyone would meet this policy: it has an `allOf` with nothing in it.");
  for (const rule of rulesIn(require)) {
    if (rule.issuers.length === 0) throw new FogaError(`The rule on scheme ${rule.schemeId} must name an issuer.`);
    if ("minLevel" in rule && rule.minLevel < 1)
      throw new FogaError(`Level 0 means "failed", so a minimum starts at 1.`);
  }

  const { chainId } = registry.reader;
  const { rules, sufficient } = projectionOf(require);
  const onchain = { evaluator: accountRef(chainId, policies.address), rulesHash: rulesHashOf(rules), sufficient };
  const kyaRegistry = accountRef(chainId, registry.address);
  return { type: POLICY_TYPE, name, kyaRegistry, require, onchain: rules.length > 0 ? onchain : undefined };
}

/** Registers a policy inline, with as many of its rules on chain as the chain can judge. */
export function registerPolicyCall(standing: StandingContracts, name: string, require: Requirement): Call {
  const document = policyDocument(standing, name, require);
  const [uri, hash, { rules }] = [inlineUri(document), keccakJcs(document), projectionOf(require)];
  return rules.length === 0
    ? standing.policies.call("registerPolicy", [uri, hash])
    : standing.policies.call("registerPolicyWithRules", [uri, hash, rules]);
}

export function isMet(requirement: Requirement, findings: readonly Finding[]): boolean {
  if ("allOf" in requirement) return requirement.allOf.every((part) => isMet(part, findings));
  if ("anyOf" in requirement) return requirement.anyOf.some((part) => isMet(part, findings));
  return findings.some((finding) => satisfies(finding, requirement));
}

const among = (values: readonly Hex[], value: Hex) => values.some((one) => isSameHex(one, value));

function satisfies(finding: Finding, rule: Rule): boolean {
  // Level 0 is a failed check. A stranger's document may ask for "at least 0", but a failure meets no minimum.
  const hasLevel = "minLevel" in rule ? finding.level >= Math.max(rule.minLevel, 1) : finding.level === rule.level;
  const isAnchored = rule.anchors === undefined || among(rule.anchors, finding.anchor);
  const isAllowed = !finding.ephemeral || rule.allowEphemeral !== false;
  return (
    among([rule.schemeId], finding.schemeId) &&
    among(rule.issuers, finding.issuer) &&
    hasLevel &&
    isAnchored &&
    isAllowed
  );
}
