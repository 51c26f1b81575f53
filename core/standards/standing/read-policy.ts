import { type Hex, zeroHash } from "viem";
import { z } from "zod";
import { FogaError } from "../../errors.ts";
import { address, hash } from "../../formats/hex.ts";
import type { StandingContracts } from "./contracts.ts";
import { committedDocument } from "./documents.ts";
import { POLICY_TYPE, projectionOf, type Requirement, rulesHashOf } from "./policies.ts";

/** Far deeper than any policy that a person could read. */
const MAX_NESTING = 16;

const level = z.int().min(0).max(255);

// Strict, because a condition that we did not understand must not be taken as met.
const rule = {
  schemeId: hash,
  issuers: z.array(address).min(1),
  anchors: z.array(hash).min(1).optional(),
  allowEphemeral: z.boolean().optional(),
};
const Rule = z.union([z.strictObject({ ...rule, minLevel: level }), z.strictObject({ ...rule, level })]);

function requirementWithin(nesting: number): z.ZodType<Requirement> {
  if (nesting === 0) return Rule;
  const parts = z.array(requirementWithin(nesting - 1)).min(1);
  return z.union([Rule, z.strictObject({ allOf: parts }), z.strictObject({ anyOf: parts })]);
}

const Policy = z.object({
  type: z.literal(POLICY_TYPE),
  name: z.string().optional(),
  require: requirementWithin(MAX_NESTING),
});

/** A policy's whole requirement, from its inline document. It refuses one whose on-chain rules say something else. */
export async function readPolicy({ policies }: StandingContracts, policyId: Hex) {
  const [owner, uri, policyHash, rulesHash] = await policies.read("getPolicy", [policyId]);
  const { name, require } = await committedDocument(uri, policyHash, Policy);

  if (rulesHash !== zeroHash && rulesHash !== rulesHashOf(projectionOf(require).rules)) {
    throw new FogaError(`The on-chain rules of policy ${policyId} are not those of its document.`);
  }
  return { owner, name, require };
}
