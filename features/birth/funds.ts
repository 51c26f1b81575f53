import { randomBytes } from "node:crypto";
import { type Address, type Hex, numberToHex, parseEther, toHex } from "viem";
import { inEther } from "../../core/amounts.ts";
import { gasOfCellCode } from "../../core/cell/deployment.ts";
import { toRpcCall } from "../../core/chain/reader.ts";
import { FogaError } from "../../core/errors.ts";
import { quoteFees } from "../../core/sender/fees.ts";
import type { Home } from "../../node/home.ts";
import type { Founding } from "./founding.ts";
import type { Undertaking } from "./undertaking.ts";

// Chains price storage very differently, and later transactions cannot be estimated before earlier ones are mined.
// So gas is forecast in shares. One share is what this chain asks for publishing one document.
const SHARE_BYTES = 2600;
const SHARES_OF_A_FOUNDING = 6;
const PROFILE_BYTES_IN_A_SHARE = 1000;

/** What a development chain's owner is given beyond the work itself, for its later commands. */
const POCKET_MONEY = parseEther("1");

/** The owner cannot pay for the work. `needed` is the whole balance that it takes. */
export class FundsNeeded extends FogaError {
  readonly address: Address;
  readonly needed: bigint;
  readonly balance: bigint;

  constructor(funds: { address: Address; needed: bigint; balance: bigint }, parts: string, chainId: number) {
    const { address, needed, balance } = funds;
    super(`The owner has ${inEther(balance)} and needs ${inEther(needed)}: ${parts}. Nothing was sent.`, {
      next: `Send ${inEther(needed - balance)} or more to ${address} on chain ${chainId}, then run this again.`,
    });
    this.address = address;
    this.needed = needed;
    this.balance = balance;
  }
}

/** Refuses work that the owner cannot pay for to its end. On a development chain, the owner is given the ether. */
export async function requireFunds({ home, owner, onStep }: Undertaking, founding: Founding, moreShares = 0) {
  const { chain, world } = home;
  const { capital, gifts, profile } = founding;
  const profileShares = Math.round(Buffer.byteLength(JSON.stringify(profile)) / PROFILE_BYTES_IN_A_SHARE);
  const [share, cellCodeGas, { maxFeePerGas }, balance] = await Promise.all([
    gasOfAShare(home),
    gasOfCellCode(chain, world),
    quoteFees(chain),
    chain.reader.balance(owner.address),
  ]);
  const cellCodeFees = cellCodeGas * maxFeePerGas;
  const fees = share * BigInt(SHARES_OF_A_FOUNDING + profileShares + moreShares) * maxFeePerGas + cellCodeFees;
  const needed = capital + gifts.operator + gifts.guardian + fees;
  if (balance >= needed) return;

  if (chain.isDevelopment) {
    onStep("Giving the owner ether of this development chain");
    await chain.request("hardhat_setBalance", owner.address, numberToHex(needed + POCKET_MONEY));
    return;
  }
  const parts = `${inEther(capital)} of capital, ${inEther(gifts.operator + gifts.guardian)} of gas for the other two keys, and up to ${inEther(fees)} in fees`;
  const firstborn = cellCodeFees > 0n ? `, of which ${inEther(cellCodeFees)} deploys this world's cell factory` : "";
  throw new FundsNeeded({ address: owner.address, needed, balance }, parts + firstborn, chain.id);
}

async function gasOfAShare({ chain, world, config }: Home): Promise<bigint> {
  // Random, because a text that is already on chain is not stored again. Text, because zero bytes cost less, and the
  // sum that was asked for must still be enough the next time.
  const document = randomBytes(SHARE_BYTES / 2).toString("hex");
  const id = toHex(document.slice(0, 32));
  const call = world.safety.specifications.call("registerSpecification", [id, id, document, [id]]);
  const request = toRpcCall({ ...call, from: config.identity.owner });
  return BigInt(await chain.request<Hex>("eth_estimateGas", request, "latest"));
}
