import type { Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import type { SpecificationPin } from "../../core/standards/safety/types.ts";
import type { CellStore } from "../../core/store/store.ts";

/** The ids that a cell got at its birth. */
export type Identity = {
  agentId: bigint;
  bindingId: Hex;
  recordId: Hex;
  unitId: bigint;
  specification: SpecificationPin;
  /** The block in which its account was created. */
  bornAt: bigint;
};

const FACT = "identity";

export const findIdentity = (store: CellStore) => store.facts.get<Identity>(FACT);

export const saveIdentity = (store: CellStore, identity: Identity) => store.facts.set(FACT, identity);

export async function identityOf(store: CellStore): Promise<Identity> {
  const identity = await findIdentity(store);
  if (identity !== undefined) return identity;
  throw new FogaError("The store does not know this cell's birth.", {
    next: "Name the cell's own store in its file, or fill this one with `foga store restore`. Without a backup, `foga cell init` reads the cell's ids from the chain.",
  });
}

export async function updateIdentity(store: CellStore, changes: Partial<Identity>): Promise<void> {
  await saveIdentity(store, { ...(await identityOf(store)), ...changes });
}
