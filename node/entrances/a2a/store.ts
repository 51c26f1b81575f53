import { TaskState } from "@a2a-js/sdk";
import { atomically, type CellStore } from "../../../core/store/store.ts";
import { HOUR_MS } from "../../../core/time.ts";
import type { Concerns } from "../../watchers/concerns.ts";
import type { TaskTables } from "./tables.ts";
import { isWaiting, type StoredTask } from "./task.ts";

const KEPT_OF_STRANGERS = 1000;
const KEPT_FOR_MS = HOUR_MS;
const UNFINISHED = [TaskState.TASK_STATE_WORKING, TaskState.TASK_STATE_INPUT_REQUIRED];

type Listing = {
  caller: string;
  state?: TaskState;
  contextId?: string;
  /** Unix milliseconds. */
  since?: number;
  /** The `next` of the page before. */
  from?: number;
  size: number;
};

export type Tasks = ReturnType<typeof tasksOf>;

const tables = ({ db }: Pick<CellStore, "db">) => db.withTables<TaskTables>();
const rows = (store: CellStore) => tables(store).selectFrom("a2a_tasks").where("cell", "=", store.name);
const parsed = ({ detail }: { detail: string }): StoredTask => JSON.parse(detail);

const living = (store: CellStore) =>
  rows(store).where((row) => row.or([row("expires_at", "is", null), row("expires_at", ">", Date.now())]));

export const unfinishedTasks: Concerns = ({ db, cell }) => [
  tables({ db }).selectFrom("a2a_tasks").where("cell", "=", cell).where("state", "in", UNFINISHED),
];

/** A cell's A2A tasks. Of anonymous callers' it keeps a thousand at most, for an hour. */
export function tasksOf(store: CellStore) {
  return {
    find: (id: string) => find(store, id),

    /** Stores a new task and gives it, unless one has its id already. */
    add: (task: Omit<StoredTask, "updatedAt">) =>
      atomically(store, async (within) => ((await find(within, task.id)) ? undefined : save(within, task))),

    /** Changes a task in one step, if it meets the condition then. Gives it only if it was changed. */
    change: (id: string, isAllowed: (task: StoredTask) => boolean, changes: Partial<StoredTask>) =>
      atomically(store, async (within) => {
        const task = await find(within, id);
        return task && isAllowed(task) ? save(within, { ...task, ...changes }) : undefined;
      }),

    /** Those that are at work, or will be once they are approved. */
    async working(): Promise<StoredTask[]> {
      const query = living(store).select("detail").where("state", "in", UNFINISHED);
      return (await query.execute()).map(parsed).filter((task) => !isWaiting(task));
    },

    /** One caller's, the last changed first. */
    async list({ caller, state, contextId, since = 0, from = Number.MAX_SAFE_INTEGER, size }: Listing) {
      const matching = living(store)
        .where((row) => row.and({ caller, state, context_id: contextId }))
        .where("updated_at", ">=", since);
      const { total } = await matching.select(({ fn }) => fn.countAll().as("total")).executeTakeFirstOrThrow();
      const page = await matching
        .select(["seq", "detail"])
        .where("seq", "<=", from)
        .orderBy("seq", "desc")
        .limit(size + 1)
        .execute();
      return { tasks: page.slice(0, size).map(parsed), next: page[size]?.seq, total: Number(total) };
    },
  };
}

async function find(store: CellStore, id: string): Promise<StoredTask | undefined> {
  const row = await living(store).select("detail").where("id", "=", id).executeTakeFirst();
  return row && parsed(row);
}

async function save(store: CellStore, changed: Omit<StoredTask, "updatedAt">): Promise<StoredTask> {
  const task = { ...changed, updatedAt: Date.now() };
  const { id, caller, updatedAt } = task;
  const row = {
    caller: caller.id,
    seq: rows(store)
      .select((row) => row(row.fn.coalesce(row.fn.max("seq"), row.lit(0)), "+", 1).as("seq"))
      .where("caller", "=", caller.id),
    context_id: task.contextId,
    state: task.progress.state,
    updated_at: updatedAt,
    expires_at: caller.isAnonymous ? updatedAt + KEPT_FOR_MS : null,
    detail: JSON.stringify(task),
  };
  await tables(store)
    .insertInto("a2a_tasks")
    .values({ cell: store.name, id, ...row })
    .onConflict((conflict) => conflict.columns(["cell", "id"]).doUpdateSet(row))
    .execute();

  if (caller.isAnonymous) await prune(store);
  return task;
}

async function prune(store: CellStore): Promise<void> {
  const firstTooMany = await rows(store)
    .select("expires_at")
    .where("expires_at", ">", Date.now())
    .orderBy("expires_at", "desc")
    .limit(1)
    .offset(KEPT_OF_STRANGERS)
    .executeTakeFirst();
  await tables(store)
    .deleteFrom("a2a_tasks")
    .where("cell", "=", store.name)
    .where("expires_at", "<=", firstTooMany?.expires_at ?? Date.now())
    .execute();
}
