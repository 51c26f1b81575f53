import type { Expression } from "kysely";
import { type Address, type Hex, type Log, parseEventLogs } from "viem";
import type { Database } from "../../../core/store/schema.ts";
import type { Change, Projection } from "../../../node/follower/projection.ts";
import { ledgerOf } from "../../earnings/ledger.ts";
import { positionOf } from "../../earnings/tenders.ts";
import { peersOf } from "../tables.ts";

type Place = { position: number; tx_hash: Hex };
type Reward = Place & { name: string; payee: Address; is_unjudged: number };

const placeOf = (log: Log<bigint, number, false>): Place => ({
  position: positionOf(log),
  tx_hash: log.transactionHash,
});

async function forget(db: Database, subject: string): Promise<void> {
  await peersOf(db).deleteFrom("peer_payments").where("subject", "=", subject).execute();
}

/** Anyone may fund a tender. A reward counts as the payment of whoever had put in the most. */
async function chiefFunder(db: Database, tokenId: string, before: number): Promise<Address | undefined> {
  const fundings = ledgerOf(db)
    .selectFrom("ledger")
    .select(["account", "amount"])
    .where((row) => row.and({ source: "tender", subject: tokenId, kind: "spend" }))
    .where("position", "<", before)
    .orderBy("position");

  const totals = new Map<Address, bigint>();
  for (const { account, amount } of await fundings.execute()) {
    totals.set(account, (totals.get(account) ?? 0n) + BigInt(amount));
  }
  return [...totals].sort(([, a], [, b]) => Number(b - a))[0]?.[0];
}

export const tenderPayments: Projection<Reward> = {
  name: "reward",
  contracts: ({ tenders }) => [tenders.token.address],
  forget: (db, tokenId) => forget(db, `tender:${tokenId}`),

  async changesOf(logs, { tenders: { token } }) {
    const nameOf = ({ tokenId, submissionId }: Record<"tokenId" | "submissionId", bigint>) =>
      `tender:${tokenId}:${submissionId}`;
    const unjudged = new Set(token.events("FulfillmentClaimedUnjudged", { logs }).map(nameOf));
    return parseEventLogs({ abi: token.abi, eventName: "FulfillmentAccepted", logs })
      .filter(({ args }) => args.reward > 0n)
      .map((event) => {
        const name = nameOf(event.args);
        const detail = {
          ...placeOf(event),
          name,
          payee: event.args.fulfiller,
          is_unjudged: Number(unjudged.has(name)),
        };
        return { subject: String(event.args.tokenId), block: event.blockNumber, detail };
      });
  },

  async apply(db, changes) {
    for (const { subject, detail } of changes) {
      const payer = await chiefFunder(db, subject, detail.position);
      if (payer === undefined) continue;
      await peersOf(db)
        .insertInto("peer_payments")
        .values({ ...detail, payer, subject: `tender:${subject}` })
        .execute();
    }
  },
};

type CallChange = Place | { payer: Address; payee: Address };

/** A call's charge is a payment once it is released. Until then a dispute can take it back. */
export const callPayments: Projection<CallChange> = {
  name: "charge",
  contracts: ({ addresses, disputes }) => ("8471/ADRFServiceEscrow" in addresses ? [disputes.escrow.address] : []),
  forget,

  changesOf: async (logs, { disputes }) =>
    parseEventLogs({ abi: disputes.escrow.abi, eventName: ["CallOpened", "Released"], logs })
      .filter(({ args }) => args.amount > 0n)
      .map(
        (event): Change<CallChange> => ({
          subject: `call:${event.args.callId}`,
          block: event.blockNumber,
          detail:
            event.eventName === "Released" ? placeOf(event) : { payer: event.args.client, payee: event.args.provider },
        }),
      ),

  async apply(db, changes) {
    for (const { subject, detail } of changes) {
      await ("payer" in detail
        ? peersOf(db)
            .insertInto("peer_payments")
            .values({ ...detail, name: subject, subject, is_unjudged: 0 })
            .execute()
        : peersOf(db).updateTable("peer_payments").set(detail).where("name", "=", subject).execute());
    }
  },
};

/** One payer's payments that no rating has cited yet. */
export const unratedPayments = (db: Database, payer: Address | Expression<Address>) =>
  peersOf(db)
    .selectFrom("peer_payments")
    .select(["name", "payee", "position", "tx_hash"])
    .where("payer", "=", payer)
    .where("payee", "!=", payer)
    .where("position", "is not", null)
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("peer_ratings").select("payment").whereRef("payment", "=", "peer_payments.name"))),
    )
    .$narrowType<Place>();
