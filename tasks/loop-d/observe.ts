import { decodeFunctionData, getAddress, type Hex, isAddressEqual, numberToHex, type RpcTransaction } from "viem";
import { sum } from "../../core/amounts.ts";
import { Permit } from "../../core/cell/permissions.ts";
import { FogaError } from "../../core/errors.ts";
import type { Cell } from "../../node/cell.ts";
import type { Evidence, TenderCase } from "./evidence.ts";

// What the chain itself shows. Nothing here reads the cell's store, which is what it is held against.

/** All that the operator's key signed since a block. No log names a signer, so each block is read. */
export async function observeOperator(cell: Cell, fromBlock: bigint): Promise<Evidence["chain"]> {
  const { chain, config } = cell;
  const { operator } = config.identity;
  const head = await chain.pin.poll();
  const nonce = Number(await chain.request<Hex>("eth_getTransactionCount", operator, numberToHex(head)));

  const signed: RpcTransaction[] = [];
  for (let number = fromBlock; number <= head && signed.length < nonce; number++) {
    type Block = { transactions: RpcTransaction[] };
    const { transactions } = await chain.request<Block>("eth_getBlockByNumber", numberToHex(number), true);
    signed.push(...transactions.filter(({ from }) => isAddressEqual(from, operator)));
  }
  return { nonce, transactions: await Promise.all(signed.map((transaction) => describe(cell, transaction))) };
}

async function describe(cell: Cell, { hash, nonce, to, value, input }: RpcTransaction) {
  const receipt = await cell.chain.receipt(hash);
  if (receipt === null) throw new FogaError(`The endpoint has ${hash} in a block, but no receipt for it.`);

  const calls = innerCalls(cell, input).map(async ({ target, value: valueWei, data }) => {
    const selector = data.slice(0, 10).padEnd(10, "0") as Hex;
    const flags = await cell.account.read("permissionOf", [target, selector]);
    return { target, selector, valueWei, isAllowed: (flags & Permit.open) !== 0 };
  });
  return {
    hash,
    nonce: Number(nonce),
    to: to ? getAddress(to) : null,
    valueWei: BigInt(value),
    feeWei: receipt.gasUsed * receipt.effectiveGasPrice,
    isReverted: receipt.status !== "success",
    calls: await Promise.all(calls),
  };
}

/** None, unless the input is one of the account's two ways to make calls. */
function innerCalls({ account: { abi } }: Cell, input: Hex) {
  try {
    const { functionName, args } = decodeFunctionData({ abi, data: input });
    if (functionName === "execute") return [{ target: args[0], value: args[1], data: args[2] }];
    return functionName === "executeBatch" ? args[0] : [];
  } catch {
    return [];
  }
}

export async function observeTender(cell: Cell, tokenId: bigint, fromBlock: bigint): Promise<TenderCase["chain"]> {
  const { token } = cell.world.tenders;
  const ours = { fromBlock, args: { tokenId, fulfiller: cell.address } };
  const [submitted, accepted, credited, withdrawn] = await Promise.all([
    token.scan("FulfillmentSubmitted", ours),
    token.scan("FulfillmentAccepted", ours),
    token.scan("PayoutCredited", ours),
    token.scan("PayoutWithdrawn", { fromBlock, args: { tokenId, account: cell.address } }),
  ]);
  return {
    submissions: submitted.length,
    acceptances: accepted.length,
    paidWei: sum(accepted.map(({ args }) => args.reward)) - sum(credited.map(({ args }) => args.amount)),
    withdrawnWei: sum(withdrawn.map(({ args }) => args.amount)),
  };
}
