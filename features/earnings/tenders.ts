import { type Address, type Log, parseEventLogs } from "viem";
import type { World } from "../../core/world/world.ts";
import type { Projection } from "../../node/follower/projection.ts";
import { findTender } from "../market/queries.ts";
import { book, type Kind, type LedgerSource, type NewEntry, unbook } from "./ledger.ts";

const SOURCE = "tender";
/** More than a block can hold. */
const LOGS_IN_A_BLOCK = 1_000_000;

/** Tells a log's entry from every other of its subject, and orders them. */
export const positionOf = ({ blockNumber, logIndex }: Pick<Log, "blockNumber" | "logIndex">) =>
  Number(blockNumber) * LOGS_IN_A_BLOCK + Number(logIndex);

const eventsIn = (logs: Log[], { tenders }: World) =>
  parseEventLogs({
    abi: tenders.token.abi,
    eventName: ["FulfillmentAccepted", "TenderFunded", "EscrowReclaimed", "ResidualReclaimed"],
    logs,
  });

/** A reward is income once it is accepted, also if it cannot be delivered yet and waits as a credit. */
function movementIn({ eventName, args }: ReturnType<typeof eventsIn>[number]): [Kind, Address, bigint] {
  switch (eventName) {
    case "FulfillmentAccepted":
      return ["income", args.fulfiller, args.reward];
    case "TenderFunded":
      return ["spend", args.funder, args.amount];
    case "EscrowReclaimed":
      return ["refund", args.funder, args.amount];
    case "ResidualReclaimed":
      return ["refund", args.owner, args.amount];
  }
}

/** It reads nothing but the logs, since nearly all of a world's payments are other accounts'. */
export const tenderPayments: Projection<NewEntry> = {
  name: "tender payments",
  contracts: (world) => [world.tenders.token.address],

  changesOf: async (logs, world) =>
    eventsIn(logs, world).map((event) => {
      const [kind, account, amount] = movementIn(event);
      const { blockNumber, blockTimestamp, transactionHash: tx_hash } = event;
      const [subject, block] = [String(event.args.tokenId), Number(blockNumber)];
      const place = { source: SOURCE, subject, position: positionOf(event), block, tx_hash };
      const at = blockTimestamp ? Number(blockTimestamp) * 1000 : null;
      return { subject, block: blockNumber, detail: { ...place, at, kind, account, amount: String(amount) } };
    }),

  async apply(db, changes) {
    for (const { detail } of changes) await book(db, detail);
  },

  forget: (db, subject) => unbook(db, { source: SOURCE, subject }),
};

export const tenderSource = {
  name: SOURCE,
  async about({ store }, tokenId) {
    const tender = await findTender(store, BigInt(tokenId));
    return tender && { asset: tender.terms.asset, skill: tender.inline?.skill.replace(/\p{C}/gu, " ") ?? null };
  },
} satisfies LedgerSource;
