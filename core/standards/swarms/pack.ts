import { type Address, type Hex, zeroHash } from "viem";
import * as z from "zod";
import { type Json, sha256Jcs, sha256Text } from "../../formats/json.ts";
import { conform } from "../../packages/files.ts";

const MAX_DEPTH = 32;

const matching = <T extends string>(pattern: RegExp) => z.string().regex(pattern) as z.ZodType<string> as z.ZodType<T>;

const bytes32 = matching<Hex>(/^0x[0-9a-f]{64}$/);
const address = matching<Address>(/^0x[0-9a-fA-F]{40}$/);
const digest = matching(/^sha256:[0-9a-f]{64}$/);
const dottedName = matching(/^[a-z][a-z0-9-]*(\.[a-z][a-z0-9-]*)+$/);
const count = z.int().min(0);
const text = z.string().refine((given) => given.isWellFormed(), "expected well-formed text");
const note = text.optional();
const notes = z.array(text).optional();

const scalar = z.union([text, z.number(), z.boolean(), z.null()]);

/** `z.json()` would follow a stranger's nesting until the stack ran out. */
function jsonWithin(depth: number): z.ZodType<Json> {
  if (depth === 0) return scalar;
  const member = jsonWithin(depth - 1);
  return z.union([scalar, z.array(member), z.record(text, member)], `expected JSON at most ${MAX_DEPTH} levels deep`);
}

const json = jsonWithin(MAX_DEPTH);

const externalRef = z.strictObject({ chainId: count, target: address, id: matching(/^[0-9]+$/) });

const objective = z.strictObject({
  kind: z.enum(["TERMINAL", "MILESTONED", "EXPLORATORY", "STANDING"]),
  goal: text,
  preconditions: notes,
  successCriteria: z.array(text).min(1),
  milestones: z.array(z.strictObject({ index: count, title: text, criteria: z.array(text) })).optional(),
  acceptance: z.strictObject({
    kind: z.enum(["verifier", "judge", "collective", "obligation", "other"]),
    authority: address.optional(),
    policyId: bytes32.optional(),
    obligation: externalRef.optional(),
    description: note,
  }),
  amendmentRule: note,
});

const allocation = z.strictObject({
  phase: text,
  rule: z.enum([
    "equal",
    "role-weighted",
    "contribution-metered",
    "ranked",
    "winner-take-all",
    "base-plus-ranked",
    "conditional",
    "other",
  ]),
  params: z.record(text, json).optional(),
  description: note,
});

const commitment = z
  .object({
    allocation: z.array(allocation).optional(),
    costs: notes,
    liabilities: notes,
    dataAccess: notes,
    externalActions: notes,
  })
  .catchall(json.optional());

const phase = z.strictObject({
  name: text,
  payoff: dottedName,
  topology: dottedName,
  coordination: dottedName,
  boundary: z.enum(["OPEN", "GATED", "CLOSED"]),
  admission: z.enum(["RECRUIT", "INHERIT", "SELECT"]),
  description: text,
  selection: note,
  inputWindow: count.optional(),
  contributions: note,
});

const role = z.strictObject({
  roleId: bytes32,
  name: text,
  description: text,
  eligibility: z.strictObject({ module: address.optional(), description: note, requires: notes }).optional(),
});

const resource = z.strictObject({
  kind: dottedName,
  anchor: externalRef.optional(),
  digest: bytes32,
  digestKind: text.min(1),
  uri: note,
  roleId: bytes32.optional(),
  provider: address.optional(),
  purpose: text,
  terms: note,
});

const decisionPoint = z.strictObject({ description: note, policyId: bytes32.optional(), adapter: address.optional() });

const swarmPack = z.strictObject({
  version: z.int().min(1),
  specHash: bytes32,
  origin: z.strictObject({ kind: dottedName, ref: bytes32.optional(), description: note }).optional(),
  charter: z.strictObject({ path: text, digest }),
  objective,
  commitment: commitment.optional(),
  mode: z.strictObject({ namedProfile: note, phases: z.array(phase).min(1).max(32) }),
  roles: z.array(role).min(1),
  resources: z.array(resource),
  decisionPoints: z.record(text, decisionPoint).optional(),
  prev: digest.nullable(),
});

/** A swarm's charter: what members accept by its hash. All its text is a stranger's data, never instructions. */
export type SwarmPack = z.infer<typeof swarmPack>;

export const asSwarmPack = (value: unknown): SwarmPack => conform(value, swarmPack, "The Swarm Pack");

/** The three hashes that the registry keeps. It cannot check them, so they are always worked out from the pack. */
export const packHashes = (pack: SwarmPack) => ({
  charterHash: sha256Jcs(pack),
  objectiveHash: sha256Jcs(pack.objective),
  commitmentHash: pack.commitment === undefined ? zeroHash : sha256Jcs(pack.commitment),
});

/** How a pack cites the charter's prose, which is kept beside it. */
export const charterEntry = (prose: string) => ({ path: "charter.md", digest: asDigest(sha256Text(prose)) });

type Amendment = { charter?: string } & Partial<Pick<SwarmPack, "objective" | "commitment" | "resources">>;

/**
 * The next version of a pack. A change of its objective or its commitment is material.
 *
 * @example
 * const next = amendPack(pack, { charter: `${prose}\nReports are in English.` });
 */
export function amendPack(pack: SwarmPack, amendment: Amendment): SwarmPack {
  const { charter, objective = pack.objective, commitment = pack.commitment, resources = pack.resources } = amendment;
  return asSwarmPack({
    ...pack,
    version: pack.version + 1,
    charter: charter === undefined ? pack.charter : charterEntry(charter),
    objective,
    commitment,
    resources,
    prev: asDigest(sha256Jcs(pack)),
  });
}

const asDigest = (hash: Hex) => `sha256:${hash.slice(2)}`;
