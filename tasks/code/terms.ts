import { z } from "zod";
import type { Repository } from "../../agent/harness/repository.ts";
import { freezeTask, hashOfTask, type Task, taskSchema } from "../../agent/harness/task.ts";
import { usualTerms } from "../../agent/harness/usual-terms.ts";
import { FogaError } from "../../core/errors.ts";
import { readJsonFile } from "../../core/formats/json-file.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Desk } from "./desk.ts";
import { ownAddress } from "./identity.ts";
import type { Given, termOptions } from "./options.ts";

export type TermArguments = Given<typeof termOptions> & { goal?: string };

const { shape } = taskSchema;
const TASK_FILE = {
  noun: "a valid task",
  schema: taskSchema.partial({ checks: true, authority: true }).extend({
    base: z.string().trim().min(1).optional(),
    protected: shape.protected.unwrap().optional(),
  }),
  next: "Correct it. docs/coding.md shows its form.",
};

export async function readTaskFile(path: string): Promise<Partial<Task>> {
  const draft = await readJsonFile(path, TASK_FILE);
  if (draft) return draft;
  throw new FogaError(`There is no file ${path}.`, { next: "Check its path." });
}

export const listOf = (typed: string) =>
  typed
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean);

/** A task from what was typed, then from a draft, then from what is usual in such a repository. */
export async function taskFrom(desk: Desk, repository: Repository, args: TermArguments, draft: Partial<Task> = {}) {
  const goal = args.goal ?? draft.goal;
  if (!goal?.trim())
    throw new FogaError("There is no goal.", { next: 'Say what to do, in quotes: "Fix the failing test".' });
  const base = await repository.commitOf(args.base ?? draft.base ?? "HEAD");
  const usual = await usualTerms(repository, base, args.check === undefined ? draft.checks : [args.check]);
  const task = freezeTask({
    goal,
    base,
    checks: usual.checks,
    checkSeconds: draft.checkSeconds,
    protected: args.protect === undefined ? (draft.protected ?? usual.protected) : listOf(args.protect),
    authority: args.authority ?? draft.authority ?? (await ownAddress(desk)),
  });
  if (task.authority !== "tender") return task;
  throw new FogaError("Only a cell's run can await a tender's acceptance.", { next: "Name a person's address." });
}

/** A repository's frozen tasks, and the one that is selected. */
export function shelfOf({ facts }: CellStore, root: string) {
  const [all, chosen] = [`tasks of ${root}`, `selected in ${root}`];
  const list = async () => (await facts.get<Task[]>(all)) ?? [];
  const select = (task: Task | undefined) => facts.set(chosen, task);
  return {
    list,
    select,
    selected: async () => (await facts.get<Task | null>(chosen)) ?? undefined,
    async add(task: Task) {
      const others = (await list()).filter((each) => hashOfTask(each) !== hashOfTask(task));
      await facts.set(all, [...others, task]);
      await select(task);
    },
  };
}
