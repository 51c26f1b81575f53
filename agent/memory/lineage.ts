import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import type { BondEntry } from "./bonds.ts";
import { ROLES } from "./events.ts";
import { id } from "./fields.ts";
import type { Model } from "./model.ts";
import type { Held, Kind } from "./records.ts";

export const lineageSchema = z.object({
  nodes: z.array(z.object({ id, kind: z.string(), text: z.string(), status: z.string(), version: z.int() })),
  edges: z.array(
    z.object({
      from: id,
      to: id,
      kind: z.enum(["source", "superseded", "disputed", "grounds", ...ROLES]),
      reason: z.string().optional(),
    }),
  ),
  isCut: z.boolean().describe("There is more: ask for the lineage of a record at its edge."),
});

export type Lineage = z.output<typeof lineageSchema>;

type Edge = Lineage["edges"][number];

const MAX_GENERATIONS = 25;
const OF_EACH_KIND = 8;

function nodeOf(record: Held): Lineage["nodes"][number] {
  const { id, kind, version } = record;
  const text = "text" in record ? record.text : "reason" in record ? record.reason : "";
  return { id, kind, version, text: text?.trim() ?? "", status: "status" in record ? record.status : "active" };
}

/** What a claim or a decision replaced and was replaced by, each with its sources, evidence and disputes. */
export async function lineageOf(model: Model, start: string): Promise<Lineage> {
  const first = await model.get(start);
  if (first.kind !== "claim" && first.kind !== "decision") {
    throw new FogaError(`Only a claim or a decision has a lineage, and ${start} is of the kind ${first.kind}.`);
  }

  const edges = new Map<string, Edge>();
  const link = (edge: Edge) => edges.set(`${edge.from} ${edge.to}`, edge);
  let isCut = false;
  function few<T>(found: T[]): T[] {
    isCut ||= found.length > OF_EACH_KIND;
    return found.slice(0, OF_EACH_KIND);
  }
  const range = { limit: OF_EACH_KIND + 1 };
  const tied = async <K extends Kind>(id: string, kind: K) => few(await model.list(["ties", id, kind], range, kind));

  const line = new Set([start]);
  for (const id of line) {
    for (const { from, to, reason } of await tied(id, "supersession")) {
      if (line.size >= MAX_GENERATIONS && !(line.has(from) && line.has(to))) isCut = true;
      else {
        link({ from, to, kind: "superseded", reason });
        line.add(from).add(to);
      }
    }

    const record = await model.get<"claim" | "decision">(id);
    for (const from of few(record.atoms)) link({ from, to: id, kind: "source" });
    for (const from of "restsOn" in record ? record.restsOn : []) link({ from, to: id, kind: "grounds" });
    for (const decision of await tied(id, "decision")) link({ from: id, to: decision.id, kind: "grounds" });
    for (const contradiction of await tied(id, "contradiction")) {
      for (const from of contradiction.claims) link({ from, to: contradiction.id, kind: "disputed" });
    }
    for (const { evidence } of few(await model.page<BondEntry>(["bond", id], range))) {
      link({ from: evidence, to: id, kind: (await model.get(evidence, "evidence")).role });
    }
  }

  const ids = new Set([start, ...[...edges.values()].flatMap(({ from, to }) => [from, to])]);
  return { nodes: (await model.getAll([...ids])).map(nodeOf), edges: [...edges.values()], isCut };
}
