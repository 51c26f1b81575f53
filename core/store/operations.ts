import type { Selectable } from "kysely";
import type { Address, Hex } from "viem";
import { FogaError } from "../errors.ts";
import { decode, encode } from "./encoding.ts";
import { type Database, exclusively, inTransaction, nextSeq, oldestFirst, type Tables } from "./schema.ts";
import { addToSpent } from "./spent.ts";

export type OperationStatus = "prepared" | "sent" | "confirmed" | "failed";

/** One write to the chain, from the moment its key is claimed. */
export type Operation = {
  readonly cell: string;
  readonly seq: number;
  /** Counts its changes, so that of two processes that change it at once only one succeeds. */
  readonly revision: number;
  /** Its own key first, then that of each further call in its batch. */
  readonly keys: readonly [string, ...string[]];
  readonly kind: "call" | "deployment" | "transfer";
  readonly signer: Address;
  readonly job?: string;
  readonly capability?: string;
  readonly caller?: string;
  status: OperationStatus;
  requestHash?: Hex;
  /** The ether that it moves out of the cell. */
  value: bigint;
  feeReserve: bigint;
  nonce?: number;
  /** The bytes last signed, since when they have waited, and the head when the first were signed. */
  signed?: { bytes: Hex; at: number; firstAtBlock: bigint };
  /** Every hash signed for this nonce, oldest first. Whichever is mined ends the operation. */
  hashes: readonly Hex[];
  /** Set once the node refuses the write for good: hashes from `fromIndex` on only spend its nonce. */
  abandoned?: { fromIndex: number; reason: string };
  /** Broadcasts of any of its hashes. */
  attempts: number;
  replacements: number;
  mined?: { hash: Hex; block: bigint; blockHash: Hex; gasUsed: bigint };
  feesPaid: bigint;
  error?: string;
  updatedAt: number;
};

export type Claim = Pick<
  Operation,
  "keys" | "kind" | "signer" | "job" | "capability" | "caller" | "requestHash" | "value" | "feeReserve"
>;

export const OPEN_OPERATION: OperationStatus[] = ["prepared", "sent"];

const hasEnded = ({ status }: Operation) => !OPEN_OPERATION.includes(status);

/** One key was given two different requests. */
export class Conflict extends FogaError {
  constructor(key: string, stored: string, given: string) {
    super(`${key} already stands for the request ${stored}, and this request is ${given}.`, {
      next: "Repeat the first request unchanged, or give this one a key of its own.",
    });
  }
}

const fromRow = ({ cell, seq, detail }: Selectable<Tables["operations"]>): Operation => ({
  ...decode<Operation>(detail),
  cell,
  seq,
});

const toRow = (operation: Omit<Operation, "seq">) => ({
  cell: operation.cell,
  key: operation.keys[0],
  job: operation.job ?? null,
  signer: operation.signer.toLowerCase(),
  status: operation.status,
  nonce: operation.nonce ?? null,
  block: operation.mined ? Number(operation.mined.block) : null,
  revision: operation.revision,
  updated_at: operation.updatedAt,
  value: String(operation.status === "failed" ? 0n : operation.value),
  fees: String(operation.mined ? operation.feesPaid : operation.feeReserve),
  detail: encode(operation),
});

export function operationsOf(db: Database, cell: string) {
  const rows = (from: Database = db) =>
    from.selectFrom("operations").selectAll("operations").orderBy(oldestFirst("operations"));
  const ours = rows().where("cell", "=", cell);
  const all = async (query: typeof ours) => (await query.execute()).map(fromRow);

  // Nonces belong to the key, not to the cell, so these look across cells.
  const ofSigner = (signer: Address, from?: Database) => rows(from).where("signer", "=", signer.toLowerCase());

  async function find(keys: readonly string[], from?: Database): Promise<Operation | undefined> {
    const row = await rows(from)
      .innerJoin("operation_keys as named", (join) =>
        join.onRef("named.cell", "=", "operations.cell").onRef("named.seq", "=", "operations.seq"),
      )
      .where("named.cell", "=", cell)
      .where("named.key", "in", keys)
      .executeTakeFirst();
    return row && fromRow(row);
  }

  async function insert(into: Database, claim: Claim): Promise<Operation> {
    const fresh = { status: "prepared", hashes: [], attempts: 0, replacements: 0, feesPaid: 0n, revision: 0 } as const;
    const operation = { ...claim, ...fresh, cell, updatedAt: Date.now() };
    const { seq } = await into
      .insertInto("operations")
      .values({ ...toRow(operation), seq: nextSeq(into, "operations", cell) })
      .returning("seq")
      .executeTakeFirstOrThrow();
    await into
      .insertInto("operation_keys")
      .values(claim.keys.map((key) => ({ cell, key, seq })))
      .onConflict((conflict) => conflict.columns(["cell", "key"]).doUpdateSet({ seq }))
      .execute();
    return { ...operation, seq };
  }

  async function change(operation: Operation, changes: Partial<Operation>, within: Database) {
    const changed = { ...operation, updatedAt: Date.now(), ...changes, revision: operation.revision + 1 };
    const { numUpdatedRows } = await within
      .updateTable("operations")
      .set(toRow(changed))
      .where((row) => row.and({ cell: operation.cell, seq: operation.seq, revision: operation.revision }))
      .executeTakeFirstOrThrow();
    if (numUpdatedRows !== 1n) return undefined;

    if (hasEnded(operation)) await addToSpent(within, toRow(operation), -1n);
    if (hasEnded(changed)) await addToSpent(within, toRow(changed), 1n);
    return changed;
  }

  return {
    find: (key: string) => find([key]),

    /**
     * Takes a key and reserves its value and fee, in one step; or gives the operation that already holds it.
     * With `retry`, a failed operation stays on record and a new one takes over its keys.
     */
    claim: (claim: Claim, { retry = false } = {}): Promise<Operation> =>
      inTransaction(db, async (transaction) => {
        const held = await find(claim.keys, transaction);
        if (held === undefined) return insert(transaction, claim);

        const { requestHash = held.requestHash } = claim;
        if (held.requestHash !== undefined && held.requestHash !== requestHash) {
          throw new Conflict(claim.keys[0], held.requestHash, String(requestHash));
        }
        if (retry && held.status === "failed") return insert(transaction, claim);
        if (held.requestHash === requestHash) return held;
        return (await change(held, { requestHash, value: claim.value }, transaction)) ?? held;
      }),

    /** Stores the changes, unless someone else changed the operation since it was read. */
    change: (operation: Operation, changes: Partial<Operation>) =>
      inTransaction(db, (within) => change(operation, changes, within)),

    /** As `change`, and only if no other operation has that nonce. */
    takeNonce: (operation: Operation, changes: Partial<Operation> & { nonce: number }) =>
      db.transaction().execute(async (transaction) => {
        await exclusively(transaction, `nonces of ${operation.signer.toLowerCase()}`);
        const holder = ofSigner(operation.signer, transaction).where("nonce", "=", changes.nonce);
        return (await holder.executeTakeFirst()) ? undefined : change(operation, changes, transaction);
      }),

    /** The first nonce from `floor` up that none of this signer's operations has. */
    async freeNonce(signer: Address, floor: number): Promise<number> {
      const held = await ofSigner(signer).clearSelect().select("nonce").where("nonce", ">=", floor).execute();
      const taken = new Set(held.map(({ nonce }) => Number(nonce)));
      let nonce = floor;
      while (taken.has(nonce)) nonce++;
      return nonce;
    },

    /** This signer's operation with that nonce. */
    holderOf: async (signer: Address, nonce: number) => (await all(ofSigner(signer).where("nonce", "=", nonce))).at(0),

    async reload({ cell, seq }: Operation): Promise<Operation> {
      return fromRow(await rows().where("cell", "=", cell).where("seq", "=", seq).executeTakeFirstOrThrow());
    },

    /** Oldest first, with the failed attempts that a retry replaced. */
    list: () => all(ours),
    open: () => all(ours.where("status", "in", OPEN_OPERATION)),
    ofJob: (job: string) => all(ours.where("job", "=", job)),
    ofJobs: (jobs: readonly string[]) => all(ours.where("job", "in", jobs)),
    minedAfter: (block: bigint) => all(ours.where("block", ">", Number(block))),

    /** Whether anything was signed under this key, or under a key that continues it after a dot. */
    async begun(prefix: string): Promise<boolean> {
      const named = db
        .selectFrom("operation_keys")
        .select("seq")
        .where("cell", "=", cell)
        .where((row) => row.or([row("key", "=", prefix), row.between("key", `${prefix}.`, `${prefix}/`)]));
      return (await ours.where("seq", "in", named).where("nonce", "is not", null).limit(1).execute()).length > 0;
    },
  };
}
