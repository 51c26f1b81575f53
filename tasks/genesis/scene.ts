import type { Address, Hex } from "viem";
import type { Actor, Signer } from "../../core/chain/actor.ts";
import type { Call } from "../../core/chain/call.ts";
import type { Reader } from "../../core/chain/reader.ts";
import type { Decision } from "../../core/store/decisions.ts";
import type { Storable } from "../../core/store/encoding.ts";
import type { World } from "../../core/world/world.ts";
import type { Bypassed } from "./bypass.ts";
import type { Checks } from "./checks.ts";
import type { Role, RoleKey } from "./roles.ts";
import type { Step } from "./steps.ts";
import type { Terms } from "./terms.ts";

/**
 * A part of the story. It is played from its start on every run: what was already sent is answered from the store,
 * so a scene must build the same calls each time, and take whatever depends on the chain or the clock from `remember`.
 */
export type Scene<Outcome = unknown> = {
  step: Step;
  title: string;
  /** What happens, in a few sentences for the report. */
  story: string;
  play(run: Run): Promise<Outcome>;
};

export const scene = <Outcome>(definition: Scene<Outcome>) => definition;

/** A role's key, which acts in its own name or, as a `signer`, drives a cell. */
export type Player = RoleKey & Actor & { signer: Signer };

/** One of the run's mined transactions. */
export type Transaction = {
  key: string;
  step: Step;
  signer: Address;
  hash: Hex;
  block: bigint;
  gasUsed: bigint;
  feesPaid: bigint;
};

/** Who paid whom, by the names that the story uses. */
export type Payment = { from: string; to: string; wei: bigint; reason: string };

export type ZkMode = "require" | "skip";

/** What a scene plays on. */
export interface Run extends Checks {
  readonly world: World;
  readonly reader: Reader;
  readonly isDevelopment: boolean;
  readonly zk: ZkMode;
  readonly terms: Terms;
  readonly keys: Record<Role, Player>;

  /** What an earlier scene gave. */
  after<Outcome>(earlier: Scene<Outcome>): Promise<Outcome>;

  /** Computes a value on the first run and gives the stored one on every later run. Begin the name with the step. */
  remember<T extends Storable>(name: string, compute: () => T | Promise<T>): Promise<T>;

  /** The newest block's time. Anything built on it goes through `remember`. */
  now(): Promise<bigint>;

  /** Lets block time reach `timestamp`. The key, such as `T5.wait.appeal`, can be a check's `until`. */
  waitUntil(key: string, timestamp: bigint, reason: string): Promise<void>;

  /** Sends a transaction around the sender, unsimulated and with the call's fixed gas, to be mined even if it fails. */
  bypass(key: string, by: Player, call: Call): Promise<Bypassed>;

  /** Has W deploy the code that all cells share, if the world has none yet. */
  provideCellCode(step: Step): Promise<void>;

  /** What a role should hold for gas as this step begins, and what W has topped it up with in that step. */
  floorOf(role: Role, step: Step): Promise<bigint>;
  givenTo(role: Role, step: Step): Promise<bigint>;

  /** Puts a cell's decision on record, once, and gives it as the store now has it. */
  decide(key: string, decision: Decision): Promise<Decision | undefined>;

  /** The confirmed transactions of these steps, oldest first. */
  transactions(first: Step, last: Step): Promise<Transaction[]>;

  /** Adds ids, hashes or off-chain documents to the evidence. Transactions and inline documents are there already. */
  record(facts: Record<string, Storable>): void;
  paid(payment: Payment): void;

  /** Tells whoever is watching what a slow piece of work is doing. */
  progress(message: string): void;
}
