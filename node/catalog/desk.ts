import type { Cell } from "../cell.ts";
import { describeFailure } from "../failures.ts";
import { type Hold, holdsOf } from "../governance/holds.ts";
import { holderOf } from "../governance/leases.ts";
import { postToOwners } from "../governance/post.ts";
import type { Answer } from "./answer.ts";

const RETRY_MS = 30_000;
const WEBHOOK_TIMEOUT_MS = 10_000;

/** Sees holds through: it tells the owner of those that wait, and sends the approved ones through the gates again. */
export function createDesk(cell: Cell, invoke: (hold: Hold, patienceMs?: number) => Promise<Answer>) {
  const holds = holdsOf(cell.store);
  const running = new Set<Promise<void>>();
  const pausedUntil = new Map<string, number>();

  /** Does it in the background, unless it is under way or was lately tried. */
  function attend(hold: Hold, work: (hold: Hold) => Promise<unknown>): void {
    const key = `${hold.id} ${hold.status}`;
    if (pausedUntil.has(key)) return;

    pausedUntil.set(key, hold.expiresAt);
    const run = work(hold)
      .catch((error) => cell.log.warn({ hold: hold.id, ...describeFailure(error) }, "A hold could not be attended to"))
      .then(() => {
        pausedUntil.set(key, Date.now() + RETRY_MS);
        running.delete(run);
      });
    running.add(run);
  }

  async function callWebhook({ id, caller, capability, summary, reasons, expiresAt, isTold }: Hold): Promise<void> {
    const { webhook } = cell.config.governance;
    if (webhook === undefined || isTold) return;

    const hold = { holdId: id, caller: holderOf(caller), capability, summary, reasons };
    const notice = { schema: "foga.hold-notice/1", chainId: cell.chain.id, cell: cell.address, ...hold };
    await postToOwners(cell, webhook, { ...notice, expiresAt: new Date(expiresAt).toISOString() }, WEBHOOK_TIMEOUT_MS);
    await holds.change(id, ["waiting"], { isTold: true });
  }

  /** A refusal that time can end leaves the hold approved, to be tried again until it expires. */
  async function release(hold: Hold, patienceMs?: number): Promise<Answer> {
    const answer = await invoke(hold, patienceMs);
    // A hold that is still approved here had its work done meanwhile, as a due or by a repeated request.
    if (answer.ok) await holds.change(hold.id, ["approved"], { status: "released" });
    else if (!answer.passing) await holds.change(hold.id, ["approved"], { status: "refused", refusal: answer.reason });
    return answer;
  }

  return {
    release,
    announce: (hold: Hold) => attend(hold, callWebhook),

    async resume(canRelease: (hold: Hold) => boolean): Promise<void> {
      for (const [key, until] of pausedUntil) if (until <= Date.now()) pausedUntil.delete(key);
      for (const hold of (await holds.list({ status: "approved" })).filter(canRelease)) attend(hold, release);
      if (cell.config.governance.webhook === undefined) return;
      for (const hold of await holds.list({ status: "waiting" })) attend(hold, callWebhook);
    },

    idle: async () => void (await Promise.all(running)),
  };
}
