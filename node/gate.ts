import type { Address } from "viem";
import type { Calls } from "../core/chain/call.ts";
import { FogaError } from "../core/errors.ts";
import type { CellStore } from "../core/store/store.ts";
import type { Context, Write } from "./capability.ts";
import type { Proposer } from "./catalog/decisions.ts";
import type { Cell } from "./cell.ts";
import type { Lease } from "./governance/leases.ts";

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
  /** Something owed to the cell or needed to stay alive, which no budget, lease, judge or hold may delay. */
  isDue?: boolean;
  /** A due that gives up something of the cell's. From a caller, it meets its lease and the judge like any payment. */
  isConcession?: boolean;
  /** Its calls carry something of worth, such as an unrevealed answer, so they are built only for those who may act. */
  hasSecret?: boolean;
  /** The hosts that it speaks to. */
  hosts?: readonly string[];
  /** The folders that it works in, as absolute paths with their links resolved. Only a granted lease has any. */
  folders?: readonly string[];
  /** The programs that it runs, each with its arguments. Only a granted lease has any. */
  commands?: readonly (readonly string[])[];
  /** The MCP tools that it calls, as `server/tool`. They are held unless a lease names them. */
  tools?: readonly string[];
  /** It runs a skill on an MCP server or a model, which no sandbox confines and which may send a bill. */
  isOutsideRun?: boolean;
  /** Its hosts are only asked something, and its commands work on a copy, so there is nothing to undo. */
  leavesNoTrace?: boolean;
  /** How its caller would undo it. Nothing checks this, so it satisfies a lease's witness and never spares a seal. */
  rollback?: string;
  /** Why a person must approve it, whatever the lease. */
  needsApproval?: string;
  /** A caller who gains by it, and so cannot approve it. */
  favours?: string;
  /** What the owner must know beyond these fields. An approval covers these very words, so they hold no time or price. */
  says?: string;
}

/** Amounts by asset. Ether is at the zero address. */
export type Spends = Record<Address, bigint>;

/** A plan as the gates see it. */
export type Proposal = {
  capability: Write;
  input: Record<string, unknown>;
  /** It will be done if the gates allow it, and is no dry run or mere question. */
  isAct: boolean;
  model?: Proposer;
  /** The lease that it falls under, which may have ended. */
  lease: Lease;
  effects: Effects;
  /** The ether and the tokens of its effects. */
  spends: Spends;
  /** It sends, pays, or speaks or acts outside the node. */
  isIrreversible: boolean;
  /** The calls of its first stage, and the names of the stages after it. */
  calls: Calls;
  later: readonly string[];
  /** The most that its gas can cost the operator, with room for the price to rise. */
  fees: bigint;
  /** What that gas costs at the present price. */
  likelyFees: bigint;
  /** Whether it goes through the cell's account. The guardian's stop, for one, does not. */
  isThroughAccount: boolean;
  /** In a plan, the steps before it. They are in no book yet, so a gate that keeps a total adds them. */
  earlier: readonly Proposal[];
};

/** Whether it costs the cell anything but the gas of earning and of what is due. */
export const isSpending = ({ effects: { value = 0n, tokens, kind, isDue }, fees }: Proposal) =>
  value > 0n || tokens !== undefined || (fees > 0n && kind !== "commitment" && !isDue);

/** A reason to refuse. Plain text stands for good; `forNow` marks one that time alone can end. */
export type Objection = string | { reason: string; isPassing: boolean };

export const forNow = (reason: string): Objection => ({ reason, isPassing: true });

/** A reason why a person must approve first. The later gates are still asked, and any refusal outweighs it. */
export type Concern = { concern: string };

export const holdFor = (concern: string): Concern => ({ concern });

/** A gate passes by answering nothing. */
export type Gate = {
  name: string;
  check?(proposal: Proposal, context: Context): Promise<Objection | Concern | undefined>;
  /**
   * What depends on other jobs. It is asked after `check`, and again in the one transaction that accepts the job, so
   * that acts are admitted one at a time even across processes. It may read `store` and the cell's file, and no more.
   */
  admit?(proposal: Proposal, store: CellStore, cell: Cell): Promise<Objection | Concern | undefined>;
};

export const LAYERS = ["scan", "identity", "judgment", "reach"] as const;

export type Layer = (typeof LAYERS)[number];

/** What refuses a request before it has a plan, or ends it after the gates, is in no layer. */
export type GateReport = { layer?: Layer; gate: string; ok: boolean; reason: string };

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
