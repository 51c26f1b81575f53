import type { Address } from "viem";
import type { Stage } from "../../core/flows/flow.ts";
import { quoteFees } from "../../core/sender/fees.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Context, Write } from "../capability.ts";
import type { Cell } from "../cell.ts";
import { type Effects, type Gate, type GateReport, type Proposal, Refusal } from "../gate.ts";
import { refusalOf } from "./refusals.ts";

const GAS_PER_CALL = 300_000n;

export async function proposalOf(cell: Cell, { signer }: Write, effects: Effects, stage?: Stage): Promise<Proposal> {
  const calls = stage ? Object.keys(stage.calls).length + (stage.later?.length ?? 0) : 0;
  const gas = signer === "operator" ? (effects.gas ?? GAS_PER_CALL * BigInt(calls)) : 0n;
  const fees = gas === 0n ? 0n : gas * (await quoteFees(cell.chain)).maxFeePerGas;
  return { effects, fees, isThroughAccount: stage ? stage.by.address === cell.address : signer === "operator" };
}

type Passage = { gates: readonly Gate[]; proposal: Proposal; stage?: Stage; as?: Address; reports: GateReport[] };

/**
 * Asks each gate in turn, and last the chain itself, by a dry run from the real signer. The first refusal is thrown.
 * Calls built for another account spend nothing of the cell's, so only the dry run concerns them.
 */
export async function passGates({ gates, proposal, stage, as, reports }: Passage, context: Context): Promise<void> {
  const { cell } = context;
  const wallet: Gate = { name: "wallet", check: async () => void (await stage?.by.simulate(stage.calls)) };

  for (const gate of [...(as ? [] : gates), ...(stage ? [wallet] : [])]) {
    try {
      const reason = (await gate.check?.(proposal, context)) ?? (await gate.admit?.(proposal, cell.store, cell));
      if (reason !== undefined) throw new Refusal(gate.name, reason);
    } catch (error) {
      throw refusalOf(error, gate.name);
    }
    reports.push({ gate: gate.name, ok: true, reason: "passed" });
  }
}

/** The gates' last word, inside the transaction that accepts the job. */
export async function admit(gates: readonly Gate[], proposal: Proposal, store: CellStore, cell: Cell): Promise<void> {
  for (const gate of gates) {
    const reason = await gate.admit?.(proposal, store, cell);
    if (reason !== undefined) throw new Refusal(gate.name, reason);
  }
}
