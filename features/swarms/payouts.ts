import { type Address, decodeFunctionData, erc20Abi, type Hex, toFunctionSelector } from "viem";
import { max, min, sum } from "../../core/amounts.ts";
import { ETHER } from "../../core/cell/caps.ts";
import { swarmAccountAt } from "../../core/standards/swarms/contracts.ts";
import { atomically } from "../../core/store/store.ts";
import { isBuiltAs } from "../../core/world/code.ts";
import type { Cell } from "../../node/cell.ts";
import { book, type LedgerSource, ledgerOf, type NewEntry, unbook } from "../earnings/ledger.ts";
import { positionOf, tenderSource } from "../earnings/tenders.ts";
import { joinedRows, swarmsIn, workOf } from "./queries.ts";
import { isPaid } from "./shares.ts";
import type { IndexedSwarm } from "./tables.ts";

export const SOURCE = "swarm";
/** Begins the name of the fact that says how far a swarm's payouts are booked. */
export const CURSOR = "swarm-payouts:";
const TRANSFER = toFunctionSelector("transfer(address,uint256)");
const TRANSFER_LENGTH = 2 + 2 * (4 + 64);

type Execution = { target: Address; value: bigint; data: Hex; result: Hex };

/** Any contract can take a call that looks like a transfer, so only the tender's token counts. */
function paymentIn({ target, value, data, result }: Execution, token?: Address) {
  if (value > 0n) return { account: target, asset: ETHER, amount: String(value) };
  if (target !== token || !data.startsWith(TRANSFER) || data.length < TRANSFER_LENGTH || !isPaid(result))
    return undefined;
  const [account, amount] = decodeFunctionData({ abi: erc20Abi, data }).args as [Address, bigint];
  return { account, asset: target, amount: String(amount) };
}

/** The last block in which an ended swarm paid. Undefined while some of its reward may yet be recovered. */
async function spentAt(cell: Cell, swarm: IndexedSwarm): Promise<bigint | undefined> {
  const { asset, rewardPerCompletion: reward = 0n } = (await workOf(cell.store, swarm))?.tender.terms ?? {};
  const payouts = await payoutsOf(cell, swarm);
  if (sum(payouts.filter((paid) => paid.asset === asset).map(({ amount }) => amount)) < reward) return undefined;
  return max(swarm.changedBlock, BigInt(payouts.at(-1)?.block ?? 0));
}

/**
 * Books all that a swarm's account has paid, each as its receiver's income. The index follows fixed addresses only, so
 * this keeps a cursor of its own, and reads again just the blocks that a reorganization could still change.
 */
export async function bookPayouts(cell: Cell, swarm: IndexedSwarm, head: bigint): Promise<void> {
  const { store, world, chain } = cell;
  const { swarmId: subject, account, tokenId } = swarm;
  const cursor = CURSOR + subject;
  const fromBlock = (await store.facts.get<bigint>(cursor)) ?? swarm.formedBlock;
  const toBlock = swarm.state === "DISSOLVED" ? ((await spentAt(cell, swarm)) ?? head) : head;
  if (account === null || fromBlock > toBlock) return;

  const entries: NewEntry[] = [];
  // Other code could tell of payments that it never made.
  if (await isBuiltAs(world.reader, account, "SwarmAccount")) {
    const { asset: token, skill = null } = (await tenderSource.about(cell, String(tokenId ?? -1n))) ?? {};
    const paying = swarmAccountAt(world.reader, account);
    const range = { fromBlock, toBlock };
    for (const log of (await Promise.all([paying.scan("Executed", range), paying.scan("Recovered", range)])).flat()) {
      const paid = paymentIn(log.args, token);
      if (paid === undefined) continue;
      const at = Number((await world.reader.at(log.blockNumber).block()).timestamp) * 1000;
      const place = { position: positionOf(log), block: Number(log.blockNumber), tx_hash: log.transactionHash };
      entries.push({ ...paid, ...place, source: SOURCE, subject, kind: "income", at, skill });
    }
  }

  await atomically(store, async ({ db, facts }) => {
    await unbook(db, { source: SOURCE, subject }, fromBlock);
    for (const entry of entries) await book(db, entry);
    const unsettled = min(toBlock, head - chain.pace.finalDepth) + 1n;
    if (unsettled > fromBlock) await facts.set(cursor, unsettled);
  });
}

export async function payoutsOf({ store }: Cell, { swarmId }: IndexedSwarm) {
  const rows = ledgerOf(store.db)
    .selectFrom("ledger")
    .select(["account", "asset", "amount", "block", "tx_hash as txHash"]);
  const found = await rows
    .where((row) => row.and({ source: SOURCE, subject: swarmId }))
    .orderBy("position")
    .execute();
  return found.map((row) => ({ ...row, asset: row.asset ?? ETHER, amount: BigInt(row.amount) }));
}

export const swarmSource: LedgerSource = {
  name: SOURCE,
  async collect(cell) {
    const { number } = await cell.follower.current();
    for (const swarm of await swarmsIn(joinedRows(cell.store, cell.address))) await bookPayouts(cell, swarm, number);
  },
};
