import type { Address } from "viem";
import { detailsOf, encode } from "../../core/store/encoding.ts";
import { atomically, type CellStore } from "../../core/store/store.ts";
import type { Caller } from "../caller.ts";
import type { Spends } from "../gate.ts";
import { governanceTables } from "./tables.ts";

export const WITNESSES = ["none", "rollback", "human"] as const;

/** What a lease allows. Where a list or a limit is absent, the lease sets none; folders, commands and tools are named. */
export type LeaseTerms = {
  holder: string;
  capabilities?: string[];
  contracts?: Address[];
  hosts?: string[];
  folders: string[];
  commands: string[];
  tools: string[];
  /** In the lease's whole life. */
  calls?: number;
  /** In its whole life too. What is within this is never held for its size. */
  spend?: Spends;
  witness: (typeof WITNESSES)[number];
};

/**
 * Everyone has a `default` lease, and the owner or the guardian can put a `granted` one in its place. A `standing` one
 * covers what must always be possible, and cannot be revoked.
 */
export type Lease = LeaseTerms & {
  id: string;
  kind: "default" | "granted" | "standing";
  grantedBy?: Address;
  expiresAt?: number;
  revokedAt?: number;
};

const DEFAULT = "default:";
const USUAL = { folders: [], commands: [], tools: [], witness: "none" } satisfies Partial<LeaseTerms>;

/** Watchers share one caller's name, and each has a lease of its own. */
export const holderOf = ({ id, watcher }: Pick<Caller, "id" | "watcher">) => (watcher ? `${id}:${watcher}` : id);

export const defaultLease = (holder: string): Lease => ({ ...USUAL, id: DEFAULT + holder, kind: "default", holder });

export const standingLease = (id: "dues" | "own-key" | "governance", holder: string): Lease => ({
  ...USUAL,
  id,
  kind: "standing",
  holder,
});

export function statusOf({ revokedAt, expiresAt = Number.POSITIVE_INFINITY }: Lease): "live" | "revoked" | "expired" {
  if (revokedAt !== undefined) return "revoked";
  return expiresAt > Date.now() ? "live" : "expired";
}

/** A cell's leases. The store is asked at each act, so a change holds at once, in every process. */
export function leasesOf(store: CellStore) {
  const db = governanceTables(store);
  const cell = store.name;
  const rows = db.selectFrom("leases").select("detail").where("cell", "=", cell).orderBy("at", "desc");
  const all = detailsOf<Lease>;
  const insert = (lease: Lease) =>
    db.insertInto("leases").values({ cell, id: lease.id, holder: lease.holder, at: Date.now(), detail: encode(lease) });

  return {
    /** The stored ones, newest first. */
    list: (holder?: string) => all(holder === undefined ? rows : rows.where("holder", "=", holder)),

    /** A granted lease, or anyone's default. */
    async find(id: string): Promise<Lease | undefined> {
      const [stored] = await all(rows.where("id", "=", id));
      return stored ?? (id.startsWith(DEFAULT) ? defaultLease(id.slice(DEFAULT.length)) : undefined);
    },

    /** Does nothing the second time. */
    grant: (lease: Lease) =>
      atomically(store, async (within) => {
        if (await leasesOf(within).find(lease.id)) return;
        await leasesOf(within).save(lease);
        await within.journal.append("lease-granted", lease);
      }),

    revoke: (lease: Lease, by: string) =>
      atomically(store, async (within) => {
        await leasesOf(within).save({ ...lease, revokedAt: Date.now() });
        await within.journal.append("lease-revoked", { id: lease.id, holder: lease.holder, by });
      }),

    async save(lease: Lease): Promise<void> {
      await insert(lease)
        .onConflict((conflict) => conflict.columns(["cell", "id"]).doUpdateSet({ detail: encode(lease) }))
        .execute();
    },
  };
}
