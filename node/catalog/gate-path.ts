import { max } from "../../core/amounts.ts";
import { quoteFees } from "../../core/sender/fees.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Context, Write } from "../capability.ts";
import type { Cell } from "../cell.ts";
import { type Effects, type Gate, type GateReport, type Proposal, Refusal } from "../gate.ts";
import type { Rehearsal } from "./acting.ts";
import { refusalOf } from "./refusals.ts";

const GAS_PER_STEP = 300_000n;

/** The chain's own estimate sizes the reserve, since the same call can cost several times more on another chain. */
export async function proposalOf(
  { signer }: Write,
  effects: Effects,
  { acting: { cell }, stage, gas: estimated = GAS_PER_STEP }: Rehearsal,
): Promise<Proposal> {
  const isThroughAccount = stage ? stage.by.address === cell.address : signer === "operator";
  const gas = max(effects.gas ?? 0n, stage ? estimated + GAS_PER_STEP * BigInt(stage.later?.length ?? 0) : 0n);
  if (signer !== "operator" || gas === 0n) return { effects, isThroughAccount, fees: 0n, likelyFees: 0n };

  // The quote allows for twice the base fee, so the present price is halfway from the tip to it.
  const { maxFeePerGas, maxPriorityFeePerGas } = await quoteFees(cell.chain);
  const likelyFees = (gas * (maxFeePerGas + maxPriorityFeePerGas)) / 2n;
  return { effects, isThroughAccount, fees: gas * maxFeePerGas, likelyFees };
}

/** The last gate: the chain's answer to the rehearsal. */
export const walletGate = ({ stage, failure }: Rehearsal): Gate[] =>
  stage ? [{ name: "wallet", check: async () => failure?.message }] : [];

/** Asks each gate in turn, and adds it to `reports` when it passes. The first refusal is thrown. */
export async function passGates(gates: readonly Gate[], proposal: Proposal, context: Context, reports: GateReport[]) {
  const { cell } = context;
  for (const gate of gates) {
    try {
      const objection = (await gate.check?.(proposal, context)) ?? (await gate.admit?.(proposal, cell.store, cell));
      if (objection !== undefined) throw new Refusal(gate.name, objection);
    } catch (error) {
      throw refusalOf(error, gate.name);
    }
    reports.push({ gate: gate.name, ok: true, reason: "passed" });
  }
}

/** The gates' last word, inside the transaction that accepts the job. */
export async function admit(gates: readonly Gate[], proposal: Proposal, store: CellStore, cell: Cell): Promise<void> {
  for (const gate of gates) {
    const objection = await gate.admit?.(proposal, store, cell);
    if (objection !== undefined) throw new Refusal(gate.name, objection);
  }
}
