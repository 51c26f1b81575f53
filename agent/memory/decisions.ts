import { FogaError } from "../../core/errors.ts";
import type { Index, Model } from "./model.ts";
import type { Held } from "./records.ts";

type Decision = Held<"decision">;

function listsOf({ status, subject, workstream }: Decision): Index[] {
  if (status !== "active" && status !== "stale") return [];
  const standing: Index[] = [
    ["decisions", "subject", subject],
    ["decisions", "workstream", workstream],
  ];
  return status === "stale" ? [...standing, ["stale"]] : standing;
}

export function restate(model: Model, decision: Decision, status: Decision["status"]): void {
  for (const list of listsOf(decision)) model.unlist(list, decision.id);
  for (const list of listsOf(model.put({ ...decision, status }))) model.enlist(list, decision.id);
}

export function recordSupersession(model: Model, from: string, to: string, reason: string): void {
  model.tie(model.add("supersession", { from, to, reason }), from, to);
}

export async function decide(
  model: Model,
  fields: Omit<Decision, "id" | "kind" | "version" | "status">,
  replaces?: string,
): Promise<Decision> {
  for (const { id, status } of await model.getAll(fields.restsOn, "claim")) {
    if (status !== "active") throw new FogaError(`A decision cannot rest on ${id}, which is ${status}.`);
  }
  const earlier = replaces === undefined ? undefined : await model.get(replaces, "decision");
  if (earlier && listsOf(earlier).length === 0) throw new FogaError(`${earlier.id} is ${earlier.status} already.`);

  const decision = model.add("decision", { ...fields, status: "active" });
  model.tie(decision, ...decision.restsOn);
  for (const list of listsOf(decision)) model.enlist(list, decision.id);
  if (earlier) {
    restate(model, earlier, "superseded");
    recordSupersession(model, earlier.id, decision.id, "A later decision replaced it.");
  }
  return decision;
}
