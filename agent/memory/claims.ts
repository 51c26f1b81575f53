import { FogaError } from "../../core/errors.ts";
import { addEvidence, UNTESTED } from "./bonds.ts";
import { closeContradiction, closePair, confront, NEIGHBOURS, nearListsOf } from "./contradictions.ts";
import { displacedBy, restate } from "./decisions.ts";
import type { Index, Model } from "./model.ts";
import type { Claim, Held } from "./records.ts";

export type Assertion = Pick<Claim, "subject" | "axis" | "value" | "text" | "basis" | "confidence" | "atoms" | "by">;

const topicOf = (model: Model, { subject, axis }: Assertion) =>
  model.list(["topic", subject, axis], { limit: NEIGHBOURS }, "claim");

const listsOf = (claim: Claim): Index[] => [
  ["topic", claim.subject, claim.axis],
  ["claims", "subject", claim.subject],
  ["claims", "axis", claim.axis],
  ...nearListsOf(claim),
];

export function checkValue(model: Model, { axis, value }: Pick<Claim, "axis" | "value">): void {
  const { values } = model.axis(axis);
  if (values === undefined || (value !== undefined && values.includes(value))) return;
  throw new FogaError(
    `A claim on ${axis} ${value === undefined ? "needs a value" : `cannot have the value ${value}`}.`,
    {
      next: `Use one of: ${values.join(", ")}.`,
    },
  );
}

/**
 * Takes an assertion in: as a new claim or, if it is held already on the same basis, as evidence for that claim. What
 * was observed is also the outcome of each promise about the same thing. Gives the claim, and all that was made.
 */
export async function assert(model: Model, assertion: Assertion): Promise<{ claim: string; made: Held[] }> {
  const { subject, axis, value, ...said } = assertion;
  const topic = await topicOf(model, assertion);
  const twin = topic.find((it) => it.basis === said.basis && it.value === value && (value || it.text === said.text));

  const role = said.basis === "speculative" ? "prediction" : "support";
  const first = twin
    ? await addEvidence(model, { claim: twin.id, role, isRestatement: true, ...said })
    : model.add("claim", { ...assertion, status: "active", times: 1, bond: UNTESTED });
  if (first.kind === "claim") await activate(model, first, topic);

  const made: Held[] = [first];
  if (said.basis === "observed" && value !== undefined && model.axis(axis).exclusive) {
    for (const promise of topic.filter((it) => it.basis === "speculative" && it.value !== undefined)) {
      made.push(
        await addEvidence(model, { claim: promise.id, role: "outcome", held: promise.value === value, ...said }),
      );
    }
  }
  return { claim: twin?.id ?? first.id, made };
}

async function activate(model: Model, claim: Claim, topic: readonly Claim[]): Promise<void> {
  await confront(model, claim, topic);
  for (const list of listsOf(claim)) model.enlist(list, claim.id);
}

/** Takes a claim out of the present picture. The questions about it lapse, and what rested on it is due for review. */
export async function retire(model: Model, id: string, status: "superseded" | "withdrawn"): Promise<void> {
  const claim = await model.get(id, "claim");
  model.put({ ...claim, status });
  if (claim.status !== "active") return;

  for (const list of listsOf(claim)) model.unlist(list, id);
  for await (const pair of model.tiedTo(id, "pair")) if (pair.status === "pending") closePair(model, pair, "moot");
  for await (const other of model.tiedTo(id, "contradiction")) {
    if (other.status === "open") closeContradiction(model, other, "moot", `${id} was ${status}.`);
  }
  for await (const decision of model.tiedTo(id, "decision")) {
    if (decision.status === "active") restate(model, decision, "stale");
  }
}

/** Withdraws a claim that nothing says any longer. What it had displaced stands again. */
export async function withdrawIfUnsaid(model: Model, id: string): Promise<void> {
  const { times, status } = await model.get(id, "claim");
  if (times > 0) return;
  await retire(model, id, "withdrawn");
  if (status !== "active") return;

  for (const displaced of await displacedBy(model, id, "claim")) {
    await activate(model, model.put({ ...displaced, status: "active" }), await topicOf(model, displaced));
  }
}
