import { type Hex, isAddressEqual, numberToHex, parseTransaction, type RpcBlock, type TransactionReceipt } from "viem";
import { max } from "../amounts.ts";
import { EndpointError } from "../chain/endpoints.ts";
import { Revert } from "../chain/revert.ts";
import type { Operation } from "../store/operations.ts";
import { atomically } from "../store/store.ts";
import type { Sending } from "./write.ts";

/** A receipt counts only if its hash is one of ours: a stranger's transaction may have taken the nonce. */
export async function receiptOf({ chain }: Sending, { hashes }: Operation): Promise<TransactionReceipt | null> {
  for (const hash of hashes.toReversed()) {
    const receipt = await chain.receipt(hash);
    if (receipt !== null) return receipt;
  }
  return null;
}

/** Ends a sent operation from its receipt. */
export async function finish(sending: Sending, operation: Operation, receipt: TransactionReceipt): Promise<Operation> {
  const { transactionHash: hash, blockNumber: block, blockHash, gasUsed } = receipt;
  const { abandoned, hashes, keys } = operation;

  let error: string | undefined;
  if (abandoned && hashes.indexOf(hash) >= abandoned.fromIndex) error = abandoned.reason;
  else if (receipt.status === "reverted") error = await revertOf(sending, operation, receipt);

  const status = error === undefined ? "confirmed" : "failed";
  const mined = { hash, block, blockHash, gasUsed };
  const feesPaid = feesOf(receipt);
  return atomically(sending.store, async ({ operations, journal }) => {
    const ended = await operations.change(operation, { status, error, mined, feesPaid, feeReserve: 0n });
    if (ended) await journal.append(status, { key: keys[0], hash, block, gasUsed, error });
    return ended ?? operations.reload(operation);
  });
}

/** What a transaction cost. OP Stack chains charge for the data that they post, on top of gas. */
export const feesOf = ({ gasUsed, effectiveGasPrice, l1Fee }: TransactionReceipt & { l1Fee?: Hex }) =>
  gasUsed * effectiveGasPrice + BigInt(l1Fee ?? 0);

/** A receipt has no reason, so the call is tried again on the state that its block left. */
async function revertOf({ chain }: Sending, { signer, signed }: Operation, receipt: TransactionReceipt) {
  const { to, data = "0x", value, gas } = parseTransaction(signed?.bytes ?? "0x");
  try {
    await chain.reader.at(receipt.blockNumber).call({ from: signer, to: to ?? undefined, data, value, gas });
  } catch (error) {
    if (error instanceof Revert) return error.message;
    if (!(error instanceof EndpointError)) throw error;
  }
  return `The transaction reverted in block ${receipt.blockNumber}.`;
}

/** Ends a sent operation whose nonce went to another transaction in a final block. Until then it is left alone. */
export async function failIfDisplaced(sending: Sending, operation: Operation): Promise<Operation> {
  const { chain, store } = sending;
  const final = chain.pin.block - chain.pace.finalDepth;
  if (final < 0n || (await minedCount(sending, operation, numberToHex(final))) <= (operation.nonce ?? 0))
    return operation;

  const receipt = await receiptOf(sending, operation);
  if (receipt !== null) return finish(sending, operation, receipt);
  if (await isInABlock(sending, operation, final)) return operation;

  const error = `Another transaction of ${operation.signer} took its nonce, ${operation.nonce}.`;
  const failed = await store.operations.change(operation, { status: "failed", error, feeReserve: 0n });
  if (failed) await store.journal.append("failed", { key: operation.keys[0], error });
  return failed ?? store.operations.reload(operation);
}

/**
 * A missing receipt proves nothing: the node may be far behind, or have dropped its index of old transactions. To call
 * a payment failed that was made would have it made again, so the blocks themselves are searched for the nonce.
 */
async function isInABlock({ chain }: Sending, { signer, nonce, hashes, signed }: Operation, last: bigint) {
  for (let number = max(0n, (signed?.firstAtBlock ?? 0n) - chain.pace.finalDepth); number <= last; number++) {
    const block = await chain.request<RpcBlock<"latest", true>>("eth_getBlockByNumber", numberToHex(number), true);
    const taker = block.transactions.find((each) => Number(each.nonce) === nonce && isAddressEqual(each.from, signer));
    if (taker) return hashes.includes(taker.hash);
  }
  return false;
}

/** How many of the signer's nonces are used. */
export async function minedCount({ chain }: Sending, { signer }: Operation, block = "latest") {
  return Number(await chain.request<Hex>("eth_getTransactionCount", signer, block));
}
