import type { Address } from "viem";
import type { Json } from "../../core/formats/json.ts";
import type { Answer } from "../catalog/answer.ts";
import type { Cell } from "../cell.ts";
import type { Tick, Watching } from "../watchers/watcher.ts";

/** A call that the catalog answered. `capability` is null when the model named none that exists. */
export type Step = { capability: string | null; input: unknown; answer: Answer };

/** A model ends a conversation by calling no tool. A limit or a failure ends it for the model. */
export type Ending = "done" | "limit" | "failure";

/** What one conversation is about. */
export type Matter = {
  /** Its part of the situation that the model is shown. */
  situation: Record<string, Json>;
  conclude(steps: readonly Step[], ending: Ending): void;
};

/** The work that a runner is there for. The runner itself knows only models, limits and the catalog. */
export type Agenda = {
  /** Tells the model what the work is, and how it is done. */
  instructions: string;
  /** Fields of a tool's input that a model neither sees nor sets. */
  withheld: Record<string, readonly string[]>;
  contracts(cell: Cell): Address[];
  start(watching: Watching): {
    /** Takes in what has happened, and says whether anything waits. It makes no RPC request. */
    notice(tick: Tick): Promise<boolean>;
    /** What waits: all in one matter of a size that a model can read or, if `isApart`, each piece in its own. */
    gather(isApart: boolean): Promise<Matter[]>;
  };
};
