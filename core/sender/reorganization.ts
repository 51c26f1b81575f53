import { setTimeout as sleep } from "node:timers/promises";
import type { TransactionReceipt } from "viem";
import type { Chain } from "../chain/chain.ts";
import type { Operation } from "../store/operations.ts";
import { atomically } from "../store/store.ts";
import { OperationPending, StoreDisagrees } from "./errors.ts";
import type { Sending } from "./write.ts";

type Mined = NonNullable<Operation["mined"]>;

/** Whether another block stands in this one's place. A lower head is lag, except on a local chain that was set back. */
async function isOrphaned({ pin, reader, isDevelopment }: Chain, { block, blockHash }: Mined): Promise<boolean> {
  if (block > pin.block && block > (await pin.poll())) return isDevelopment;
  return (await reader.at(block).block()).hash !== blockHash;
}

/**
 * A transaction that reverted can be mined again after a reorganization, and succeed, beside the retry of whoever
 * was told that it had failed. So its failure stands only in a final block. A local chain may never make one.
 */
export async function hasFailedForGood({ chain }: Sending, { status, mined }: Operation): Promise<boolean> {
  if (status !== "failed") return false;
  if (mined === undefined || chain.isDevelopment) return true;
  return (await chain.pin.poll()) - mined.block >= chain.pace.finalDepth && !(await isOrphaned(chain, mined));
}

/** The receipt of a mined operation, or null if a reorganization took its block away. */
export async function recheck(sending: Sending, operation: Operation): Promise<TransactionReceipt | null> {
  const { chain } = sending;
  const { mined } = operation;
  if (mined === undefined) return null;

  const deadline = Date.now() + chain.pace.lagMs;
  for (;;) {
    const receipt = await chain.receipt(mined.hash);
    if (receipt?.blockHash === mined.blockHash) return receipt;

    const head = await chain.pin.poll();
    const isFinal = head - mined.block >= chain.pace.finalDepth;
    const isGone = head >= mined.block && (await isOrphaned(chain, mined));
    // It may have been mined again, in another block, while nobody was looking.
    if (receipt !== null || (isGone && !isFinal)) return null;
    if (isGone) throw new StoreDisagrees(operation);

    if (Date.now() >= deadline) {
      if (head < mined.block && mined.block - head <= chain.pace.finalDepth) return null;
      throw new StoreDisagrees(operation);
    }
    await sleep(chain.pace.pollMs);
  }
}

/** The chain's refusal of a job's next step proves nothing while a reorganization has an earlier step off the chain. */
export async function assertEarlierStepsStand(sending: Sending, { job, seq }: Operation): Promise<void> {
  const steps = job === undefined ? [] : await sending.store.operations.ofJob(job);
  for (const step of steps.filter((each) => each.seq < seq)) {
    const isUndone = step.status === "sent" || (step.status === "confirmed" && (await recheck(sending, step)) === null);
    if (isUndone) throw new OperationPending(step, "a reorganization removed its block.");
  }
}

/** Takes back what a reorganization undid: the operation is `sent` again, and facts derived from it are forgotten. */
export function reopen({ store }: Sending, orphaned: Operation): Promise<void> {
  return atomically(store, async ({ operations, facts, journal }) => {
    // A later write may have sent it again meanwhile, which changes its record and not its block.
    const operation = await operations.reload(orphaned);
    const { keys, mined, signed, feesPaid: feeReserve } = operation;
    if (mined === undefined || mined.blockHash !== orphaned.mined?.blockHash) return;

    const undone = { status: "sent", mined: undefined, error: undefined, feesPaid: 0n, feeReserve } as const;
    // Its fees were enough once, so its wait for a block starts afresh.
    await operations.change(operation, { ...undone, signed: signed && { ...signed, at: Date.now() } });
    await facts.forgetDerivedFrom(keys);
    await journal.append("reorganized", { key: keys[0], hash: mined.hash, block: mined.block });
  });
}

/** Checks the operations that were mined after a block, and reopens those whose blocks are gone. Gives how many it checked. */
export async function reconcile(sending: Sending, after: bigint): Promise<number> {
  const operations = await sending.store.operations.minedAfter(after);
  for (const together of Map.groupBy(operations, ({ mined }) => mined?.blockHash).values()) {
    const mined = together[0]?.mined;
    if (mined === undefined || !(await isOrphaned(sending.chain, mined))) continue;
    for (const operation of together) await reopen(sending, operation);
  }
  return operations.length;
}
