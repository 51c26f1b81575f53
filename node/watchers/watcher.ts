import { type Address, type Hex, type Log, pad } from "viem";
import type { BlockHeader } from "../../core/chain/reader.ts";
import type { Answer } from "../catalog/answer.ts";
import type { Cell } from "../cell.ts";
import type { Concerns } from "./concerns.ts";

/** What a watcher works with. `invoke` is the catalog's, as caller `watcher`, and is its only way to act. */
export type Watching = { cell: Cell; invoke(name: string, input: unknown): Promise<Answer> };

/** What has happened since a watcher's last turn. The index holds everything up to `head`. */
export type Tick = {
  head: BlockHeader;
  /** The new logs of the watcher's `contracts`. */
  logs: readonly Log[];
  /** Whatever it remembers may be wrong: this is its first turn, its last one failed, or the chain reorganized. */
  isAfresh: boolean;
};

/** The head's number and time, and the number of the last head at which the watcher had a turn or needed none. */
export type Moment = { block: number; now: number; since: number };

/**
 * Routine work that needs no model. It gets a turn for each new block, and every few seconds without one; never two
 * at once. A turn with nothing to do makes no RPC request. One that throws is logged and tried again, ever more slowly.
 */
export type Watcher = {
  name: string;
  /** One process at a time fills a cell's post. A watcher that only some processes have needs a post of its own. */
  post?: string;
  contracts?(cell: Cell): Address[];
  /**
   * With these it rests while they find no row for its cell, so that idle cells cost a host no statements. It still has
   * a turn when it starts afresh, when its `contracts` have logs, and every few minutes.
   */
  concerns?: Concerns<Moment>;
  /** For a cell whose file gives it work that `concerns` cannot see. */
  neverRests?(cell: Cell): boolean;
  /**
   * Gives the function that takes each turn, and that may remember what it learned in the last. It is called whenever
   * this process takes the post. Once `lost` fires, another may have the post, even in the middle of a turn.
   */
  start(watching: Watching, lost?: AbortSignal): (tick: Tick) => Promise<void>;
};

/** Whether one of a log's topics is one of these addresses, ids or event selectors. */
export const mentions = ({ topics }: Log, words: readonly Hex[]) =>
  topics.some((topic) => words.some((word) => pad(word).toLowerCase() === topic));
