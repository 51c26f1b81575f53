import { z } from "zod";
import { authorKind, ROLES } from "./events.ts";
import { basis, confidence, id, version } from "./fields.ts";

// What a space holds. A record's status moves on; what it says never changes, and none is ever removed.

const text = z.string();
const count = z.int();
const ids = z.array(id);

const record = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({ id, kind: z.literal(kind), version, ...shape });

/** What was drawn from an input. */
const drawn = { text, basis, confidence, atoms: ids, by: authorKind };

export const READINGS = ["untested", "supported", "opposed", "contested", "confirmed", "refuted"] as const;

export const bondSchema = z.object({
  support: count,
  opposition: count,
  prediction: count,
  held: count,
  failed: count,
  reading: z.enum(READINGS),
});

export const atomSchema = record("atom", {
  input: id,
  text,
  into: ids,
  residual: text.nullable().describe("Why nothing has been drawn from it, if nothing has."),
});

export const claimSchema = record("claim", {
  subject: text,
  axis: text,
  value: text.optional(),
  ...drawn,
  status: z.enum(["active", "superseded", "withdrawn"]),
  times: count.describe("How many inputs that still stand have said it."),
  bond: bondSchema,
});

export const recordSchema = z.discriminatedUnion("kind", [
  record("input", {
    source: text,
    atoms: ids,
    into: ids,
    status: z.enum(["active", "withdrawn"]),
    withdrawnBy: authorKind.optional(),
  }),
  atomSchema,
  claimSchema,
  record("decision", {
    subject: text,
    workstream: text,
    restsOn: ids,
    ...drawn,
    status: z.enum(["active", "stale", "superseded", "withdrawn"]),
  }),
  record("evidence", {
    claim: id,
    role: z.enum(ROLES),
    held: z.boolean().optional(),
    isRestatement: z.boolean().optional(),
    ...drawn,
    status: z.enum(["active", "withdrawn"]),
  }),
  record("pair", {
    claims: ids,
    /** Its place in the queue. */
    place: count,
    status: z.enum(["pending", "compatible", "contradictory", "moot"]),
    reason: text.optional(),
  }),
  record("contradiction", {
    subject: text,
    axis: text,
    claims: ids,
    reason: text,
    confidence,
    by: authorKind,
    status: z.enum(["open", "resolved", "dismissed", "moot"]),
    ending: text.optional(),
  }),
  record("supersession", { from: id, to: id, reason: text }),
]);

export type Kind = z.output<typeof recordSchema>["kind"];
export type Held<K extends Kind = Kind> = Extract<z.output<typeof recordSchema>, { kind: K }>;
export type Claim = Held<"claim">;
export type Bond = z.output<typeof bondSchema>;
