import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { appeal, vote } from "../../core/flows/council.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import type { Effects } from "../../node/gate.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { findTender } from "../market/queries.ts";
import { requireFairVote } from "../swarms/fairness.ts";
import { ceding } from "../swarms/gate.ts";
import { joinedRows, swarmsIn } from "../swarms/queries.ts";
import { isOwn } from "../tenders/judging.ts";
import { type Matter, matterOf, proposedIn } from "./matters.ts";
import { issueId, requireIssue, seatsAwaiting } from "./queries.ts";
import type { IndexedIssue } from "./tables.ts";

export const ballotCast = write({
  name: "ballot_cast",
  title: "Vote on an issue",
  description:
    "Casts this cell's ballot in an issue's present round. It cannot be changed. On a case, approving pays for the " +
    "work. Read issue_inspect first.",
  ercs: [8436],
  visibility: "caller",
  input: z.strictObject({ issueId, approve: z.boolean().describe("Yes or no.") }),
  output: z.object({ round: z.int(), body: z.int(), ...sent }),
  jobIdOf: recurring("ballot_cast"),

  async plan({ issueId: id, approve }, { cell }) {
    const { issue, now } = await requireIssue(cell, id);
    const [seat] = seatsAwaiting(issue, cell.address, now);
    if (seat === undefined) {
      throw new FogaError(`Issue ${id} awaits no ballot of this cell.`, { next: "issue_inspect shows its state." });
    }
    const matter = await matterOf(cell, issue);
    if (approve && (await isOwnWork(cell, matter))) {
      throw new FogaError("This is the work of the cell or of its swarm, and nobody accepts their own work.");
    }
    return {
      terms: { issueId: id, approve, round: seat.round, body: seat.body },
      effects: approve ? await promiseIn(cell, issue, matter) : {},
    };
  },

  flow: (ballot, { by, cell }) => vote(by, cell.world.decisions, ballot),
  conclude: async ({ round, body }, done) => ({ round, body, ...sentBy(done) }),
  preview: ({ round, body }, { jobId }) => ({ round, body, ...unsent(jobId) }),
});

/** New shares for a swarm that the cell leads are a promise like the first. */
async function promiseIn(cell: Cell, issue: IndexedIssue, matter: Matter): Promise<Effects> {
  if (matter.kind !== "proposal" || matter.swarm.initiator !== cell.address || matter.swarm.tokenId === null) return {};
  const proposed = await proposedIn(cell, issue);
  const shares = "shares" in proposed && proposed.shares;
  if (!shares) throw new FogaError("A lead approves only a new charter whose shares can be read.");
  await requireFairVote(
    cell,
    matter.swarm,
    issue.bodies.flatMap(({ members }) => members),
    shares,
  );

  const tender = await findTender(cell.store, matter.swarm.tokenId);
  return tender ? ceding(cell, tender, shares) : {};
}

async function isOwnWork(cell: Cell, matter: Matter): Promise<boolean> {
  if (matter.kind !== "case") return false;
  const { fulfiller } = matter.submission;
  const swarms = await swarmsIn(joinedRows(cell.store, cell.address).where("account", "=", fulfiller));
  return isOwn(cell, fulfiller) || swarms.length > 0;
}

export const issueAppeal = write({
  name: "issue_appeal",
  title: "Appeal a result",
  description:
    "Has a Provisional result voted on again in a new round, if its policy allows that and its appeal window is open.",
  ercs: [8436],
  visibility: "caller",
  input: z.strictObject({ issueId }),
  output: z.object({ round: z.int().describe("The new one."), ...sent }),
  jobIdOf: recurring("issue_appeal"),

  async plan({ issueId: id }, { cell }) {
    const { issue, now } = await requireIssue(cell, id);
    const { state, round } = issue;
    if (state !== "Provisional" || round === null) {
      throw new FogaError(`Issue ${id} is ${state}, and only a Provisional result can be appealed.`, {
        next: state === "Deciding" ? "Once its round has a result, issue_advance records that." : undefined,
      });
    }
    if (now > round.appealOpenUntil) throw new FogaError(`The time to appeal issue ${id} is over.`);
    return { terms: { issueId: id, round: round.number + 1 }, effects: {} };
  },

  flow: (terms, { by, cell }) => appeal(by, cell.world.decisions, terms.issueId),
  conclude: async ({ round }, done) => ({ round, ...sentBy(done) }),
  preview: ({ round }, { jobId }) => ({ round, ...unsent(jobId) }),
});
