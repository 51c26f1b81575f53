import type { Hex } from "viem";
import type { Cell } from "../../node/cell.ts";
import type { Terminal } from "../terminal.ts";
import type { Drills } from "./evidence.ts";
import type { Relay } from "./relay.ts";

/** `tokenIds` are the cases'. On a shared chain the node may take strangers' tenders too. */
type Target = { tokenIds: bigint[]; kill(): Promise<string | null>; restart(): Promise<unknown> };

/**
 * Kills the node once the chain has its first submission to a case, before it can ask for the receipt, and starts another.
 * Gives a function for the drill's record, which waits for a restart that is under way.
 */
export function armRecovery(terminal: Terminal, { store }: Cell, { hooks }: Relay, node: Target) {
  let drill: Promise<Drills["recovery"]> | undefined;

  async function killAndRestart(jobId: string, txHash: Hex) {
    const signal = await node.kill();
    const [operation] = await store.operations.ofJob(jobId);
    terminal.line(
      `Recovery drill: killed the node between the broadcast of ${jobId} and its receipt. Restarting it...`,
    );
    const restartedAt = new Date().toISOString();
    await node.restart();
    return { jobId, txHash, signal, statusAtKill: operation?.status ?? "unrecorded", restartedAt };
  }

  hooks.afterBroadcast = async (hash) => {
    const operation = (await store.operations.open()).find(({ hashes }) => hashes.includes(hash));
    const job = operation?.job === undefined ? undefined : await store.jobs.find(operation.job);
    if (drill || job?.kind !== "tender_submit" || !node.tokenIds.includes(Object(job.input).tokenId)) return;
    drill = killAndRestart(job.id, hash);
    // Whoever asks for the record meets the failure.
    drill.catch(() => {});
  };
  return async () => (await drill) ?? null;
}
