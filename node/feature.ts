import type { SkillExecutor } from "../core/sandbox/executor.ts";
import type { Migrations } from "../core/store/schema.ts";
import type { Capability } from "./capability.ts";
import type { Cell } from "./cell.ts";
import type { Projection } from "./follower/projection.ts";
import type { Gate } from "./gate.ts";
import type { Watcher } from "./watchers/watcher.ts";

/**
 * One thing that a cell can do, with all that the node must host for it. A feature that others may extend adds a
 * field by declaration merging, and finds what they put there in `catalog.features`.
 */
export interface Feature {
  capabilities?: readonly Capability[];
  /** Asked in the order of the features, and within one feature in this order. */
  gates?: readonly Gate[];
  watchers?: readonly Watcher[];
  projections?: readonly Projection[];
  migrations?: Migrations;
  /** Ways to run skills, by the entry profile that a package names. */
  executors?: Readonly<Record<string, (cell: Cell) => SkillExecutor>>;
  /** Mends the store from the chain, before anything reads it. Every command waits for it, so it is quick as a rule. */
  onOpen?(cell: Cell): Promise<void>;
}
