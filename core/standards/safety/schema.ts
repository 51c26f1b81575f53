import { z } from "zod";
import type { Json } from "../../formats/json.ts";
import { Enforcement, namesOf, Right } from "./types.ts";

const text = z.string();
const texts = z.array(text);
const hash = z.templateLiteral(["0x", z.string().regex(/^[0-9a-fA-F]{64}$/)]);
/** Their values are not walked: a stranger's may nest deeper than the stack. */
const members = z.record(text, z.custom<Json>());

const profile = text.regex(/^(asf:profile:[^/@\s]+\/[^/@\s]+|x:[^:@\s]+:[^@\s]+)@\S+$/, "not a profile identifier");
const coverage = z.enum(["full", "partial"]);
const location = z.enum(namesOf(Enforcement));
const mechanism = z.object({ kind: text, ref: text.optional(), version: text.optional(), notes: text.optional() });
const onFailure = z.enum(["refuse", "wait", "handoff", "degrade"]);

const envelope = <const Kind extends string>(kind: Kind) => ({
  asf: z.literal("1.0"),
  kind: z.literal(kind),
  extensions: members.optional(),
  metadata: members.optional(),
});

const protection = z.object({
  domain: z.enum(["assets-economic", "information-privacy", "control-rules", "credit-eligibility", "human-public"]),
  roles: z.array(z.enum(["principal", "operator", "counterparty", "bystander", "public"])).optional(),
  description: text.optional(),
});

const constraint = z.object({
  id: text,
  profile,
  family: z.enum([
    "identity-authority",
    "information-privacy",
    "execution-supply-chain",
    "behavior-goals",
    "assets-economic",
    "multi-agent-system",
    "human-public",
    "governance-accountability",
  ]),
  statement: text,
  parameters: members.optional(),
  scope: z.enum(["action", "state", "trajectory", "group", "relation"]),
  enforcedBy: texts,
});

const evidence = z.object({
  id: text,
  kind: z.enum(["attestation", "proof", "audit", "runtime-log", "test-result", "declaration", "decision"]),
  source: text.optional(),
  binds: z
    .array(z.enum(["subject", "instance", "version", "action", "rule-version", "purpose", "state", "validity"]))
    .optional(),
});

const channel = z.object({
  id: text,
  description: text,
  mechanism: mechanism.optional(),
  location,
  coverage,
  knownBypasses: texts.optional(),
});

export const specificationSchema = z.object({
  ...envelope("safety-specification"),
  name: text,
  summary: text.optional(),
  publisher: z.object({ ref: text, name: text.optional() }).optional(),
  version: z.int().positive(),
  protects: z.array(protection),
  applicability: members,
  constraints: z.array(constraint),
  authority: z.object({ whoMayAdopt: texts, whoMayEnforce: texts, authorityBasis: texts }).partial(),
  evidence: z.array(evidence),
  enforcement: z.object({ channels: z.array(channel) }),
  failureHandling: z
    .object({ unknown: onFailure, denied: onFailure, dependencyFailure: onFailure, notes: text })
    .partial(),
  remedies: members,
  profiles: z.object({ required: z.array(profile), optional: z.array(profile).optional() }),
  limitations: texts.optional(),
});

/** The parameters document of a binding. */
export const parametersSchema = z.object({
  ...envelope("safety-binding"),
  adopter: z.object({ ref: text, role: text.optional() }),
  subject: z.object({ ref: text, key: hash, kind: text.optional() }),
  scope: z.object({ object: members, key: hash }),
  specification: z.object({ registry: text, specId: hash, version: z.int().positive(), contentHash: hash }),
  parameters: z.record(profile, members),
  authorityBasis: z.array(members),
  mechanisms: z.array(z.object({ channel: text, mechanism: mechanism.optional(), location, coverage })),
  interveners: z
    .array(z.object({ ref: text, rights: z.array(z.enum(namesOf(Right))), role: text.optional() }))
    .optional(),
});

export type SpecificationDocument = z.infer<typeof specificationSchema>;
export type ParametersDocument = z.infer<typeof parametersSchema>;
