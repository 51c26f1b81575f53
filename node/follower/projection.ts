import type { Address, Log } from "viem";
import type { Storable } from "../../core/store/encoding.ts";
import type { Database } from "../../core/store/schema.ts";
import type { World } from "../../core/world/world.ts";
import type { GroupName } from "../groups.ts";

/** One thing that happened to one subject, such as a tender. */
export type Change<Detail extends Storable = Storable> = { subject: string; block: bigint; detail: Detail };

/**
 * A part of the index: tables that follow from some contracts' logs, and belong to no cell. The follower keeps the
 * changes. After a reorganization it has the subjects that lost any forgotten, and applies their remaining ones again.
 */
export type Projection<Detail extends Storable = Storable> = {
  name: string;
  /** With it, the chain is read for this only while that group is open. */
  group?: GroupName;
  contracts(world: World): Address[];
  /** What these logs mean, in order. What they leave out it may read from the chain, at `stateFor(their block)`. */
  changesOf(logs: Log[], world: World, stateFor: (block: bigint) => bigint): Promise<Change<Detail>[]>;
  /** Brings the tables to a block with this time. It runs in a transaction, so it waits for nothing but `db`. */
  apply(db: Database, changes: Change<Detail>[], timestamp: bigint): Promise<void>;
  forget(db: Database, subject: string): Promise<void>;
};
