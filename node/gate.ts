import type { Address } from "viem";
import { FogaError } from "../core/errors.ts";
import type { CellStore } from "../core/store/store.ts";
import type { Context } from "./capability.ts";
import type { Cell } from "./cell.ts";

/** What a plan would do. Gates see this and never the caller's words. A feature adds fields by declaration merging. */
export interface Effects {
  /** Ether that leaves the cell. */
  value?: bigint;
  /** Tokens that leave it, each in its smallest unit. */
  tokens?: Record<Address, bigint>;
  /** The least gas to reserve, for what the chain cannot estimate yet. Without it, 300,000 for each later stage. */
  gas?: bigint;
  /** A commitment needs a live anchor. De-risking also passes a suspension that allows it. */
  kind?: "commitment" | "derisk";
  /** What a commitment binds the cell to, such as `tender:7`. */
  subject?: string;
  /** Something owed to the cell or needed to stay alive, which no spent budget may delay. */
  isDue?: boolean;
  /** Its calls carry something of worth, such as an unrevealed answer, so they are built only for those who may act. */
  hasSecret?: boolean;
}

/** A plan as the gates see it. */
export type Proposal = {
  effects: Effects;
  /** The most that its gas can cost the operator, with room for the price to rise. */
  fees: bigint;
  /** What that gas costs at the present price. */
  likelyFees: bigint;
  /** Whether it goes through the cell's account. The guardian's stop, for one, does not. */
  isThroughAccount: boolean;
};

/** A reason to refuse. Plain text stands for good; `forNow` marks one that time alone can end. */
export type Objection = string | { reason: string; isPassing: boolean };

export const forNow = (reason: string): Objection => ({ reason, isPassing: true });

/** A gate answers with an objection, or with nothing. */
export type Gate = {
  name: string;
  check?(proposal: Proposal, context: Context): Promise<Objection | undefined>;
  /**
   * What depends on other jobs. It is asked after `check`, and again in the one transaction that accepts the job, so
   * that acts are admitted one at a time even across processes. It may read `store` and the cell's file, and no more.
   */
  admit?(proposal: Proposal, store: CellStore, cell: Cell): Promise<Objection | undefined>;
};

export type GateReport = { gate: string; ok: boolean; reason: string };

/** Ends an attempt at the gate that it names. */
export class Refusal extends FogaError {
  readonly gate: string;
  /** The same request may be allowed later. */
  readonly isPassing: boolean;

  constructor(gate: string, objection: Objection) {
    const { reason, isPassing } = typeof objection === "string" ? { reason: objection, isPassing: false } : objection;
    super(reason);
    this.gate = gate;
    this.isPassing = isPassing;
  }
}
