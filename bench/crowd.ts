// Fills a cell's index and records directly. A chain would take minutes to mine as much, and the reads cannot tell.

import { type Address, getAddress, numberToHex, zeroHash } from "viem";
import { accountSubject, subjectKeyOf } from "../core/standards/standing/subjects.ts";
import { atomically } from "../core/store/store.ts";
import type { TenderChange } from "../features/market/changes.ts";
import { tenderProjection } from "../features/market/projection.ts";
import { findTender, uriOf } from "../features/market/queries.ts";
import { type AgentChange, agents } from "../features/peers/index/agents.ts";
import { tenderListings } from "../features/peers/index/listings.ts";
import { peersOf } from "../features/peers/tables.ts";
import type { Cell } from "../node/cell.ts";
import type { Change } from "../node/follower/projection.ts";
import { earn } from "./career.ts";

const DECISIONS = 100_000;
const AT_ONCE = 1000;
/** Ids below this are left to the chain. */
const FIRST_ID = 100;
/** So many agents are rated, attested or rare, at either size, and they are spread among the rest. */
const FEW = 50;
const TRADES = ["weather", "translation", "audit", "pricing", "search", "legal", "music"];

export const TRUST = { schemeId: zeroHash, issuers: [getAddress(numberToHex(1, { size: 20 }))] as [Address] };

/** Adds this many agents, as many copies of tender 1, of which the cell has earned every other, and 100,000 decisions. */
export async function crowd(cell: Cell, size: number): Promise<void> {
  const { number: block, timestamp } = await cell.follower.catchUp();
  const [tender, uri] = [await findTender(cell.store, 1n), await uriOf(cell.store, 1n)];
  if (tender === undefined) throw new Error("There is no tender to copy.");

  await atomically(cell.store, async (store) => {
    const { db, decisions } = store;
    const [copies, work] = [[], []] as [Change<TenderChange>[], Change<TenderChange>[]];
    for (let id = FIRST_ID; id < FIRST_ID + size; id++) {
      const at = { subject: String(id), block };
      const fields = { ...tender, tokenId: BigInt(id), minted: { ...tender.minted, logIndex: id } };
      copies.push({ ...at, detail: { kind: "set", fields, uri } });
      if (id % 2 === 0) work.push(...(await earn(cell, store, fields)).map((detail) => ({ ...at, detail })));

      const isFew = id % (size / FEW) === 0;
      const wallet = getAddress(numberToHex(id, { size: 20 }));
      const wallet_key = subjectKeyOf(accountSubject(cell.chain.id, wallet));
      const file = { reading: { registration: registrationOf(id, isFew) }, url: null, host: null };
      const changes: AgentChange[] = [
        { owner: wallet },
        { position: 0, isFallback: false, wallet, wallet_key },
        { file },
      ];
      await agents.apply(
        db,
        changes.map((detail) => ({ ...at, detail })),
        timestamp,
      );
      if (!isFew) continue;

      const standing = { id: wallet_key, subject_key: wallet_key, scheme: TRUST.schemeId, issuer: TRUST.issuers[0] };
      await peersOf(db)
        .insertInto("peer_standings")
        .values({ ...standing, level: 2, expires_at: 2 ** 40 })
        .execute();
      await peersOf(db).insertInto("peer_reputations").values({ id, score: 90, ratings: 3, raters: 2 }).execute();
    }
    await tenderProjection.apply(db, [...copies, ...work], timestamp);
    await tenderListings.apply(
      db,
      copies.map((copy) => ({ ...copy, detail: null })),
      timestamp,
    );

    const seq = await decisions.record({
      caller: "crowd",
      capability: "tender_submit",
      verdict: "refused",
      reason: "Too late.",
    });
    const decision = await db.selectFrom("decisions").selectAll().where("seq", "=", seq).executeTakeFirstOrThrow();
    for (let made = 0; made < DECISIONS; made += AT_ONCE) {
      const rows = Array.from({ length: AT_ONCE }, (_, index) => ({ ...decision, seq: seq + 1 + made + index }));
      await db.insertInto("decisions").values(rows).execute();
    }
  });
}

function registrationOf(id: number, isRare: boolean) {
  const trade = String(TRADES[id % TRADES.length]);
  return {
    name: `Agent ${id}`,
    description: `An agent for ${trade}${isRare ? ", in Icelandic" : ""}. It answers within a minute.`,
    services: [{ name: "A2A", endpoint: `https://agent-${id}.example/card.json`, version: "1.0" }],
    skills: [trade],
    takesX402: false,
    isActive: true,
    oddities: [],
  };
}
