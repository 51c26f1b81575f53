import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { commitsTo, documentIn } from "../../core/standards/tenders/task-document.ts";
import type { Cell } from "../../node/cell.ts";
import { address, hash, integer, wei } from "../../node/fields.ts";
import { unlessRevert } from "./changes.ts";
import { findSubmission, findTender, submissionsOf, uriOf } from "./queries.ts";
import { type IndexedTender, openUntil } from "./tender.ts";

const MAX_SUBMISSIONS = 100;

export const tenderSummary = z.object({
  tokenId: integer,
  open: z.boolean().describe("Whether it is funded and has a free slot and time for one more submission"),
  skill: z.string().nullable().describe("What its task asks for, in the demander's words; null without a task"),
  demander: address,
  rewardWei: wei,
  asset: address.describe("Zero for ether; otherwise the ERC-20 in whose units the amounts are"),
  submitBy: integer.describe("Unix seconds; 0 for none"),
  settleBy: integer.describe("Unix seconds; 0 for none"),
  maxCompletions: integer.describe("0 for no limit"),
  completions: integer,
  pending: integer.describe("Submissions that await a ruling"),
  acceptanceAuthority: address,
  cancelled: z.boolean(),
  escrowWei: wei,
  taskHash: hash,
});

export const tenderView = tenderSummary.extend({
  tdHash: hash,
  version: integer,
  taskURI: z.string(),
  task: z.unknown().describe("Null unless the URI holds the foga.task/1 document that the token commits to"),
  submissionCount: integer,
  submissions: z
    .array(
      z.object({
        id: integer,
        fulfiller: address,
        status: z.enum(["Pending", "Accepted", "Rejected"]),
        machineSettled: z.boolean(),
        resultHash: hash,
      }),
    )
    .describe(`The latest ${MAX_SUBMISSIONS}`),
});

export function summaryOf(tender: IndexedTender, now: bigint): z.output<typeof tenderSummary> {
  const { tokenId, terms, inline, completions, pending, acceptanceAuthority, cancelled, taskHash } = tender;
  return {
    tokenId,
    open: openUntil(tender) >= now,
    skill: inline && commitsTo(tender, inline) ? inline.skill : null,
    demander: tender.owner,
    rewardWei: terms.rewardPerCompletion,
    asset: terms.asset,
    submitBy: terms.submitBy,
    settleBy: terms.settleBy,
    maxCompletions: terms.maxCompletions,
    completions,
    pending,
    acceptanceAuthority,
    cancelled,
    escrowWei: tender.escrow,
    taskHash,
  };
}

/** A tender that a caller names, and the head. It may have been minted since the last poll, so a miss looks again. */
export async function requireTender({ follower, store }: Cell, tokenId: bigint) {
  for (const look of [follower.current, follower.catchUp]) {
    const head = await look();
    const tender = await findTender(store, tokenId);
    if (tender) return { tender, head };
  }
  throw new FogaError(`There is no tender ${tokenId}.`, { next: "tender_list names those that there are." });
}

/** As `requireTender`, for one of its submissions. */
export async function requireSubmission(cell: Cell, tokenId: bigint, id: bigint) {
  if ((await findSubmission(cell.store, tokenId, id)) === undefined) await cell.follower.catchUp();

  const found = await requireTender(cell, tokenId);
  const submission = await findSubmission(cell.store, tokenId, id);
  if (submission) return { ...found, submission };
  throw new FogaError(`Tender ${tokenId} has no submission ${id}.`, {
    next: "submission_list shows those that it has.",
  });
}

/** All from the index, but for the vault's balance, which a plain transfer changes without an event. */
export async function currentTender(cell: Cell, tokenId: bigint) {
  const { tender, head: block } = await requireTender(cell, tokenId);
  const escrow = await cell.world.tenders.token.read("escrowBalanceOf", [tokenId]).catch(unlessRevert(tender.escrow));
  const uri = await uriOf(cell.store, tokenId);
  const task = tender.inline && commitsTo(tender, tender.inline) ? await documentIn(uri) : null;
  return { ...tender, block, escrow, uri, task };
}

export type CurrentTender = Awaited<ReturnType<typeof currentTender>>;

export async function viewTender({ store }: Cell, tender: CurrentTender): Promise<z.output<typeof tenderView>> {
  const { tokenId, block, tdHash, version, uri: taskURI, task, submissionCount } = tender;
  const submissions = await submissionsOf(store, tokenId, MAX_SUBMISSIONS);
  return { ...summaryOf(tender, block.timestamp), tdHash, version, taskURI, task, submissionCount, submissions };
}

export const inspectTender = async (cell: Cell, tokenId: bigint) =>
  viewTender(cell, await currentTender(cell, tokenId));
