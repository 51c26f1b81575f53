import { type Address, isAddressEqual, zeroAddress } from "viem";
import type { Contract } from "../chain/contract.ts";
import { unlessReverted } from "../chain/revert.ts";
import { accountRef } from "../formats/references.ts";
import type { ADRFServiceEscrowAbi } from "../generated/abis/ADRFServiceEscrow.ts";
import type { TendersContracts } from "../standards/tenders/contracts.ts";
import type { Window } from "../standards/units/assertions.ts";
import type { UnitsContracts } from "../standards/units/contracts.ts";

/** Where a measurement looks. Any contract can report a payment, so only these are believed. */
export type Ledgers = {
  units: UnitsContracts;
  tenders: Pick<TendersContracts, "token">;
  escrows: readonly Contract<typeof ADRFServiceEscrowAbi>[];
  /** No payment is looked for before this block. */
  fromBlock?: bigint;
};

/** A reward or a service charge. `settledAt` is when it became the recipient's, or null if it has not. */
type Payment = { recipient: Address; amount: bigint; isEther: boolean; settledAt: bigint | null };

/** What a payment is measured against: the unit's accounts, in CAIP-10, and the window. */
export type Boundary = { chainId: number; accounts: readonly string[]; window: Window };

export const rewardRef = (token: Address, { tokenId, submissionId }: { tokenId: bigint; submissionId: bigint }) =>
  `erc8414:${token.toLowerCase()}/${tokenId}/${submissionId}`;

/** A call's settlements count from 1. */
export const chargeRef = (escrow: Address, callId: bigint, settlement = 1) =>
  `erc8471:${escrow.toLowerCase()}/${callId}/${settlement}`;

/** Letter case aside, a payment has one spelling, so it cannot be counted twice under two. */
const REF = /^erc(8414|8471):(0x[0-9a-f]{40})\/(0|[1-9]\d{0,75})\/(0|[1-9]\d{0,8})$/;

/** The payment as the chain has it, or null where the ledgers know of no such thing. */
export async function paymentOf(ledgers: Ledgers, ref: string): Promise<Payment | null> {
  const [, erc, address, id = "", ordinal = ""] = REF.exec(ref.toLowerCase()) ?? [];
  const isNamed = (contract: { address: Address }) => contract.address.toLowerCase() === address;

  if (erc === "8414" && isNamed(ledgers.tenders.token))
    return unlessReverted(rewardOf(ledgers, BigInt(id), BigInt(ordinal)));

  const escrow = erc === "8471" ? ledgers.escrows.find(isNamed) : undefined;
  return escrow === undefined ? null : unlessReverted(chargeOf(ledgers, escrow, BigInt(id), Number(ordinal)));
}

/** Why the payment is no inflow of this boundary, or null where it is one. */
export function whyNotCounted(payment: Payment, { chainId, accounts, window }: Boundary): string | null {
  const { recipient, isEther, settledAt } = payment;
  if (!accounts.includes(accountRef(chainId, recipient))) return "paid outside the boundary";
  if (!isEther) return "not paid in ether";
  if (settledAt === null) return "not settled to the recipient";
  return isWithin(window, settledAt) ? null : "settled outside the window";
}

export const isWithin = ({ start, end }: Window, time: bigint) => start <= time && time <= end;

/** When a block was made. */
export const timeOf = async ({ units }: Ledgers, { blockNumber }: { blockNumber: bigint }) =>
  (await units.registry.reader.at(blockNumber).block()).timestamp;

async function rewardOf(ledgers: Ledgers, tokenId: bigint, submissionId: bigint): Promise<Payment> {
  const { token } = ledgers.tenders;
  const [{ fulfiller }, terms, [accepted]] = await Promise.all([
    token.read("submissionOf", [tokenId, submissionId]),
    token.read("tenderTermsOf", [tokenId]),
    token.scan("FulfillmentAccepted", { args: { tokenId, submissionId }, fromBlock: ledgers.fromBlock }),
  ]);
  return {
    recipient: fulfiller,
    amount: terms.rewardPerCompletion,
    isEther: isAddressEqual(terms.asset, zeroAddress),
    settledAt: accepted === undefined ? null : await timeOf(ledgers, accepted),
  };
}

/** A charge is the provider's only once it is released: until then a ruling can refund it. */
async function chargeOf(
  ledgers: Ledgers,
  escrow: Ledgers["escrows"][number],
  callId: bigint,
  ordinal: number,
): Promise<Payment | null> {
  const [[, provider, amount], settlements, releases] = await Promise.all([
    escrow.read("calls", [callId]),
    escrow.read("settlementCount", [callId]),
    escrow.scan("Released", { args: { callId }, fromBlock: ledgers.fromBlock }),
  ]);
  if (ordinal < 1 || ordinal > settlements) return null;

  const released = releases.find(({ args }) => args.ordinal === ordinal);
  return {
    recipient: provider,
    amount,
    isEther: true,
    settledAt: released === undefined ? null : await timeOf(ledgers, released),
  };
}
