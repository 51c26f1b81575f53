import type { Address, Hex } from "viem";
import type { CellStore } from "../../core/store/store.ts";
import { DAY_MS } from "../../core/time.ts";
import type { KeyRow } from "../../node/access/tables.ts";

/** A payment that the operator made after the backup, as far as its log tells. */
export type LostPayment = { txHash: Hex; target: Address; selector: Hex; spends: Record<Address, bigint> };

/** What the chain told of the time since the backup. */
export type Reckoning = {
  at: number;
  transactions: number;
  payments: LostPayment[];
  /** Transactions of the operator that were not mined yet, and of which nothing else is known. */
  pending: number;
};

/** A cell's last restore, and how far it has come since. Times are Unix milliseconds. */
export type Restoration = {
  backupAt: number;
  at: number;
  /** The API keys of the backup, which work again only if the owner names them. */
  keys: KeyRow[];
  /** The lost payments of an earlier restore, while they may still be repeated. */
  earlier: LostPayment[];
  reckoning?: Reckoning;
  confirmedBy?: Address;
};

/** For this long a caller may still be repeating a request that the restored store has forgotten. */
const REPEATS_MS = 7 * DAY_MS;

export const isRecent = ({ at }: Reckoning) => Date.now() < at + REPEATS_MS;

export const repeatableOf = ({ earlier, reckoning }: Restoration): LostPayment[] =>
  reckoning && !isRecent(reckoning) ? [] : [...earlier, ...(reckoning?.payments ?? [])];

const FACT = "restoration";

export const restorationOf = ({ facts }: CellStore) => facts.get<Restoration>(FACT);

export const saveRestoration = ({ facts }: CellStore, restoration: Restoration) => facts.set(FACT, restoration);
