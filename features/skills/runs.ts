import type { Kysely } from "kysely";
import type { Hex } from "viem";
import type { Json } from "../../core/formats/json.ts";
import { decode, encode } from "../../core/store/encoding.ts";
import type { CellStore } from "../../core/store/store.ts";

/** A finished run. Whoever learns `answer` can settle its tender, so only `caller` and the operator may be shown it. */
type StoredRun = {
  jobId: string;
  caller: string;
  skill: string;
  packageHash: Hex;
  input: Json;
  tokenId?: bigint;
  answer: string;
  /** The answer's SHA-256: what a hashlock commits to. */
  answerHash: Hex;
  /** What is submitted. It covers the cell's address too, so nobody else can hand it in. */
  resultHash: Hex;
  /** What ran it, for its receipt. */
  worker: string;
};

type RunQuery = { answerHash: Hex } | { resultHash: Hex };

type Tables = {
  skill_runs: {
    cell: string;
    job: string;
    at: number;
    answer_hash: string;
    result_hash: string;
    detail: string;
  };
};

export async function createRunTable(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable("skill_runs")
    .addColumn("cell", "text", (column) => column.notNull())
    .addColumn("job", "text", (column) => column.notNull())
    .addColumn("at", "bigint")
    .addColumn("answer_hash", "text")
    .addColumn("result_hash", "text")
    .addColumn("detail", "text")
    .addPrimaryKeyConstraint("skill_runs_key", ["cell", "job"])
    .execute();
  for (const column of ["answer_hash", "result_hash"]) {
    await db.schema.createIndex(`skill_runs_by_${column}`).on("skill_runs").columns(["cell", column, "at"]).execute();
  }
}

/** A job that runs again after a crash replaces its own earlier run. */
export async function saveRun({ db, name: cell }: CellStore, run: StoredRun): Promise<void> {
  const row = {
    at: Date.now(),
    answer_hash: run.answerHash,
    result_hash: run.resultHash,
    detail: encode(run),
  };
  await db
    .withTables<Tables>()
    .insertInto("skill_runs")
    .values({ cell, job: run.jobId, ...row })
    .onConflict((conflict) => conflict.columns(["cell", "job"]).doUpdateSet(row))
    .execute();
}

/** The newest run that fits. A `resultHash` may be either kind: a hashlock's, or a judge's. */
export async function findRun(store: CellStore, query: RunQuery): Promise<StoredRun | undefined> {
  if ("answerHash" in query) return newestWith(store, "answer_hash", query.answerHash);
  return (await newestWith(store, "result_hash", query.resultHash)) ?? findRun(store, { answerHash: query.resultHash });
}

export async function countRuns({ db, name }: CellStore): Promise<number> {
  const rows = db.withTables<Tables>().selectFrom("skill_runs").where("cell", "=", name);
  return Number((await rows.select(({ fn }) => fn.countAll().as("count")).executeTakeFirstOrThrow()).count);
}

async function newestWith({ db, name }: CellStore, column: keyof Tables["skill_runs"], value: string) {
  const row = await db
    .withTables<Tables>()
    .selectFrom("skill_runs")
    .select("detail")
    .where("cell", "=", name)
    .where(column, "=", value)
    .orderBy("at", "desc")
    .limit(1)
    .executeTakeFirst();
  return row && decode<StoredRun>(row.detail);
}
