import type { Hex } from "viem";
import { z } from "zod";
import { min } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import { measure } from "../../core/measurement/measure.ts";
import { chargeRef, type Ledgers, rewardRef, timeOf } from "../../core/measurement/payments.ts";
import { MAX_ENTRIES } from "../../core/measurement/receipt.ts";
import type { Window } from "../../core/standards/units/assertions.ts";
import { firstBlockOf } from "../../core/world/book.ts";
import type { Context } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { identityOf } from "../birth/identity.ts";
import { completeLedger } from "../earnings/entries.ts";
import { type Kind, ledgerOf } from "../earnings/ledger.ts";
import { ESCROW, LEDGER_SOURCE } from "../services/calls.ts";

/** Its type tells the command line that both forms are plain text, and not JSON. */
const moment = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], "must be like 2026-03-31 or 2026-03-31T12:00:00Z")
  .meta({ type: "string" });

export const period = {
  from: moment.describe("The first UTC day, or a time"),
  to: moment.optional().describe("The last UTC day, or a time (default: now)"),
  withGas: z.boolean().default(true).describe("Also list the cell's transactions, and state the net"),
};

type Period = { from: string; to?: string; withGas: boolean };

const LAST_SECOND_OF_A_DAY = 86_399n;

const secondsAt = (text: string) => BigInt(Math.max(0, Math.floor(Date.parse(text) / 1000)));

/** A period that is not over yet ends now, so that no later payment can make its receipt incomplete. */
function windowOf({ from, to }: Period, now: bigint): Window {
  const end = to === undefined ? now : min(now, secondsAt(to) + (to.includes("T") ? 0n : LAST_SECOND_OF_A_DAY));
  if (secondsAt(from) <= end) return { start: secondsAt(from), end };
  throw new FogaError("`from` is later than `to`, or than the chain's time.");
}

/** The first block of this time or later, by halving. It is past the head if there is none yet. */
async function blockFrom(ledgers: Ledgers, time: bigint, head: bigint): Promise<bigint> {
  let [low, high] = [ledgers.fromBlock ?? 0n, head + 1n];
  while (low < high) {
    const blockNumber = (low + high) / 2n;
    if ((await timeOf(ledgers, { blockNumber })) < time) low = blockNumber + 1n;
    else high = blockNumber;
  }
  return low;
}

export const ledgersOf = ({ world, book }: Cell): Ledgers => ({
  units: world.units,
  tenders: world.tenders,
  escrows: world.addresses[ESCROW] ? [world.disputes.escrow] : [],
  fromBlock: firstBlockOf(book),
});

async function entriesOf({ store, address }: Cell, kind: Kind, [first, next]: [bigint, bigint]) {
  const entries = await ledgerOf(store.db)
    .selectFrom("ledger")
    .select(["source", "subject", "tx_hash"])
    .where((row) => row.and({ account: address, kind }))
    .where((row) => row.between("block", Number(first), Number(next) - 1))
    .orderBy("block")
    .orderBy("position")
    .limit(MAX_ENTRIES + 1)
    .execute();
  if (entries.length <= MAX_ENTRIES) return entries;
  throw new FogaError(`A receipt lists ${MAX_ENTRIES} ${kind} entries at most, and this period has more.`, {
    next: kind === "gas" ? "Measure a shorter period, or set withGas to false." : "Measure a shorter period.",
  });
}

/** The books name a reward by its tender, and a receipt names it by its submission too. */
async function rewardsIn({ world, address }: Cell, txHash: Hex): Promise<string[]> {
  const { token } = world.tenders;
  const accepted = token.events("FulfillmentAccepted", (await world.reader.receipt(txHash)) ?? { logs: [] });
  return accepted.filter(({ fulfiller }) => fulfiller === address).map((reward) => rewardRef(token.address, reward));
}

/** The cell's own receipt. Its books say where to look, and the chain decides what counts. */
export async function measureCell(asked: Period, context: Context) {
  const { cell } = context;
  await completeLedger(context);
  const head = await cell.follower.current();
  const window = windowOf(asked, head.timestamp);
  const ledgers = ledgersOf(cell);
  const blocks = await Promise.all([
    blockFrom(ledgers, window.start, head.number),
    blockFrom(ledgers, window.end + 1n, head.number),
  ]);

  const income = await entriesOf(cell, "income", blocks);
  const from = (name: string) => income.filter(({ source }) => source === name);
  const rewards = await Promise.all(from("tender").map(({ tx_hash }) => rewardsIn(cell, tx_hash)));
  const charges = from(LEDGER_SOURCE).map(({ subject }) =>
    chargeRef(cell.world.disputes.escrow.address, BigInt(subject)),
  );
  const others = new Set(income.map(({ source }) => source)).difference(new Set(["tender", LEDGER_SOURCE]));
  const fees = asked.withGas ? await entriesOf(cell, "gas", blocks) : [];

  const { unitId } = await identityOf(cell.store);
  const request = {
    unit: { unitId, version: await cell.world.units.registry.read("latestVersion", [unitId]) },
    window,
    payments: [...rewards.flat(), ...charges],
    transactions: fees.map(({ tx_hash }) => tx_hash),
    missing: ["model fees", "what the unit paid for others' work", ...[...others].map((name) => `${name} income`)],
  };
  return measure({ ...ledgers, fromBlock: blocks[0] }, request);
}
