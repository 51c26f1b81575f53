import type { Actor } from "../chain/actor.ts";
import type { Calls, Landed } from "../chain/call.ts";
import { FogaError } from "../errors.ts";

/** What one actor does next. Through a cell it is one atomic batch. */
export type Stage = {
  by: Actor;
  calls: Calls;
  /** The names of the stages still to come, for whoever only previews the flow. */
  later?: readonly string[];
};

/**
 * A piece of business as a sequence of stages. It yields a stage and is handed what that stage left on chain.
 * A flow reads neither the chain nor the clock, so running it again on the same input builds the same calls.
 */
export type Flow<Outcome> = Generator<Stage, Outcome, Landed>;

/** Runs a flow to its end. Stages that were already sent under this scope are answered from the record. */
export async function runFlow<Outcome>(scope: string, flow: Flow<Outcome>): Promise<Outcome> {
  let step = flow.next();
  while (!step.done) step = flow.next(await step.value.by.send(scope, step.value.calls));
  return step.value;
}

type Outcomes<Flows> = { [Label in keyof Flows]: Flows[Label] extends Flow<infer Outcome> ? Outcome : never };

/**
 * Joins the first stages of one actor's flows, so that a cell sends them as one transaction. Any later stages follow,
 * flow by flow. A call's name begins with its flow's label. Each flow is handed the logs of all, so no two may look
 * for the same event.
 *
 * @example
 * const { call } = await runFlow("C", together({ refund: enactRefund(C, ...), call: openCall(C, ...) }));
 */
export function* together<Flows extends Record<string, Flow<unknown>>>(flows: Flows): Flow<Outcomes<Flows>> {
  const begun = Object.entries(flows).map(([label, flow]) => ({ label, flow, first: flow.next() }));
  const stages = begun.flatMap(({ label, first }) => (first.done ? [] : labelled(label, first.value)));
  const by = stages[0]?.by;
  if (by === undefined || stages.length < begun.length || stages.some((stage) => stage.by !== by)) {
    throw new FogaError("Only flows that each begin with a stage by the same actor can go together.");
  }

  const calls = Object.assign({}, ...stages.map((stage) => stage.calls));
  const landed = yield { by, calls, later: stages.flatMap(({ later }) => later ?? []) };

  const outcomes: Record<string, unknown> = {};
  for (const { label, flow } of begun) {
    let step = flow.next(landed);
    while (!step.done) step = flow.next(yield labelled(label, step.value));
    outcomes[label] = step.value;
  }
  return outcomes as Outcomes<Flows>;
}

const labelled = (label: string, { by, calls, later }: Stage): Stage => ({
  by,
  calls: Object.fromEntries(Object.entries(calls).map(([name, call]) => [`${label}.${name}`, call])),
  later: later?.map((name) => `${label}.${name}`),
});
