import { join } from "node:path";
import { IN_MEMORY } from "../../core/store/sqlite.ts";
import { shown } from "../terminal.ts";
import type { Network } from "../world/network.ts";

/** The genesis keeps its records in a store as one cell would. */
export const GENESIS_CELL = "genesis";

/** What goes around the genesis's sender is recorded apart. */
export const THIEF_CELL = "thief";

/** The in-process chain gets a throwaway store, so that its run can be repeated. */
export const storePathOf = ({ isEphemeral, workDir }: Network) =>
  isEphemeral ? IN_MEMORY : shown(join(workDir, "genesis.sqlite"));
