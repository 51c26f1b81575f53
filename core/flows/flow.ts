import type { Actor } from "../chain/actor.ts";
import type { Calls, Landed } from "../chain/call.ts";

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
