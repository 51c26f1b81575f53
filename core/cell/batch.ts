import {
  type Address,
  type ContractFunctionArgs,
  decodeFunctionData,
  encodeFunctionData,
  erc20Abi,
  getAbiItem,
  isAddressEqual,
  size,
  toFunctionSelector,
  zeroAddress,
} from "viem";
import { sum } from "../amounts.ts";
import type { Call, Calls } from "../chain/call.ts";
import { FogaError } from "../errors.ts";
import { CellAccountAbi } from "../generated/abis/CellAccount.ts";

/** A call as the account takes it. */
type BatchedCall = ContractFunctionArgs<typeof CellAccountAbi, "nonpayable", "executeBatch">[0][number];

/** Room for the account's own checks on each call, when a fixed gas limit has to cover them. */
const ACCOUNT_GAS = 150_000n;
const NO_SPEND = { token: zeroAddress, allowance: 0n };
const APPROVE = getAbiItem({ abi: erc20Abi, name: "approve" });
const APPROVE_BYTES = 4 + 2 * 32;
const APPROVE_SELECTOR = toFunctionSelector(APPROVE);

/** The one transaction in which a cell makes these calls: all of them, in order, or none. */
export function throughAccount(account: Address, calls: Calls): Call {
  const batch = batchOf(calls);
  const [first] = batch;
  if (first === undefined) throw new FogaError("There is no call for the cell to make.");

  const data =
    batch.length === 1 && first.spend.allowance === 0n
      ? encodeFunctionData({
          abi: CellAccountAbi,
          functionName: "execute",
          args: [first.target, first.value, first.data],
        })
      : encodeFunctionData({ abi: CellAccountAbi, functionName: "executeBatch", args: [batch] });
  return { to: account, data, value: 0n, links: [], moves: sum(batch.map(({ value }) => value)), ...fixedGas(calls) };
}

/**
 * A stage's calls in the account's form. An ERC-20 approval that is directly followed by a call to its spender becomes
 * that call's `spend`, so that the account caps it and leaves no allowance behind.
 */
export function batchOf(calls: Calls): BatchedCall[] {
  const entries = Object.entries(calls);
  const batch: BatchedCall[] = [];
  const places = new Map<Call, bigint>();
  let spend: BatchedCall["spend"] | undefined;

  for (const [index, [name, call]] of entries.entries()) {
    const { to: target, value, data } = call;
    if (target === undefined) {
      throw new FogaError(`A cell account cannot deploy a contract, as "${name}" asks.`, {
        next: "Send it from a key.",
      });
    }

    // A call that is owed a spend must stay in the batch, even if it is an approval itself.
    const approved = spend === undefined ? spendOf(call, entries[index + 1]?.[1]) : undefined;
    if (approved === undefined) {
      const links = call.links.map(({ offset, result }) => {
        const fromCall = places.get(result.call);
        if (fromCall === undefined) throw new FogaError(`"${name}" needs the result of a call that is not before it.`);
        return { fromCall, offset: BigInt(offset) };
      });
      places.set(call, BigInt(batch.length));
      batch.push({ target, value, data, links, spend: spend ?? NO_SPEND });
    }
    spend = approved;
  }
  return batch;
}

function spendOf({ to: token, data, value, links }: Call, next: Call | undefined): BatchedCall["spend"] | undefined {
  if (token === undefined || next?.to === undefined) return undefined;
  if (!data.startsWith(APPROVE_SELECTOR) || size(data) !== APPROVE_BYTES || value > 0n || links.length > 0)
    return undefined;

  const [spender, allowance] = decodeFunctionData({ abi: [APPROVE], data }).args;
  return allowance > 0n && isAddressEqual(spender, next.to) ? { token, allowance } : undefined;
}

function fixedGas(calls: Calls): Pick<Call, "gas"> {
  const limits = Object.values(calls).flatMap(({ gas }) => gas ?? []);
  if (limits.length === 0) return {};
  if (limits.length < Object.keys(calls).length) {
    throw new FogaError("One transaction cannot hold both calls with a fixed gas limit and calls without.", {
      next: "Give each call a limit, or send them in separate stages.",
    });
  }
  // The clone and the account each keep back a 64th of the gas that they pass on.
  return { gas: sum(limits.map((gas) => (gas * 33n) / 31n + ACCOUNT_GAS)) };
}
