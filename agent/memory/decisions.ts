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

/**
 * What stands again now that this is withdrawn: all that gave way to it, directly or by way of others that are withdrawn
 * too. That makes no cycle: what is withdrawn never returns, so no path leads from one that stands to another.
 */
export async function displacedBy<K extends "claim" | "decision">(model: Model, id: string, kind: K) {
  const displaced: string[] = [];
  const withdrawn = new Set([id]);
  for (const successor of withdrawn) {
    for await (const { from, to } of model.tiedTo(successor, "supersession")) {
      if (to !== successor) continue;
      const { status } = await model.get<"claim" | "decision">(from, kind);
      if (status === "withdrawn") withdrawn.add(from);
      if (status === "superseded") displaced.push(from);
    }
  }
  return model.getAll(displaced, kind);
}

export async function withdrawDecision(model: Model, decision: Decision): Promise<void> {
  restate(model, decision, "withdrawn");
  if (decision.status === "superseded") return;

  for (const earlier of await displacedBy(model, decision.id, "decision")) {
    const grounds = await model.getAll(earlier.restsOn, "claim");
    restate(model, earlier, grounds.every(({ status }) => status === "active") ? "active" : "stale");
  }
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
