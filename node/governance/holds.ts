import type { Address, Hex } from "viem";
import type { Json } from "../../core/formats/json.ts";
import { detailsOf, encode } from "../../core/store/encoding.ts";
import { atomically, type CellStore } from "../../core/store/store.ts";
import type { Caller } from "../caller.ts";
import type { Proposer } from "../catalog/decisions.ts";
import { governanceTables } from "./tables.ts";

/** A hold is `released` when its job is accepted, and `refused` if the gates, asked again, will not have it. */
export const HOLD_STATUSES = ["waiting", "approved", "released", "vetoed", "withdrawn", "expired", "refused"] as const;

export type HoldStatus = (typeof HOLD_STATUSES)[number];

/** An act that waits for the owner or the guardian. Times are Unix milliseconds. */
export type Hold = {
  id: string;
  status: HoldStatus;
  caller: Caller;
  model?: Proposer;
  capability: string;
  /** As the caller gave it. */
  input: Json;
  /** Names the caller, the capability and the input together. */
  request: Hex;
  jobId: string;
  summary: string;
  reasons: string[];
  /** The output of its simulation. */
  preview: Json;
  favours?: string;
  createdAt: number;
  expiresAt: number;
  /** Who approved or vetoed it, and with what. */
  signer?: Address;
  signature?: Hex;
  /** Why its release was refused. */
  refusal?: string;
  /** The webhook has had it. */
  isTold?: boolean;
};

type Changes = Partial<Pick<Hold, "status" | "jobId" | "signer" | "signature" | "refusal" | "isTold">>;

export const OPEN_HOLD: readonly HoldStatus[] = ["waiting", "approved"];

export const isOpenHold = ({ status }: Pick<Hold, "status">) => OPEN_HOLD.includes(status);

/** A cell's holds. Nothing has to run for one to expire: that follows from its time whenever it is read. */
export function holdsOf(store: CellStore) {
  const db = governanceTables(store);
  const cell = store.name;
  const rows = db.selectFrom("holds").select("detail").where("cell", "=", cell).orderBy("at", "desc");

  async function all(query: typeof rows): Promise<Hold[]> {
    const holds = await detailsOf<Hold>(query);
    return holds.map((hold) =>
      isOpenHold(hold) && hold.expiresAt <= Date.now() ? { ...hold, status: "expired" } : hold,
    );
  }

  function having(status: HoldStatus) {
    if (status === "expired") return rows.where("status", "in", OPEN_HOLD).where("expires_at", "<=", Date.now());
    return rows.where("status", "=", status).where("expires_at", ">", isOpenHold({ status }) ? Date.now() : 0);
  }

  return {
    find: async (id: string): Promise<Hold | undefined> => (await all(rows.where("id", "=", id)))[0],

    /** The hold that answers for a request: one that is still open, or one that ended under this job's id. */
    standing: async (request: Hex, jobId: string) =>
      (await all(rows.where("request", "=", request))).find((hold) => isOpenHold(hold) || hold.jobId === jobId),

    /** The hold that a job came from. */
    releasedAs: async (jobId: string): Promise<Hold | undefined> =>
      (await all(rows.where("job", "=", jobId).where("status", "=", "released")))[0],

    /** Newest first. */
    list({ status, caller, limit = 1000 }: { status?: HoldStatus; caller?: string; limit?: number }) {
      const query = (status ? having(status) : rows).limit(limit);
      return all(caller === undefined ? query : query.where("caller", "=", caller));
    },

    async add(hold: Hold): Promise<void> {
      const { id, caller, request, jobId: job, status, createdAt: at, expiresAt, capability, summary } = hold;
      const row = { cell, id, caller: caller.id, request, job, status, at, expires_at: expiresAt };
      await db
        .insertInto("holds")
        .values({ ...row, detail: encode(hold) })
        .execute();
      await store.journal.append("hold-waiting", { id, caller: caller.id, capability, request, summary, expiresAt });
    },

    /** Changes a hold in one step, if it then has one of these statuses. Gives it only if it was changed. */
    change: (id: string, from: readonly HoldStatus[], changes: Changes): Promise<Hold | undefined> =>
      atomically(store, async (within) => {
        const found = await holdsOf(within).find(id);
        if (found === undefined || !from.includes(found.status)) return undefined;

        const hold = { ...found, ...changes };
        await governanceTables(within)
          .updateTable("holds")
          .set({ status: hold.status, job: hold.jobId, detail: encode(hold) })
          .where((row) => row.and({ cell, id }))
          .execute();
        const { status, ...detail } = changes;
        if (status) await within.journal.append(`hold-${status}`, { id, ...detail });
        return hold;
      }),
  };
}
