import type { Address, Hex } from "viem";
import { decode, detailsOf, encode, type Storable } from "./encoding.ts";
import { BOOKKEEPING, hashText, journalOf } from "./journal.ts";
import { Conflict, operationsOf } from "./operations.ts";
import { type Database, inTransaction, nextSeq, oldestFirst } from "./schema.ts";

export type JobStatus = "accepted" | "running" | "done" | "failed" | "rejected" | "cancelled";

/** What a job holds while it is open. Its operations take over their part of `value` and `fees`. */
export type Reserve = {
  value: bigint;
  fees: bigint;
  tokens?: Record<Address, bigint>;
  /** The obligation that it takes on, such as `tender:7`. */
  commitment?: string;
};

/** A caller's unit of work. Its operations are keyed `job:<id>:<step>`. */
export type Job = {
  id: string;
  kind: string;
  caller: string;
  input: Storable;
  inputHash: Hex;
  status: JobStatus;
  reserve: Reserve;
  /** The lease that it was accepted under, with the contracts to which that confines its later stages. */
  lease?: { id: string; contracts?: Address[] };
  /** What was settled when it was accepted, so that a resume does the same work. */
  terms?: Storable;
  /** Its receipt waits for a witness's seal. */
  isIrreversible?: boolean;
  /** It was open in a backup, so any stage that the backup does not have may have been sent since. */
  isRestored?: boolean;
  result?: Storable;
  error?: string;
  createdAt: number;
  updatedAt: number;
};

type NewJob = Pick<
  Job,
  "id" | "kind" | "caller" | "input" | "inputHash" | "reserve" | "lease" | "terms" | "isIrreversible"
>;

export type Jobs = ReturnType<typeof jobsOf>;

export const OPEN_JOB: JobStatus[] = ["accepted", "running"];

export const isOpen = (job: Job) => OPEN_JOB.includes(job.status);

export function jobsOf(db: Database, cell: string) {
  const rows = db.selectFrom("jobs").select("detail").where("cell", "=", cell);
  const toRow = (job: Job) => {
    const { id, caller, status, reserve } = job;
    return { cell, id, caller, status, reserve: encode(reserve), detail: encode(job) };
  };
  const all = detailsOf<Job>;

  async function find(id: string): Promise<Job | undefined> {
    const row = await rows.where("id", "=", id).executeTakeFirst();
    return row && decode<Job>(row.detail);
  }

  return {
    find,

    /** Stores a new job, or gives the one that has its id and input. To begin it as running saves a commit. */
    async accept(request: NewJob, status: "accepted" | "running" = "accepted"): Promise<Job> {
      const job: Job = { ...request, status, createdAt: Date.now(), updatedAt: Date.now() };
      await db
        .insertInto("jobs")
        .values({ ...toRow(job), seq: nextSeq(db, "jobs", cell) })
        .onConflict((conflict) => conflict.doNothing())
        .execute();

      const stored = (await find(job.id)) ?? job;
      if (stored.inputHash !== job.inputHash) throw new Conflict(`The job ${job.id}`, stored.inputHash, job.inputHash);
      return stored;
    },

    /** Moves an open job on. The first ending stands, and leaves a receipt in the journal. */
    async advance(job: Job, changes: Pick<Job, "status" | "result" | "error">): Promise<Job> {
      const changed = { ...job, ...changes, updatedAt: Date.now() };
      await inTransaction(db, async (within) => {
        const { numUpdatedRows } = await within
          .updateTable("jobs")
          .set(toRow(changed))
          .where((row) => row.and({ cell, id: job.id }))
          .where("status", "in", OPEN_JOB)
          .executeTakeFirstOrThrow();
        if (numUpdatedRows > 0n && !isOpen(changed)) await leaveReceipt(within, cell, changed);
      });
      return (await find(job.id)) ?? job;
    },

    /** The one way back from an ending: a reorganization has taken a transaction of this job off the chain. */
    async reopen(job: Job): Promise<void> {
      await db
        .updateTable("jobs")
        .set(toRow({ ...job, status: "running", result: undefined, error: undefined, updatedAt: Date.now() }))
        .where((row) => row.and({ cell, id: job.id }))
        .execute();
    },

    /** What an ended job offered in tokens can no longer be taken, so no budget counts it. */
    async releaseTokens(id: string): Promise<void> {
      const job = await find(id);
      if (job === undefined || isOpen(job)) return;
      await db
        .updateTable("jobs")
        .set(toRow({ ...job, reserve: { ...job.reserve, tokens: undefined } }))
        .where((row) => row.and({ cell, id, status: job.status }))
        .execute();
    },

    open: () => all(rows.where("status", "in", OPEN_JOB).orderBy(oldestFirst("jobs"))),

    failed: async (kind: string) => (await all(rows.where("status", "=", "failed"))).filter((job) => job.kind === kind),

    /** What each open job holds. */
    async reserves(): Promise<(Reserve & { id: string })[]> {
      const open = await rows.clearSelect().select(["id", "reserve"]).where("status", "in", OPEN_JOB).execute();
      return open.map(({ id, reserve }) => ({ ...decode<Reserve>(reserve), id }));
    },

    /** Newest first. */
    latest: ({ caller, limit }: { caller?: string; limit: number }) =>
      all((caller === undefined ? rows : rows.where("caller", "=", caller)).orderBy("seq", "desc").limit(limit)),
  };
}

/** The result is there only as a hash, since it may be an answer that is still a secret. */
async function leaveReceipt(within: Database, cell: string, job: Job): Promise<void> {
  const { id: jobId, kind: capability, caller, inputHash, status, result, error } = job;
  const sent = await operationsOf(within, cell).ofJob(jobId);
  const txHashes = sent.flatMap(({ mined }) => mined?.hash ?? []);
  const event = job.isIrreversible && status !== "rejected" ? BOOKKEEPING.irreversible : BOOKKEEPING.receipt;
  const resultHash = hashText(encode(result));
  await journalOf(within, cell).append(event, {
    jobId,
    capability,
    caller,
    inputHash,
    status,
    resultHash,
    error,
    txHashes,
  });
}
