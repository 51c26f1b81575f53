import { type Address, type Hex, keccak256, type TransactionSerializableEIP1559 } from "viem";
import { min } from "../amounts.ts";
import type { Call } from "../chain/call.ts";
import type { Chain } from "../chain/chain.ts";
import { EndpointError, isFault } from "../chain/endpoints.ts";
import type { Fault } from "../chain/faults.ts";
import { toRpcCall } from "../chain/reader.ts";
import { Revert } from "../chain/revert.ts";
import type { Operation } from "../store/operations.ts";
import { KeyNeeded } from "./errors.ts";
import { clampFees, type Fees, quoteFees } from "./fees.ts";
import { assertEarlierStepsStand } from "./reorganization.ts";
import { type Author, callOf, type Sending, type Write } from "./write.ts";

/** The most gas that one transaction may use (EIP-7825). */
const MAX_GAS = 2n ** 24n;

/** An operation; whether it was broadcast just now; and the node's objection to that, if it had one. */
export type Offered = { operation: Operation; isFresh?: boolean; objection?: Fault };

export const quote = ({ chain, feeFloor }: Sending) => quoteFees(chain, feeFloor);

export function feeCapOf(sending: Sending, write: Write): bigint | undefined {
  const [first, ...rest] = [sending.feeCap, write.feeCap].filter((cap) => cap !== undefined);
  return first === undefined ? undefined : min(first, ...rest);
}

/**
 * Takes a prepared operation to the pool: nonce, build, estimate, sign, store, broadcast.
 * A nonce is taken only together with the signed bytes that use it, so no failure leaves a hole in the sequence.
 */
export async function dispatch(sending: Sending, write: Write, prepared: Operation, ahead?: Offered): Promise<Offered> {
  const { chain, store } = sending;
  const { account, keys } = write;
  // A node may run its whole pool to count a signer's pending writes, so a queue asks only at its head.
  const justTaken = ahead?.isFresh && ahead.objection === undefined ? ahead.operation.nonce : undefined;

  for (let operation = prepared; ; operation = await store.operations.reload(operation)) {
    if (operation.status !== "prepared") return { operation };

    const pending = justTaken ?? (await chain.request<Hex>("eth_getTransactionCount", account.address, "pending"));
    const nonce = await store.operations.freeNonce(account.address, Number(pending));
    const call = callOf(write, nonce);

    const gas = await gasLimitOf(chain, account.address, call).catch((error) => {
      if (error instanceof Revert) return error;
      throw error;
    });
    if (gas instanceof Revert) {
      await assertEarlierStepsStand(sending, operation);
      await store.journal.append("estimate-failed", { key: keys[0], reason: gas.message });
      await store.operations.change(operation, { status: "failed", error: gas.message, feeReserve: 0n });
      continue;
    }

    const fees = await firstFees(sending, write);
    const signed = await sign(sending, account, operation, { ...call, ...fees, gas, nonce });
    // Another process may have taken this nonce, or this operation, since they were read.
    const sent = await store.operations.takeNonce(operation, { ...signed, status: "sent", nonce, attempts: 1 });
    if (sent === undefined) continue;

    sending.beforeBroadcast?.(sent);
    const objection = await broadcast(sending, sent);
    sending.tally.sent++;
    sending.afterBroadcast?.(sent);
    return { operation: sent, isFresh: true, objection };
  }
}

/** The margin covers what can change between the estimate and the block, such as a write that was a no-op then. */
export async function gasLimitOf(chain: Chain, from: Address, call: Call): Promise<bigint> {
  if (call.gas !== undefined) {
    await chain.reader.call({ ...call, from });
    return call.gas;
  }
  const estimate = BigInt(await chain.request<Hex>("eth_estimateGas", toRpcCall({ ...call, from }), "latest"));
  const limit = estimate + estimate / 4n + 20_000n;
  if (estimate <= MAX_GAS) return min(limit, MAX_GAS);

  // This chain lets a transaction pass that cap, but none lets it pass the block.
  const { gasLimit } = await chain.request<{ gasLimit: Hex }>("eth_getBlockByNumber", "latest", false);
  return min(limit, BigInt(gasLimit));
}

async function firstFees(sending: Sending, write: Write): Promise<Fees> {
  const fees = await quote(sending);
  const cap = feeCapOf(sending, write);
  if (cap === undefined || fees.maxFeePerGas <= cap) return fees;

  await sending.store.journal.append("fee-clamped", { key: write.keys[0], quote: fees.maxFeePerGas, cap });
  return clampFees(fees, cap);
}

export type Unsigned = Pick<TransactionSerializableEIP1559, "to" | "data" | "value" | "nonce"> & Fees & { gas: bigint };

/** The changes that record one more signed transaction for an operation. */
export async function sign({ chain }: Sending, account: Author, operation: Operation, unsigned: Unsigned) {
  if (account.signTransaction === undefined) throw new KeyNeeded(operation);
  const { to, data, value, nonce, gas, maxFeePerGas, maxPriorityFeePerGas } = unsigned;
  const transaction = { to, data, value, nonce, gas, maxFeePerGas, maxPriorityFeePerGas };
  const bytes = await account.signTransaction({ ...transaction, type: "eip1559", chainId: chain.id });
  return {
    signed: { bytes, at: Date.now(), firstAtBlock: operation.signed?.firstAtBlock ?? chain.pin.block },
    hashes: [...operation.hashes, keccak256(bytes)],
    feeReserve: gas * maxFeePerGas,
  };
}

/** Hands an operation's stored bytes to the node. Whatever the node says, only a receipt settles the outcome. */
export async function broadcast({ chain }: Sending, { signed }: Operation): Promise<Fault | undefined> {
  try {
    if (signed !== undefined) await chain.broadcast(signed.bytes);
    return undefined;
  } catch (error) {
    // A chain that mines on arrival reports a revert here, although the transaction is in a block.
    if (error instanceof Revert || isFault(error, "known")) return undefined;
    if (error instanceof EndpointError) return error.fault;
    throw error;
  }
}
