import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { resultHashOf } from "../../core/standards/tenders/hashlock.ts";
import { write } from "../../node/capability.ts";
import { hash, integer } from "../../node/fields.ts";
import { forNow, Refusal } from "../../node/gate.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { noteRepresented } from "../market/queries.ts";
import { findRun } from "../skills/runs.ts";
import { deliveryOf, serve } from "../tenders/delivery.ts";
import { taking } from "../tenders/take.ts";
import { delegateFor, through } from "./delegate.ts";
import { ceding } from "./gate.ts";
import { requireSwarm, seatsOf, swarmId, workOf } from "./queries.ts";

const MAX_ANSWER_LENGTH = 2 ** 20;
const START_OVER = "End it with swarm_leave, and form another.";

export const swarmSubmit = write({
  name: "swarm_submit",
  title: "Hand in a swarm's work",
  description:
    "Submits an answer to the swarm's tender in the swarm's name, after the same gates as tender_submit. Only the " +
    "lead can, once every member has joined. When the work is accepted, its running node shares out the reward.",
  ercs: [8447, 8414],
  visibility: "caller",
  input: z.strictObject({
    swarmId,
    resultHash: hash.optional().describe("As this cell's skill_run gave it."),
    answer: z
      .string()
      .min(1)
      .max(MAX_ANSWER_LENGTH)
      .optional()
      .describe("Or the answer that the members put together."),
  }),
  output: z.object({ tokenId: integer, submissionId: integer, ...sent }),
  jobIdOf: recurring("swarm_submit"),

  async plan({ swarmId: id, resultHash, answer: given }, { cell }) {
    if ((resultHash === undefined) === (given === undefined)) throw new FogaError("Give either resultHash or answer.");
    const swarm = await requireSwarm(cell, id);
    const delegate = await delegateFor(cell, swarm);
    const { tokenId, account, state, charter } = swarm;
    if (tokenId === null || account === null || charter.shares === null) {
      throw new FogaError(`Swarm ${id} was never fully formed.`, {
        next: START_OVER,
      });
    }
    if (state === "CONCLUDING" || state === "DISSOLVED") throw new FogaError(`Swarm ${id} has ended.`);
    if (await workOf(cell.store, swarm)) throw new FogaError("The swarm has already handed in its work.");

    const absent = await seatsOf(cell.store, id).where("status", "in", ["INVITED", "EXITED"]).execute();
    if (state === "FORMING" && absent.length > 0) {
      const gone = absent.find(({ status }) => status === "EXITED");
      if (gone) throw new FogaError(`${gone.account} has left, so the swarm cannot begin.`, { next: START_OVER });
      const names = absent.map((seat) => seat.account).join(", ");
      throw new Refusal("input", forNow(`The swarm begins when all have joined, and it lacks ${names}.`));
    }

    const answer = given ?? (resultHash && (await findRun(cell.store, { resultHash }))?.answer);
    if (answer === undefined) throw new FogaError("No run of this cell has this resultHash.");

    // The members' skills did the work, so the lead need not hold the task's. The other gates judge it as the cell's own.
    const { task: _, ...effects } = await taking(cell, tokenId);
    const submission = { answer, resultHash: resultHashOf(answer, cell.address), isLinked: false };
    const { ceded, says } = await ceding(cell, effects.tender, charter.shares);
    const delivery = await deliveryOf(cell, effects.tender, answer, account);
    const handed = { ...delivery, tokenId, resultHash: resultHashOf(answer, account) };
    return {
      terms: { ...handed, swarmId: id, account, delegate, ceded, isForming: state === "FORMING" },
      effects: { ...effects, submission, ceded, says, hasSecret: true },
    };
  },

  *flow({ swarmId: id, account, delegate, isForming, tokenId, resultHash, uri }, { by, cell }): Flow<bigint> {
    const { swarms, tenders } = cell.world;
    const calls = {
      ...(isForming && { activate: through(cell, [delegate], swarms.registry.call("activate", [id])) }),
      submit: through(cell, [delegate, account], tenders.token.call("submitFulfillment", [tokenId, resultHash, uri])),
    };
    return tenders.token.event("FulfillmentSubmitted", yield { by, calls }).submissionId;
  },

  async conclude({ tokenId, account, served }, done) {
    const { cell, outcome: submissionId } = done;
    if (served) await serve(cell, served, account);
    // The books should count the work before the job gives up its place in them.
    await noteRepresented(cell.store, account);
    await cell.follower.current().catch(() => {});
    return { tokenId, submissionId, ...sentBy(done) };
  },

  preview: ({ tokenId }, { jobId }) => ({ tokenId, submissionId: 0n, ...unsent(jobId) }),
});
