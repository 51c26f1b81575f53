import { z } from "zod";
import { id } from "./fields.ts";
import type { Index, Model } from "./model.ts";
import { inOrder } from "./ontology.ts";

export const nextActionSchema = z.object({
  action: z.enum(["resolve", "judge", "revisit", "learn", "decide", "extract", "none"]),
  target: id.optional(),
  workstream: z.string().optional(),
  why: z.string(),
});

export type NextAction = z.output<typeof nextActionSchema>;

/** Doubt comes before new work, and each workstream after those that it requires. */
export async function nextAction(model: Model): Promise<NextAction> {
  const oldestIn = async (index: Index) => (await model.ids(index, { limit: 1, isForward: true })).at(0);
  const workstreams = inOrder(model.ontology.workstreams);

  for (const { name: workstream } of workstreams) {
    const target = await oldestIn(["contradictions", "workstream", workstream]);
    if (target) return { action: "resolve", target, workstream, why: "Two claims cannot both be true." };
  }
  if (model.count("pairs") > 0) return { action: "judge", why: "Some claims may contradict each other." };

  const stale = await oldestIn(["stale"]);
  if (stale) return { action: "revisit", target: stale, why: "A decision rests on a claim that no longer stands." };

  for (const { name: workstream, needsDecision } of workstreams) {
    for (const { name } of model.ontology.axes.filter((axis) => axis.workstream === workstream && axis.required)) {
      if (await oldestIn(["claims", "axis", name])) continue;
      return { action: "learn", workstream, why: `Nothing is known of ${name}.` };
    }
    if (needsDecision && !(await oldestIn(["decisions", "workstream", workstream]))) {
      return { action: "decide", workstream, why: "All that it needs is known, and nothing is decided." };
    }
  }

  const residual = await oldestIn(["residuals"]);
  if (residual) return { action: "extract", target: residual, why: "Some input has not been drawn on." };
  return { action: "none", why: "Nothing is open." };
}
