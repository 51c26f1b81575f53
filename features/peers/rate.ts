import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { type Rating, rate } from "../../core/standards/identity/feedback.ts";
import { attemptAt } from "../../core/store/attempts.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { integer } from "../../node/fields.ts";
import { dutyWatcher } from "../../node/watchers/duties.ts";
import { walletAt } from "./index/agents.ts";
import { unratedPayments } from "./index/payments.ts";
import { peersOf } from "./tables.ts";
import { agentOf } from "./view.ts";

const FULL_SCORE = 100;
const LATEST_PAYMENTS = 20;

/** The agent whose figure a rating of this payment would count in. */
async function agentPaid({ store: { db } }: Cell, { payee, position }: { payee: Rating["payee"]; position: number }) {
  const agent = await agentOf(db, payee);
  return agent && (await walletAt(db, Number(agent.agentId), position)) === payee ? agent.agentId : undefined;
}

const summaryOf = ({ agentId, payment, score }: Rating) => ({ agentId, payment, score });

export const agentRate = write({
  name: "agent_rate",
  title: "Rate an agent",
  description:
    "Leaves public feedback on an agent that this cell has paid, and cites the payment. Each payment is rated once. " +
    "A running node gives accepted work 100 by itself, unless policy.peers.autoRate is false.",
  ercs: [8004],
  visibility: "caller",
  input: z.strictObject({
    payment: z
      .string()
      .regex(/^(tender:\d{1,78}:|call:)\d{1,78}$/, "must be like tender:7:1 or call:3")
      .describe("tender:<tokenId>:<submissionId>, or call:<callId>"),
    score: z.int().min(0).max(FULL_SCORE).default(FULL_SCORE).describe("0 for worthless, 100 for all that was asked"),
  }),
  output: z.object({ agentId: integer, payment: z.string(), score: z.number(), txHash: z.string() }),
  jobIdOf: ({ payment }, { cell }) =>
    attemptAt(cell.store.jobs, `agent_rate:${payment}`, ({ status }) => status === "done"),

  async plan({ payment, score }, { cell }) {
    const { timestamp } = await cell.follower.catchUp();
    const paid = await unratedPayments(cell.store.db, cell.address).where("name", "=", payment).executeTakeFirst();
    if (paid === undefined) {
      throw new FogaError(`${payment} is not a payment that this cell has made and has yet to rate.`, {
        next: "A reward counts once it is accepted, and a call's charge once it is released.",
      });
    }
    const agentId = await agentPaid(cell, paid);
    if (agentId === undefined)
      throw new FogaError(`${paid.payee} was not paid as an agent's wallet, so there is no agent to rate.`);

    const createdAt = new Date(Number(timestamp) * 1000).toISOString();
    const terms: Rating = { agentId, payment, score, payee: paid.payee, txHash: paid.tx_hash, createdAt };
    return { terms, effects: {} };
  },

  *flow(rating, { cell, by }) {
    yield { by, calls: { feedback: rate(cell.world.identity, by.address, rating) } };
  },

  conclude: async (rating, { txHash }) => ({ ...summaryOf(rating), txHash }),
  preview: (rating) => ({ ...summaryOf(rating), txHash: "0x" }),
});

/** Work that was paid only because its judge stayed silent earns no praise unasked. */
const praiseworthy = (...whose: Parameters<typeof unratedPayments>) =>
  unratedPayments(...whose).where("is_unjudged", "=", 0);

export const ratingWatcher = dutyWatcher("ratings", dueRatings, ({ db, cell }) => [praiseworthy(db, cell)]);

async function dueRatings(cell: Cell) {
  const { config, store, address, world } = cell;
  const mayRate = config.groups.includes("peers") && "8004/ReputationRegistry" in world.addresses;
  if (!mayRate || !config.policy.peers.autoRate) return [];

  const own = peersOf(store.db).selectFrom("peer_payments").select("position").where("payer", "=", address);
  const latest = own.where("position", "is not", null).orderBy("position", "desc").limit(LATEST_PAYMENTS);
  const unrated = praiseworthy(store.db, address).where("position", "in", latest);

  const dues = [];
  for (const paid of await unrated.execute()) {
    if ((await agentPaid(cell, paid)) === undefined) continue;
    dues.push({ key: `rate:${paid.name}`, capability: "agent_rate", input: { payment: paid.name } });
  }
  return dues;
}
