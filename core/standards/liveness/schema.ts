import * as z from "zod";
import { address, hash } from "../../formats/hex.ts";

const aid = z.string().regex(/^eip155:\d+:0x[0-9a-fA-F]{40}$/);
const count = z.int().min(0);
const digestAlg = z.enum(["keccak256", "sha256"]);
const clock = z.enum(["block", "rfc3161", "ots"]);

const committedAt = z.strictObject({
  anchor: clock,
  proof: z.object({ chainId: z.int(), txHash: hash, token: z.string(), ots: z.string() }).partial(),
  log: z.strictObject({ uri: z.string(), position: count, head: hash.optional() }).optional(),
});

const access = z.object({
  mode: z.enum(["PUBLIC", "GATED", "ZK"]),
  policy: z.string().optional(),
  verifier: address.optional(),
  predicates: z.array(z.string()).optional(),
});

const resolver = z.object({
  kind: z.enum([
    "erc8004-identity",
    "erc8004-reputation",
    "erc8004-validation",
    "erc8419-assertion",
    "erc8338",
    "erc8414",
    "uri",
  ]),
  chainId: z.int().optional(),
  registry: address.optional(),
  agentId: z.int().optional(),
  schemeId: hash.optional(),
  issuers: z.array(address).optional(),
  tag1: z.string().optional(),
  contracts: z.array(address).optional(),
  roles: z.array(z.string()).optional(),
  uri: z.string().optional(),
});

/** A facet as a resolver takes it, which overlooks a misplaced `finalizeBy`. */
export const facetSchema = z.strictObject({
  facetType: z.string().regex(/^aid:[a-z0-9-]+(\/[a-z0-9-]+)*\/v\d+$/),
  provenance: z.enum(["SELF", "OBSERVED", "ATTESTED", "PROVED"]),
  issuer: aid,
  validFrom: count.optional(),
  validUntil: count.min(1),
  observedAt: count.optional(),
  subjectWindow: z.strictObject({ from: count, until: count.min(1) }).optional(),
  committedAt: committedAt.optional(),
  supersedes: hash.optional(),
  finality: z.enum(["provisional", "final"]).optional(),
  finalizeBy: count.min(1).optional(),
  finalizationRef: z.string().min(1).optional(),
  digest: hash,
  digestAlg: digestAlg.optional(),
  access,
  resolver,
  uri: z.string().optional(),
});

const commitmentLog = z.strictObject({
  uri: z.string(),
  hash: digestAlg,
  headSigner: address.optional(),
  witnesses: z.array(z.object({ kind: z.string(), endpoint: z.string() })).min(1),
  anchorKinds: z.array(clock).optional(),
  declaredAt: count,
});

/** A resolver does work for each facet and link, so a stranger's document may not list them without end. */
const MAX_ENTRIES = 256;

/** A document with its facets unread, so that one bad facet does not cost the others their hearing. */
export const envelopeSchema = z.strictObject({
  version: z.literal("aid-document/v1"),
  aid,
  did: z
    .string()
    .regex(/^did:aid:eip155:\d+:0x[0-9a-fA-F]{40}$/)
    .optional(),
  binding: z.strictObject({ registry: address, agentId: count }).optional(),
  alsoKnownAs: z.array(z.string()).max(MAX_ENTRIES).optional(),
  successor: aid.optional(),
  commitmentLog: commitmentLog.optional(),
  livenessWindow: count.min(1).optional(),
  updatedAt: count.optional(),
  facets: z.array(z.unknown()).max(MAX_ENTRIES),
});

/** A whole, valid AID Document. */
export const aidDocumentSchema = envelopeSchema.extend({
  facets: z.array(
    facetSchema.refine((facet) => facet.finalizeBy === undefined || facet.finality === "provisional", {
      path: ["finalizeBy"],
      error: "only a provisional facet has a time to be finalized by",
    }),
  ),
});

export type Facet = z.infer<typeof facetSchema>;
export type Envelope = z.infer<typeof envelopeSchema>;
export type AidDocument = z.infer<typeof aidDocumentSchema>;
export type Commitment = z.infer<typeof committedAt>;
