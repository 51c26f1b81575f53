import { type Address, type Hex, verifyMessage } from "viem";
import { FogaError } from "../../core/errors.ts";
import type { Json } from "../../core/formats/json.ts";
import type { Database } from "../../core/store/schema.ts";
import { readRun, record } from "./history.ts";
import type { Run } from "./state.ts";
import type { Task } from "./task.ts";

/** What an authority gives its word on: exactly this patch, for exactly this task. */
type Subject = { taskHash: Hex; candidate: Hex };

/** `name` must be the one that the task froze. `confirm` gives the evidence of its word, or throws. */
type Authority = { name: Task["authority"]; confirm(subject: Subject): Promise<Json> };

/** The text that a person signs, with `personal_sign` in any wallet. */
export const statementOf = ({ taskHash, candidate }: Subject) =>
  `FOGA: I authorize candidate ${candidate} as the completion of task ${taskHash}.`;

export const personAuthority = (person: Address, sign: (statement: string) => Promise<Hex>): Authority => ({
  name: person,
  async confirm(subject) {
    const message = statementOf(subject);
    const signature = await sign(message);
    if (await verifyMessage({ address: person, message, signature }).catch(() => false)) return { message, signature };
    throw new FogaError(`That is not the signature of ${person} on this candidate.`, { next: `Sign this: ${message}` });
  },
});

/** Completes an accepted run on its authority's word. This is the only way to `completed`. */
export async function completeRun(db: Database, id: string, authority: Authority): Promise<Run> {
  const run = await readRun(db, id);
  if (run.status === "completed") return run;
  if (run.status !== "accepted" || run.candidate === undefined) {
    throw new FogaError(`The run ${id} has no accepted candidate to authorize: its status is ${run.status}.`);
  }
  if (authority.name !== run.task.authority) {
    throw new FogaError(`The task's authority is ${run.task.authority}, not ${authority.name}.`, {
      next: "Log in with that wallet, or give its signature with --signature.",
    });
  }
  const candidate = run.candidate.hash;
  const evidence = await authority.confirm({ taskHash: run.taskHash, candidate });
  const word = { type: "authorization", candidate, authority: authority.name, evidence } as const;
  await record(db, run, word, { type: "state", status: "completed" });
  return run;
}
