import { max, sum } from "../amounts.ts";
import type { Jobs } from "./jobs.ts";
import type { Operation, Operations } from "./operations.ts";

export type Spending = {
  /** Ether that operations confirmed in the period moved out of the cell. */
  value: bigint;
  /** Fees of everything mined in the period, reverted attempts included. */
  fees: bigint;
  /** What unfinished work may still spend, whenever it began. */
  reserved: { value: bigint; fees: bigint };
};

const etherOf = (operation: Operation) => (operation.status === "failed" ? 0n : operation.value);
const feesOf = (operation: Operation) => (operation.mined ? operation.feesPaid : operation.feeReserve);

export async function spending(operations: Operations, jobs: Jobs, from: Date, to: Date): Promise<Spending> {
  const mined = (await operations.changedBetween(from, to)).filter((operation) => operation.mined);
  const open = await operations.open();
  const reserved = { value: sum(open.map(etherOf)), fees: sum(open.map(feesOf)) };

  // An operation takes over part of its job's reserve, so each job adds only what is left of it.
  for (const { id, reserve } of await jobs.open()) {
    const taken = await operations.ofJob(id);
    reserved.value += max(0n, reserve.value - sum(taken.map(etherOf)));
    reserved.fees += max(0n, reserve.fees - sum(taken.map(feesOf)));
  }
  return { value: sum(mined.map(etherOf)), fees: sum(mined.map(feesOf)), reserved };
}
