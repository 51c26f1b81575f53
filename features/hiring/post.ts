import { type Address, type Hex, zeroAddress, zeroHash } from "viem";
import { z } from "zod";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { postTender, type TenderOffer, taskOf } from "../../core/flows/post-tender.ts";
import { type Done, write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address, hash, integer, wei } from "../../node/fields.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { effectsOf, notePoster, offerOf, payment, seconds, taskFields } from "../tenders/offer.ts";
import { byChecker, checkerCriteria } from "./checker.ts";
import { byCouncil, byPerson, requireCouncil } from "./people.ts";
import { byRerun, requireRepeatable } from "./rerun.ts";

const DAY = 86_400;
const SHORTEST_WINDOW = 600;
/** The token stores a URI as a contract's code. */
const MAX_URI_LENGTH = 24_575;

export const hiringFields = {
  ...taskFields,
  reward: payment,
  checker: z
    .string()
    .min(1)
    .max(MAX_URI_LENGTH)
    .optional()
    .describe('A public JavaScript module: export default ({ input, answer }) => true, or "why not".'),
  judgedBy: z
    .enum(["checker", "rerun", "person", "council"])
    .optional()
    .describe("How the work is judged. It can be left out when a checker is given."),
  judge: address
    .optional()
    .describe("Who rules: another cell, a person or a council's adapter. By default, this cell."),
  submitIn: seconds.default(DAY).describe("Seconds from now in which work can be submitted."),
  judgmentWindowSeconds: seconds
    .min(SHORTEST_WINDOW)
    .default(3 * DAY)
    .describe("How long the judge has to reject a submission. After that it is paid, whatever it is."),
};

type Request = z.output<z.ZodObject<typeof hiringFields>>;
type Acceptance = Extract<TenderOffer["acceptance"], { judge: Address }>;
export type Offer = TenderOffer & { acceptance: Acceptance; submitBy: bigint };

export const tenderPosted = z.object({
  tokenId: integer,
  taskHash: hash,
  judge: address,
  asset: address.describe("Zero for ether."),
  rewardWei: wei.describe("In the asset's smallest unit."),
  submitBy: integer,
  settleBy: integer,
  recordId: hash.nullable(),
  next: z.string().describe("What must happen for junk not to be paid."),
  ...sent,
});

export const tenderPost = write({
  name: "tender_post",
  title: "Hire a skill",
  description:
    "Offers a reward for an answer that the cell does not have, to be judged by a checker, by a rerun on another " +
    "cell, by a person or by a council. Work that is not rejected in time is paid, so the judge's node must be " +
    "running. The same request never posts twice: give a new jobId for another. Next, submission_list shows what came.",
  ercs: [8414, 8444],
  visibility: "caller",
  input: z.strictObject(hiringFields),
  output: tenderPosted,

  async plan(request, { cell }) {
    const terms = await judgedOffer(cell, request, await acceptanceOf(cell, request));
    return { terms, effects: effectsOf(terms) };
  },

  flow: (offer: Offer, { by, cell }) => postTender(by, cell.world, offer),
  conclude: posted,
  preview: unposted,
});

export async function judgedOffer(cell: Cell, request: Request, acceptance: Acceptance): Promise<Offer> {
  const { now, ...offered } = await offerOf(cell, request);
  const submitBy = now + BigInt(request.submitIn);
  const judgmentWindow = BigInt(request.judgmentWindowSeconds);
  // The last submission can still be accepted for the whole of its window.
  const offer = { ...offered, acceptance, submitBy, settleBy: submitBy + judgmentWindow, judgmentWindow };

  const { length } = taskOf(cell.world, offer).uri;
  if (length <= MAX_URI_LENGTH) return offer;
  throw new FogaError(`The task would take ${length} characters on chain, where ${MAX_URI_LENGTH} fit.`, {
    next: "Shorten the checker or the input.",
  });
}

export async function posted(offer: Offer, done: Done<{ tokenId: bigint; taskHash: Hex; recordId: Hex | null }>) {
  const { tokenId, taskHash, recordId } = done.outcome;
  await notePoster(done, tokenId);
  return { tokenId, taskHash, ...publicTerms(done.cell, offer), recordId, ...sentBy(done) };
}

export function unposted(offer: Offer, { jobId, cell }: { jobId: string; cell: Cell }) {
  const { taskHash } = taskOf(cell.world, offer);
  const recordId = offer.record ? zeroHash : null;
  return { tokenId: 0n, taskHash, ...publicTerms(cell, offer), recordId, ...unsent(jobId) };
}

/** Refuses a judge for whom no node would do the judging. */
export async function requireNode({ world }: Cell, judge: Address, way: string): Promise<void> {
  if ((await unlessReverted(world.cell.account(judge).read("REVISION"))) !== null) return;
  throw new FogaError(`${judge} is not a cell's account, so no node would run the ${way} and junk would be paid.`);
}

/** Each way is tried as far as it can be before any money moves. */
async function acceptanceOf(cell: Cell, request: Request): Promise<Acceptance> {
  const { checker, judgedBy = checker && "checker", judge = cell.address } = request;
  if (!judgedBy) throw new FogaError("Nothing says how the work is judged.", { next: "Give checker or judgedBy." });
  if (checker !== undefined && judgedBy !== "checker") {
    throw new FogaError(`The work is judged by ${judgedBy}, so the checker would never run.`, {
      next: "Give only one.",
    });
  }
  if (judge === cell.world.tenders.hashlock.address) {
    throw new FogaError("A hashlock cannot judge.", { next: "For an answer that you know, use tender_mint." });
  }

  if (judgedBy === "checker" || judgedBy === "rerun") await requireNode(cell, judge, judgedBy);

  switch (judgedBy) {
    case "checker":
      if (checker === undefined) throw new FogaError("The work is judged by a checker, but none is given.");
      return { judge, profile: byChecker.profile, criteria: await checkerCriteria(cell, checker, request.input) };
    case "rerun":
      if (judge === cell.address)
        throw new FogaError("A rerun needs another cell as judge.", { next: "Give its address." });
      await requireRepeatable(cell, request.packageHash);
      return { judge, profile: byRerun.profile };
    case "person":
      return { judge, profile: byPerson.profile };
    case "council":
      await requireCouncil(cell, judge, BigInt(request.judgmentWindowSeconds));
      return { judge, collective: true, profile: byCouncil.profile };
  }
}

function publicTerms(cell: Cell, offer: Offer) {
  const { acceptance, token, reward, submitBy, settleBy, judgmentWindow } = offer;
  const next = `${dutyOf(cell, acceptance)} Work that is not rejected within ${judgmentWindow} s is paid.`;
  return { judge: acceptance.judge, asset: token?.address ?? zeroAddress, rewardWei: reward, submitBy, settleBy, next };
}

function dutyOf({ address: buyer }: Cell, { judge, profile }: Acceptance): string {
  if (profile === byCouncil.profile) return "Keep this cell's node running, which opens a case on each submission.";
  if (profile === byPerson.profile) return `Have ${judge === buyer ? "someone" : judge} rule on each submission.`;
  if (judge === buyer) return "Keep this cell's node running.";
  return `The node of ${judge} must be running, with ${buyer} in its policy.hiring.judgesFor.`;
}
