import { z } from "zod";
import { jsonObject } from "../../core/formats/json-object.ts";
import { anyText, basis, confidence, id, label, prose, term, version } from "./fields.ts";
import { ontologySchema } from "./ontology.ts";

// What can be written to a space. The model is what these leave behind, so replaying them gives it again.

export const BATCH = 20;
export const ROLES = ["support", "opposition", "prediction", "outcome"] as const;

const said = {
  text: prose(1000),
  basis: basis.default("interpreted"),
  confidence: confidence.default(0.8),
};

const sourced = {
  ...said,
  quote: prose(1000).optional().describe("The words of the input that it comes from, exactly."),
  atoms: z.array(id).max(20).optional().describe("Earlier atoms that it comes from, such as residuals."),
};

const asserted = {
  subject: term.describe("Who or what it is about, such as an address."),
  axis: term,
  value: term.optional().describe("With a value, code finds contradictions. Without one, a judge is asked."),
};

export const proposalSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("claim"), ...asserted, ...sourced }),
  z.strictObject({
    kind: z.literal("decision"),
    subject: term,
    workstream: term,
    restsOn: z.array(id).max(20).default([]).describe("The claims that it depends on."),
    replaces: id.optional().describe("An earlier decision."),
    ...sourced,
  }),
  z.strictObject({
    kind: z.literal("evidence"),
    claim: id,
    role: z.enum(ROLES),
    held: z.boolean().optional().describe("For an outcome: whether things went as the claim says."),
    ...sourced,
  }),
]);

export const recordFields = {
  source: prose(200).describe("Where it comes from, such as a letter or a meeting."),
  text: prose(32_000).optional().describe("The input. Each sentence becomes an atom."),
  proposals: z.array(proposalSchema).max(100).default([]).describe("What it says: claims, decisions and evidence."),
};

export const judgeFields = {
  verdicts: z
    .array(z.strictObject({ pair: id, contradicts: z.boolean(), confidence, reason: prose(300) }))
    .min(1)
    .max(BATCH)
    .describe("One for each pair of the batch."),
};

export const resolveFields = {
  contradiction: id,
  reason: prose(300),
  keep: z.array(id).min(1).max(2).optional().describe("The claim that stands; both if they do not conflict after all."),
  replacement: z
    .strictObject({ ...asserted, ...said })
    .optional()
    .describe("A new claim, which supersedes both."),
};

export const withdrawFields = { input: id.describe("As a write's receipt names it."), reason: prose(300) };

export const messageFields = {
  conversation: label,
  id: label.describe("Writing it again in the same conversation replaces the record."),
  role: z.enum(["system", "user", "assistant", "tool"]),
  status: z.enum(["pending", "streaming", "done", "failed"]).default("done"),
  text: anyText(32_000).default(""),
  tools: jsonObject(32_000).optional().describe("Tool calls and their results, as they came."),
};

const changeSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("open"), ontology: ontologySchema }),
  /** A feed names each of its inputs by a `key`, to find it again. */
  z.strictObject({ type: z.literal("record"), ...recordFields, key: label.optional() }),
  z.strictObject({ type: z.literal("judge"), ...judgeFields }),
  z.strictObject({ type: z.literal("resolve"), ...resolveFields }),
  z.strictObject({ type: z.literal("withdraw"), ...withdrawFields }),
  z.strictObject({ type: z.literal("message"), ...messageFields }),
]);

export const authorKind = z.enum(["person", "rule", "model"]);

export const eventSchema = z.strictObject({
  version: version.min(1),
  /** Unix milliseconds. */
  at: z.int().nonnegative(),
  by: z.strictObject({ kind: authorKind, name: prose(200) }),
  /** A write that is repeated under its id gets its first receipt. */
  id: label.optional(),
  change: changeSchema,
});

export type Event = z.output<typeof eventSchema>;
export type Change<Type> = Extract<Event["change"], { type: Type }>;
export type Proposal<Kind = string> = Extract<z.output<typeof proposalSchema>, { kind: Kind }>;

export type Write = Pick<Event, "by" | "id"> & {
  /** The version that the writer last saw: 0 for a space that is not open yet. */
  basedOn: number;
  at?: number;
  change: z.input<typeof changeSchema>;
};

export const receiptSchema = z.object({
  version,
  made: z.array(z.object({ id, kind: z.string() })).describe("What it added, in order."),
  declined: z.array(z.object({ index: z.int(), reason: z.string() })).describe("Proposals or verdicts not taken."),
});

export type Receipt = z.output<typeof receiptSchema>;
