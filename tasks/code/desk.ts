import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { listRuns, readRun } from "../../agent/harness/history.ts";
import { openRepository, type Repository, repositoryRoot } from "../../agent/harness/repository.ts";
import { isResumable, type Run } from "../../agent/harness/state.ts";
import { FogaError } from "../../core/errors.ts";
import { assertWritableFolder } from "../../core/files.ts";
import { fogaHome } from "../../core/places.ts";
import { type CellStore, openStore } from "../../core/store/store.ts";
import { PROGRAM } from "../invocation.ts";
import { command, type Terminal } from "../terminal.ts";

/** What each `code` command works with. */
export type Desk = { store: CellStore; terminal: Terminal; json: boolean };

/** The user's coding history, which lies where no sandbox can read it. */
export async function openHistory() {
  const dir = join(fogaHome(), "code");
  await assertWritableFolder(dir);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const store = await openStore(join(dir, "history.db"));
  return { store: store.cell("code"), close: store.close };
}

export const atDesk = <T>({ json }: { json: boolean }, work: (desk: Desk) => Promise<T>) =>
  command(json, async (terminal) => {
    const { store, close } = await openHistory();
    return work({ store, terminal, json }).finally(close);
  });

export async function withRepository<T>(from: string, work: (repository: Repository) => Promise<T>): Promise<T> {
  const repository = await openRepository(from);
  return work(repository).finally(repository.close);
}

export const here = () => repositoryRoot(process.cwd());

/** The run of this id, or else the latest of this repository. */
export async function runNamed({ store }: Desk, typed: string | undefined): Promise<Run> {
  const id = typed?.trim().toLowerCase() ?? (await listRuns(store.db, await here()))[0];
  if (id !== undefined) return readRun(store.db, id);
  throw new FogaError("This repository has no runs.", { next: `Start one with \`${PROGRAM} code "GOAL"\`.` });
}

export async function latestResumable({ store }: Desk): Promise<Run | undefined> {
  for (const id of await listRuns(store.db, await here())) {
    const run = await readRun(store.db, id);
    if (isResumable(run)) return run;
  }
  return undefined;
}

export function candidateOf({ id, candidate }: Run) {
  if (candidate) return candidate;
  throw new FogaError(`The run ${id} has made no candidate.`, { next: `See \`${PROGRAM} code status ${id}\`.` });
}
