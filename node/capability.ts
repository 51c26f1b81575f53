import type { Hex } from "viem";
import type { z } from "zod";
import type { Actor } from "../core/chain/actor.ts";
import type { Flow } from "../core/flows/flow.ts";
import type { Storable } from "../core/store/encoding.ts";
import type { Caller, Level, Visibility } from "./caller.ts";
import type { Catalog } from "./catalog/catalog.ts";
import type { Cell, Role } from "./cell.ts";
import { jobId } from "./fields.ts";
import type { Effects, GateReport } from "./gate.ts";
import type { GroupName } from "./groups.ts";

export type Mode = "simulate" | "build" | "act";

export type Context = {
  cell: Cell;
  caller: Caller;
  catalog: Catalog;
  /** For a plan with `hostsOf`: a person must approve what the hosts are told, so it may not pass on the caller's words. */
  needsWitness?: boolean;
};

type Common<Input extends z.ZodObject, Output extends z.ZodType> = {
  name: string;
  title: string;
  /** Models choose tools by this. Say when to use it, and what comes next. */
  description: string;
  ercs: readonly number[];
  visibility: Visibility;
  /** Set by `inGroup`. Without a group it is always there. */
  group?: GroupName;
  /** It leaves, collects or turns a crank, so it can be called, though it is not listed, while its group is closed. */
  isWayOut?: boolean;
  /** The cell's own model is not offered it. */
  isBeyondRunner?: boolean;
  /** A strict object of the fields in `fields.ts`, so that its JSON Schema is what travels. */
  input: Input;
  output: Output;
};

export type Read<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> = Common<
  Input,
  Output
> & {
  action: "read";
  /** The key that it derives something from, which the command line then loads. */
  signer?: Role;
  read(input: z.output<Input>, context: Context): Promise<z.output<Output>>;
};

/** Who makes a flow's calls. */
export type Acting = {
  cell: Cell;
  /** The cell, driven by the capability's signer; or the account that the caller named in `as`. */
  by: Actor;
  /** The signer's own key, for what is not the cell's act: administering the account, or the guardian's stop. */
  key: Actor;
};

export type OperationSummary = { operationId: string; status: string; txHash: Hex | null };

/** What a job has done by the time it concludes. `txHash` and `operationId` are its last transaction's. */
export type Done<Outcome> = Context & {
  outcome: Outcome;
  jobId: string;
  txHash: Hex;
  operationId: string;
  operations: OperationSummary[];
};

/**
 * Something that changes the world. Simulate, build and act all come from one plan: its effects go before the gates,
 * and its terms are stored with the job, so that `flow` builds the same calls after any crash.
 */
export type Write<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
  Terms extends Storable = Storable,
  Outcome = unknown,
> = Common<Input, Output> & {
  action: "act" | "admin";
  signer: Role;
  /** It only keeps holds and leases, so it needs no key, and no stop, judge or ended lease is in its way. */
  isGovernance?: true;
  /** Its calls are worth nothing without what `conclude` does, so it has no build mode. */
  isUnbuildable?: true;
  /** The level that an act needs, where its input carries the authority. */
  level?: Level;

  /** The job's id when the caller gives none. By default it follows from the input, so a repeat does nothing more. */
  jobIdOf?(input: z.output<Input>, context: Context): Promise<string>;

  /** The hosts that `plan` itself speaks to, as for a price. The gates are asked about them before it does. */
  hostsOf?(input: z.output<Input>, context: Context): Promise<string[]>;

  /** Reads what it needs and changes nothing. It may throw a `Refusal`; any other `FogaError` refuses at `input`. */
  plan(input: z.output<Input>, context: Context): Promise<{ terms: Terms; effects: Effects }>;

  /** Its transactions. Without a flow it cannot be built. */
  flow?(terms: Terms, acting: Acting): Flow<Outcome>;

  /**
   * Stores what the flow achieved, or does the work that needs no chain, and gives the output. After a crash it runs
   * again. Without it the capability only asks the gates: it makes a decision and no job, and answers with `preview`.
   */
  conclude?(terms: Terms, done: Done<Outcome>): Promise<z.output<Output>>;

  /** The output of a simulation, with `0x` for hashes and zero for ids that do not exist yet. */
  preview(terms: Terms, passed: { cell: Cell; jobId: string; gates: GateReport[] }): z.output<Output>;
};

export type Capability = Read | Write;

export function read<Input extends z.ZodObject, Output extends z.ZodType>(
  definition: Omit<Read<Input, Output>, "action">,
): Read<z.ZodObject, Output> {
  return { ...definition, action: "read" };
}

/** An act is the operator's. Only an `admin` capability has another signer. */
export function write<Input extends z.ZodObject, Output extends z.ZodType, Terms extends Storable, Outcome = undefined>(
  definition: Omit<Write<Input, Output, Terms, Outcome>, "action" | "signer"> & { admin?: "owner" | "guardian" },
): Write {
  const { admin, input, ...rest } = definition;
  return {
    ...rest,
    input: rest.conclude ? input.safeExtend({ jobId: jobId.optional() }) : input,
    action: admin ? "admin" : "act",
    signer: admin ?? "operator",
  };
}

export function modesOf(capability: Capability): Mode[] {
  if (capability.action === "read") return [];
  return capability.flow && !capability.isUnbuildable ? ["simulate", "build", "act"] : ["simulate", "act"];
}
