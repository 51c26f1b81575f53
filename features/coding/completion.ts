import { jcs } from "../../core/formats/json.ts";
import { resultHashOf } from "../../core/standards/tenders/hashlock.ts";
import { committedTask } from "../../core/standards/tenders/task-document.ts";
import type { Cell } from "../../node/cell.ts";
import type { Watcher } from "../../node/watchers/watcher.ts";
import { findTender, ownWork, uriOf } from "../market/queries.ts";
import type { IndexedSubmission } from "../market/tender.ts";
import { runFor } from "./runs.ts";
import { codeInput, isCodingOpen } from "./terms.ts";

/** Completes a coding run when the chain shows that its tender accepted that very patch. It sends nothing. */
export const completionWatcher: Watcher = {
  name: "code-completion",
  contracts: (cell) => (isCodingOpen(cell) ? [cell.world.tenders.token.address] : []),

  start({ cell }) {
    const seen = new Set<string>();
    return async ({ logs, isAfresh }) => {
      if (!isCodingOpen(cell) || !(isAfresh || logs.length > 0)) return;
      for (const submission of await ownWork(cell.store, cell.address, "Accepted")) {
        const key = `${submission.tokenId}:${submission.resultHash}`;
        if (!seen.has(key)) await complete(cell, submission);
        seen.add(key);
      }
    };
  },
};

async function complete({ store, world }: Cell, { tokenId, id, fulfiller, resultHash }: IndexedSubmission) {
  const tender = await findTender(store, tokenId);
  const task = tender && (await committedTask(await uriOf(store, tokenId), tender));
  const { data: input } = codeInput.safeParse(task?.input);
  const runId = input && (await runFor(store, input));
  if (runId === undefined) return;

  const { readRun } = await import("../../agent/harness/history.ts");
  const { status, candidate } = await readRun(store.db, runId);
  if (status !== "accepted" || resultHashOf(jcs({ patch: candidate?.patch }), fulfiller) !== resultHash) return;

  const { completeRun } = await import("../../agent/harness/authority.ts");
  const where = { chainId: world.chainId, token: world.tenders.token.address };
  const evidence = { ...where, tokenId: String(tokenId), submissionId: String(id), resultHash };
  await completeRun(store.db, runId, { name: "tender", confirm: async () => evidence });
}
