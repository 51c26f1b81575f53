import { z } from "zod";
import { confidence, prose, term } from "./fields.ts";

const axis = z.strictObject({
  name: term,
  about: prose(200).optional(),
  workstream: term,
  values: z.array(term).min(1).max(8).optional().describe("If given, each claim has one of these."),
  exclusive: z.boolean().default(false).describe("Two values for one subject contradict each other."),
  required: z.boolean().default(false).describe("Its workstream is unfinished until something is known of it."),
  weight: z.number().min(0).max(1).default(0.5).describe("How much it counts in a context."),
});

const workstream = z.strictObject({
  name: term,
  about: prose(200).optional(),
  requires: z.array(term).max(16).default([]).describe("The workstreams that come before it."),
  needsDecision: z.boolean().default(false),
});

export type Axis = z.output<typeof axis>;
type Workstream = z.output<typeof workstream>;

/** Each after those that it requires, and otherwise as listed. Any that wait for each other are left out. */
export function inOrder(workstreams: readonly Workstream[]): Workstream[] {
  const placed = new Map<string, Workstream>();
  for (;;) {
    const next = workstreams.find(({ name, requires }) => !placed.has(name) && requires.every((it) => placed.has(it)));
    if (next === undefined) return [...placed.values()];
    placed.set(next.name, next);
  }
}

function* faultsOf({ axes, workstreams }: { axes: Axis[]; workstreams: Workstream[] }): Generator<string> {
  const names = workstreams.map(({ name }) => name);
  for (const list of [names, axes.map(({ name }) => name)]) {
    for (const name of list.filter((each, index) => list.indexOf(each) < index)) yield `has the name ${name} twice`;
  }
  for (const name of [...axes.map((each) => each.workstream), ...workstreams.flatMap((each) => each.requires)]) {
    if (!names.includes(name)) yield `names the workstream ${name}, which it does not list`;
  }
  const ordered = inOrder(workstreams);
  const stuck = workstreams.filter((each) => !ordered.includes(each)).map(({ name }) => name);
  if (stuck.length > 0) yield `has prerequisites that go in a circle, so these can never begin: ${stuck.join(", ")}`;
}

/** What a space is about, and how sure a proposal must be to enter it. */
export const ontologySchema = z
  .strictObject({
    schema: z.literal("foga.ontology/1"),
    axes: z.array(axis).min(1).max(32),
    workstreams: z.array(workstream).min(1).max(16),
    thresholds: z
      .strictObject({ extraction: confidence.default(0.5), verdict: confidence.default(0.7) })
      .default({ extraction: 0.5, verdict: 0.7 }),
  })
  .superRefine((ontology, context) => {
    const [message] = faultsOf(ontology);
    if (message) context.addIssue({ code: "custom", message });
  });

export type Ontology = z.output<typeof ontologySchema>;

export const CELL_ONTOLOGY: Ontology = ontologySchema.parse({
  schema: "foga.ontology/1",
  workstreams: [
    { name: "counterparties", about: "Whom the cell can trust" },
    { name: "work", about: "What the cell takes on", requires: ["counterparties"] },
  ],
  axes: [
    {
      name: "payment",
      about: "How a buyer or a judge treats work that is handed in",
      workstream: "counterparties",
      values: ["prompt", "late", "refused"],
      exclusive: true,
      weight: 1,
    },
    {
      name: "delivery",
      about: "What became of a worker's work",
      workstream: "counterparties",
      values: ["accepted", "rejected"],
      exclusive: true,
      weight: 0.8,
    },
    { name: "disputes", workstream: "counterparties", values: ["won", "lost"], weight: 0.9 },
    { name: "commitment", about: "What was promised", workstream: "work", exclusive: true, weight: 0.8 },
    { name: "note", about: "Anything else", workstream: "work", weight: 0.4 },
  ],
});
