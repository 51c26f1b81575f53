import {
  type Address,
  erc20Abi,
  getAddress,
  type Hex,
  parseEventLogs,
  parseTransaction,
  type RpcTransaction,
  type TransactionReceipt,
} from "viem";
import { max, sum } from "../../core/amounts.ts";
import { ETHER } from "../../core/cell/caps.ts";
import { FogaError } from "../../core/errors.ts";
import { feesOf } from "../../core/sender/outcome.ts";
import { atomically, type CellStore } from "../../core/store/store.ts";
import { firstBlockOf } from "../../core/world/book.ts";
import type { Cell } from "../../node/cell.ts";
import type { Spends } from "../../node/gate.ts";
import { defaultLease } from "../../node/governance/leases.ts";
import { entriesOf, totalOf, usesOf } from "../../node/governance/uses.ts";
import { type LostPayment, type Restoration, restorationOf, saveRestoration } from "./restoration.ts";

/** A transaction of the operator's that the store does not have. `at` is its time by this machine's clock. */
type Lost = { receipt: TransactionReceipt; signer: Address; nonce: number; input: Hex; at: number };

const CALLER = "restore";

/** Books what the operator did after the backup, once. Gives the restoration as it then stands, if there was one. */
export async function reconcile(cell: Cell): Promise<Restoration | undefined> {
  const restoration = await restorationOf(cell.store);
  if (restoration === undefined || restoration.reckoning) return restoration;

  // These are counted first, so that one which is mined meanwhile is in at least one of the two.
  const pending = await countUnknownPending(cell);
  const lost = await lostTransactions(cell);
  return atomically(cell.store, async (store) => {
    const latest = await restorationOf(store);
    if (latest?.reckoning) return latest;

    for (const transaction of lost) await enter(cell, store, transaction);
    const payments = lost.flatMap(({ receipt }) => paymentsIn(cell, receipt));
    const reckoning = { at: Date.now(), transactions: lost.length, payments, pending };
    await store.journal.append("reconciled", { txHashes: lost.map(({ receipt }) => receipt.transactionHash), pending });
    await saveRestoration(store, { ...restoration, reckoning });
    return { ...restoration, reckoning };
  });
}

async function countUnknownPending({ chain, config, store }: Cell): Promise<number> {
  const { operator } = config.identity;
  const countAt = async (block: string) => Number(await chain.request<Hex>("eth_getTransactionCount", operator, block));
  const [mined, sent] = [await countAt("latest"), await countAt("pending")];
  let unknown = 0;
  for (let nonce = mined; nonce < sent; nonce++) if (!(await store.operations.holderOf(operator, nonce))) unknown++;
  return unknown;
}

/** The account logs each call that it makes, so this needs no archive. An operator that was since replaced counts too. */
async function lostTransactions({ chain, account, book, store, config }: Cell): Promise<Lost[]> {
  await chain.pin.poll();
  const head = await chain.reader.block();
  const operations = store.db.selectFrom("operations").where("cell", "=", store.name);
  const { block } = await operations.select(({ fn }) => fn.max("block").as("block")).executeTakeFirstOrThrow();
  const fromBlock = max(firstBlockOf(book), BigInt(block ?? 0) - chain.pace.finalDepth);
  if (fromBlock > head.number) {
    throw new FogaError(
      `The restored store has a transaction in block ${block}, and the chain ends at ${head.number}.`,
      {
        next: "Use an endpoint that has caught up with the chain.",
      },
    );
  }

  const logs = await account.scan("Executed", { fromBlock, toBlock: head.number });
  const calls = logs.filter(({ args }) => args.caller !== config.identity.owner);
  const lost: Lost[] = [];
  for (const hash of new Set(calls.map(({ transactionHash }) => transactionHash))) {
    const sent = await chain.request<RpcTransaction | null>("eth_getTransactionByHash", hash);
    const receipt = await chain.receipt(hash);
    if (sent === null || receipt === null) {
      throw new FogaError(`The endpoint has the logs of ${hash}, but not that transaction.`, {
        next: "Try again, or use an endpoint that keeps all transactions since the backup.",
      });
    }
    const [signer, nonce] = [getAddress(sent.from), Number(sent.nonce)];
    if ((await store.operations.holderOf(signer, nonce))?.hashes.includes(hash)) continue;

    const { timestamp } = await chain.reader.at(receipt.blockNumber).block();
    lost.push({
      receipt,
      signer,
      nonce,
      input: sent.input,
      at: Date.now() - Number(head.timestamp - timestamp) * 1000,
    });
  }
  return lost;
}

/** Ether that went with its calls, tokens that they took, and tokens that the account signed away. */
function spendsIn({ account, address }: Cell, receipt: TransactionReceipt): Spends {
  const transfers = parseEventLogs({ abi: erc20Abi, eventName: "Transfer", logs: receipt.logs });
  const spends = totalOf([
    { [ETHER]: sum(account.events("Executed", receipt).map(({ value }) => value)) },
    ...transfers
      .filter(({ args }) => args.from === address)
      .map((log) => ({ [getAddress(log.address)]: log.args.value })),
    ...account.events("SignedSpendRegistered", receipt).map(({ token, amount }) => ({ [token]: amount })),
  ]);
  return Object.fromEntries(entriesOf(spends).filter(([, amount]) => amount > 0n));
}

function paymentsIn(cell: Cell, receipt: TransactionReceipt): LostPayment[] {
  const spends = spendsIn(cell, receipt);
  if (entriesOf(spends).length === 0) return [];
  const txHash = receipt.transactionHash;
  return cell.account.events("Executed", receipt).map(({ target, selector }) => ({ txHash, target, selector, spends }));
}

/** Gives it a job and an operation, as if this store had sent it, so that every budget and the books count it. */
async function enter(cell: Cell, store: CellStore, { receipt, signer, nonce, input, at }: Lost): Promise<void> {
  const { operations, jobs } = store;
  const { transactionHash: hash, blockNumber: block, blockHash, gasUsed } = receipt;

  const rival = await operations.holderOf(signer, nonce);
  if (rival?.signed && parseTransaction(rival.signed.bytes).data === input) {
    // It is that operation with higher fees, and its own job will find it.
    await operations.change(rival, { hashes: [...rival.hashes, hash] });
    return;
  }

  const id = `${CALLER}:${hash}`;
  const spends = spendsIn(cell, receipt);
  const { [ETHER]: value = 0n, ...tokens } = spends;
  const reserve = { value, fees: 0n, tokens };
  const job = await jobs.accept({ id, kind: CALLER, caller: CALLER, input: {}, inputHash: hash, reserve }, "running");
  await usesOf(store).record(id, { lease: defaultLease(CALLER), spends, effects: {} }, false, at);

  const claim = { kind: "call", signer, job: id, caller: CALLER, value, feeReserve: 0n } as const;
  await operations.change(await operations.claim({ ...claim, keys: [`job:${id}:lost`] }), {
    status: "confirmed",
    nonce,
    hashes: [hash],
    mined: { hash, block, blockHash, gasUsed },
    feesPaid: feesOf(receipt),
    updatedAt: at,
  });
  await jobs.advance(job, { status: "done" });
}
