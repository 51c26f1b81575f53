import { FogaError } from "../../core/errors.ts";
import { type JournalDetail, type JournalEntry, journalOf } from "../../core/store/journal.ts";
import type { Database } from "../../core/store/schema.ts";
import type { RecordedEvent, RunEvent } from "./events.ts";
import { advance, isFinished, type Run, runOf } from "./state.ts";

// A run's events are one stream of the store's journal, and a repository's list of runs is another.
export const historyNameOf = (id: string) => `code run ${id}`;
const eventsOf = (db: Database, id: string) => journalOf(db, historyNameOf(id));
const indexOf = (db: Database, repository: string) => journalOf(db, `code runs ${repository}`);

const eventOf = ({ seq, at, event, detail }: JournalEntry) => ({ ...detail, type: event, seq, at }) as RecordedEvent;

async function append(db: Database, id: string, events: readonly RunEvent[]): Promise<void> {
  for (const { type, ...detail } of events) await eventsOf(db, id).append(type, detail as JournalDetail);
}

export async function readRun(db: Database, id: string): Promise<Run> {
  const [first, ...rest] = (await eventsOf(db, id).entries()).map(eventOf);
  if (first?.type !== "started") throw new FogaError(`There is no run ${id}.`, { next: "See `foga code status`." });
  const run = runOf(id, first);
  for (const event of rest) advance(run, event);
  return run;
}

/** The ids of a repository's runs, the latest first. */
export const listRuns = async (db: Database, repository: string): Promise<string[]> =>
  (await indexOf(db, repository).entries()).map(({ detail }) => String(detail.id)).reverse();

/** Begins a history in one step. It answers false, and does nothing, if there is one of that id. */
export const beginHistory = (db: Database, id: string, repository: string, events: readonly RunEvent[]) =>
  db.transaction().execute(async (transaction) => {
    if ((await eventsOf(transaction, id).latest(0, 1)).length > 0) return false;
    await append(transaction, id, events);
    await indexOf(transaction, repository).append("run", { id });
    return true;
  });

/** Adds events durably, all or none, and brings `run` up to date. Nothing is added to a finished run. */
export async function record(db: Database, run: Run, ...events: RunEvent[]): Promise<RecordedEvent[]> {
  if (isFinished(run)) throw new FogaError(`The run ${run.id} has ${run.status}, and a finished run never changes.`);
  const added = await db.transaction().execute(async (transaction) => {
    const unseen = () => eventsOf(transaction, run.id).latest(run.events.length, events.length);
    if ((await unseen()).length > 0) throw new FogaError(`Another process has gone on with the run ${run.id}.`);
    await append(transaction, run.id, events);
    return (await unseen()).map(eventOf);
  });
  for (const event of added) advance(run, event);
  return added;
}
