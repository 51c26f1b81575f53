import { FogaError } from "../core/errors.ts";
import type { CellStore } from "../core/store/store.ts";
import type { Context } from "./capability.ts";
import type { Cell } from "./cell.ts";

/** What a plan would do. Gates see this and never the caller's words. A feature adds fields by declaration merging. */
export interface Effects {
  /** Ether that leaves the cell. */
  value?: bigint;
  /** The gas to reserve. Without it, 300,000 for each call. */
  gas?: bigint;
  /** A commitment needs a live anchor. De-risking also passes a suspension that allows it. */
  kind?: "commitment" | "derisk";
  /** Something owed to the cell or needed to stay alive, which no spent budget may delay. */
  isDue?: boolean;
}

/** A plan as the gates see it. */
export type Proposal = {
  effects: Effects;
  /** The operator's fees for its gas at today's price. */
  fees: bigint;
  /** Whether it goes through the cell's account. The guardian's stop, for one, does not. */
  isThroughAccount: boolean;
};

/** A gate answers with the reason to refuse, or with nothing. */
export type Gate = {
  name: string;
  check?(proposal: Proposal, context: Context): Promise<string | undefined>;
  /**
   * What depends on other jobs. It is asked after `check`, and again in the one transaction that accepts the job, so
   * that acts are admitted one at a time even across processes. It may read `store` and the cell's file, and no more.
   */
  admit?(proposal: Proposal, store: CellStore, cell: Cell): Promise<string | undefined>;
};

export type GateReport = { gate: string; ok: boolean; reason: string };

/** Ends an attempt at the gate that it names. */
export class Refusal extends FogaError {
  readonly gate: string;

  constructor(gate: string, reason: string) {
    super(reason);
    this.gate = gate;
  }
}
