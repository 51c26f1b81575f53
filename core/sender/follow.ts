import { parseTransaction } from "viem";
import type { Fault } from "../chain/faults.ts";
import type { Operation } from "../store/operations.ts";
import { broadcast, feeCapOf, gasLimitOf, type Offered, quote, sign, type Unsigned } from "./dispatch.ts";
import { OperationPending } from "./errors.ts";
import { raiseFees } from "./fees.ts";
import { failIfDisplaced, finish, minedCount, receiptOf } from "./outcome.ts";
import type { Sending, Write } from "./write.ts";

const MAX_REPLACEMENTS = 3;

/** Between blocks only a drop can happen to a transaction, so it is looked for less often than the head. */
const QUIET_POLLS = 10;

/** Stays with a sent operation until it is confirmed or has failed, sending it again or dearer as the chain demands. */
export async function follow(sending: Sending, write: Write, offered: Offered): Promise<Operation> {
  const { chain, store, tally } = sending;
  let { operation, objection } = offered;
  let patienceEnds = Date.now() + chain.pace.receiptMs;
  let isRecovery = !offered.isFresh;

  while (operation.status === "sent") {
    const lookedAt = chain.pin.block;
    const receipt = await receiptOf(sending, operation);
    if (receipt !== null) {
      if (isRecovery) {
        tally.recovered++;
        await store.journal.append("recovered", { key: operation.keys[0], hash: receipt.transactionHash });
      }
      operation = await finish(sending, operation, receipt);
      continue;
    }

    await chain.pin.poll();
    const before = operation;
    const nextToMine = await minedCount(sending, operation);
    if (nextToMine > (operation.nonce ?? 0)) {
      operation = await failIfDisplaced(sending, operation);
      if (operation.status === "sent" && Date.now() >= patienceEnds) {
        throw new OperationPending(operation, "its nonce is used, and that block is not final yet.");
      }
    } else {
      await resendEarlier(sending, operation, nextToMine);
      ({ operation, objection } = await press(sending, write, { operation, objection }, Date.now() >= patienceEnds));
      if (operation.hashes.length > before.hashes.length) patienceEnds = Date.now() + chain.pace.receiptMs;
    }

    const wasBroadcast = operation.attempts > before.attempts;
    isRecovery &&= !wasBroadcast;
    // A chain that mines on arrival costs no wait. An endpoint that hides its pool must not be asked without pause.
    const isMined = wasBroadcast && (await receiptOf(sending, operation)) !== null;
    if (operation.status === "sent" && !isMined) await chain.awaitBlockAfter(lookedAt, objection ? 1 : QUIET_POLLS);
    operation = await store.operations.reload(operation);
  }
  return operation;
}

/** Does whatever gets an unmined operation nearer to a block. */
async function press(sending: Sending, write: Write, offered: Offered, isOutOfPatience: boolean): Promise<Offered> {
  const { chain, store } = sending;
  const { operation, objection } = offered;

  if (objection?.kind === "unfunded") {
    const why = `${operation.signer} cannot pay for it (${objection.wording}).`;
    throw new OperationPending(operation, why, "Fund that address, then run");
  }
  if (objection?.kind === "unacceptable" && !operation.abandoned) return abandon(sending, write, operation, objection);

  const isOverdue = Date.now() >= (operation.signed?.at ?? 0) + chain.pace.receiptMs;
  if (isOverdue || objection?.kind === "underpriced") {
    const replaced = await replace(sending, write, operation);
    if (!("limit" in replaced)) return replaced;
    if (isOutOfPatience) {
      await resendIfLost(sending, operation);
      await store.journal.append("limit", { key: operation.keys[0], limit: replaced.limit });
      throw new OperationPending(operation, replaced.limit);
    }
  }
  return resendIfLost(sending, operation);
}

/**
 * Nothing is mined past a nonce that the pool has lost, so earlier operations come first, also those that were mined
 * until a reorganization that nobody noticed. One that the pool still has ends the search: what follows it gets its
 * turn when it is mined, and a long queue costs no more than a short one.
 */
async function resendEarlier(sending: Sending, { signer, nonce: own = 0 }: Operation, nextToMine: number) {
  for (let nonce = nextToMine; nonce < own; nonce++) {
    const earlier = await sending.store.operations.holderOf(signer, nonce);
    if (earlier && (await resendIfLost(sending, earlier)).operation === earlier) return;
  }
}

async function resendIfLost(sending: Sending, operation: Operation): Promise<Offered> {
  const { chain, store, tally } = sending;
  const hash = operation.hashes.at(-1);
  if ((await chain.request("eth_getTransactionByHash", hash)) !== null) return { operation };

  const objection = await broadcast(sending, operation);
  if (objection) return { operation, objection };

  tally.resent++;
  await store.journal.append("resent", { key: operation.keys[0], hash, nonce: operation.nonce });
  return { operation: (await store.operations.change(operation, { attempts: operation.attempts + 1 })) ?? operation };
}

async function replace(sending: Sending, write: Write, operation: Operation): Promise<Offered | { limit: string }> {
  if (operation.replacements >= MAX_REPLACEMENTS) return { limit: `its fees were raised ${MAX_REPLACEMENTS} times.` };
  if (!write.account.signTransaction) return { limit: `higher fees need the key of ${operation.signer}.` };

  const dearer = await withHigherFees(sending, operation);
  const cap = feeCapOf(sending, write);
  if (cap !== undefined && dearer.maxFeePerGas > cap) return { limit: `higher fees would pass the cap of ${cap} wei.` };

  const offered = await offer(sending, write, operation, dearer, { replacements: operation.replacements + 1 });
  sending.tally.replaced++;
  return offered;
}

/** Later writes wait on this nonce, so it is spent on an empty transaction, which also rules out the refused one. */
async function abandon(sending: Sending, write: Write, operation: Operation, objection: Fault): Promise<Offered> {
  const nothing = { to: operation.signer, data: "0x", value: 0n, links: [] } as const;
  const gas = await gasLimitOf(sending.chain, operation.signer, nothing);
  const abandoned = { fromIndex: operation.hashes.length, reason: `The node refused it (${objection.wording}).` };
  // No pool holds the refused transaction, so this one need not outbid it.
  const { nonce, maxFeePerGas = 0n, maxPriorityFeePerGas = 0n } = parseTransaction(operation.signed?.bytes ?? "0x");
  return offer(
    sending,
    write,
    operation,
    { ...nothing, gas, nonce, maxFeePerGas, maxPriorityFeePerGas },
    { abandoned },
  );
}

async function withHigherFees(sending: Sending, { signed }: Operation): Promise<Unsigned> {
  const {
    to,
    data,
    value,
    nonce,
    gas = 0n,
    maxFeePerGas,
    maxPriorityFeePerGas,
  } = parseTransaction(signed?.bytes ?? "0x");
  return { to, data, value, nonce, gas, ...raiseFees({ maxFeePerGas, maxPriorityFeePerGas }, await quote(sending)) };
}

/** Signs another transaction for the operation's nonce, and stores it before the node sees it. */
async function offer(
  sending: Sending,
  { account }: Write,
  operation: Operation,
  unsigned: Unsigned,
  changes: Partial<Operation>,
): Promise<Offered> {
  const { operations, journal } = sending.store;
  const signed = await sign(sending, account, operation, unsigned);
  const changed = await operations.change(operation, { ...changes, ...signed, attempts: operation.attempts + 1 });
  if (changed === undefined) return { operation };

  const detail = { key: operation.keys[0], hash: changed.hashes.at(-1), maxFeePerGas: unsigned.maxFeePerGas };
  await journal.append(changes.abandoned ? "abandoned" : "replaced", detail);
  return { operation: changed, objection: await broadcast(sending, changed) };
}
