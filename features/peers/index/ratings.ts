import { type Address, parseEventLogs } from "viem";
import { type Citation, citationIn } from "../../../core/standards/identity/feedback.ts";
import type { Database } from "../../../core/store/schema.ts";
import type { Change, Projection } from "../../../node/follower/projection.ts";
import { positionOf } from "../../earnings/tenders.ts";
import { peersOf } from "../tables.ts";
import { walletAt } from "./agents.ts";
import { unratedPayments } from "./payments.ts";

/** Without a citation, it is a revocation. */
type Feedback = { client: Address; serial: number; position: number; cites?: Citation };

export const ratings: Projection<Feedback> = {
  name: "rating",
  contracts: ({ addresses, identity }) => ("8004/ReputationRegistry" in addresses ? [identity.reputation.address] : []),

  async changesOf(logs, { identity }) {
    const changes: Change<Feedback>[] = [];
    const { abi } = identity.reputation;
    for (const event of parseEventLogs({ abi, eventName: ["NewFeedback", "FeedbackRevoked"], logs })) {
      const cites = event.eventName === "NewFeedback" ? await citationIn(event.args) : undefined;
      if (cites === null) continue;
      const { agentId, clientAddress: client, feedbackIndex } = event.args;
      const detail = { client, serial: Number(feedbackIndex), position: positionOf(event), cites };
      changes.push({ subject: String(agentId), block: event.blockNumber, detail });
    }
    return changes;
  },

  async apply(db, changes) {
    const touched = new Set<number>();
    // After a reorganization they come agent by agent, and two agents' ratings may cite one payment.
    for (const { subject, detail } of changes.toSorted((a, b) => a.detail.position - b.detail.position)) {
      const id = Number(subject);
      if (await record(db, id, detail)) touched.add(id);
    }
    for (const id of touched) await recount(db, id);
  },

  async forget(db, subject) {
    for (const table of ["peer_ratings", "peer_reputations"] as const) {
      await peersOf(db).deleteFrom(table).where("id", "=", Number(subject)).execute();
    }
  },
};

/** Whether it changes the agent's figure. */
async function record(db: Database, id: number, { client, serial, position, cites }: Feedback): Promise<boolean> {
  const key = { id, client, serial };
  if (cites === undefined) {
    const revoking = peersOf(db)
      .updateTable("peer_ratings")
      .set({ is_live: 0 })
      .where((row) => row.and(key));
    return (await revoking.executeTakeFirstOrThrow()).numUpdatedRows > 0n;
  }

  const cited = unratedPayments(db, client).where("tx_hash", "=", cites.txHash).where("position", "<", position);
  for (const { name, payee, position: paidAt } of await cited.orderBy("position").execute()) {
    if ((cites.payment ?? name) !== name || payee !== (await walletAt(db, id, paidAt))) continue;
    await peersOf(db)
      .insertInto("peer_ratings")
      .values({ ...key, payment: name, score: cites.score, is_live: 1 })
      .execute();
    return true;
  }
  return false;
}

/** Each payer has one voice, however often it has paid. */
async function recount(db: Database, id: number): Promise<void> {
  const voices = await peersOf(db)
    .selectFrom("peer_ratings")
    .select(({ fn }) => [fn.avg("score").as("score"), fn.countAll().as("count")])
    .where((row) => row.and({ id, is_live: 1 }))
    .groupBy("client")
    .execute();
  await peersOf(db).deleteFrom("peer_reputations").where("id", "=", id).execute();
  if (voices.length === 0) return;

  const total = (column: "score" | "count") => voices.reduce((sum, voice) => sum + Number(voice[column]), 0);
  const figure = { score: Math.round(total("score") / voices.length), ratings: total("count"), raters: voices.length };
  await peersOf(db)
    .insertInto("peer_reputations")
    .values({ id, ...figure })
    .execute();
}
