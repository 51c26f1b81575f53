import { type Address, concat, type Hex, numberToHex, size } from "viem";
import { inEther, sum } from "../../core/amounts.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { quoteFees } from "../../core/sender/fees.ts";
import { contractNamedBy } from "../../core/world/attachment.ts";
import { artifactOf } from "../../core/world/bundle.ts";
import { grouped } from "../terminal.ts";

const MAX_CODE_BYTES = 24_576;

/** For what constructors store, and the calls that set contracts up. */
const MARGIN_PERCENT = 10n;

type Cost = { gas: bigint; wei: bigint };

/** What deploying these contracts may cost at the chain's present price. */
export async function costOf(chain: Chain, ids: readonly string[]): Promise<Cost> {
  const [{ maxFeePerGas }, ...estimates] = await Promise.all([quoteFees(chain), ...ids.map((id) => gasOf(chain, id))]);
  const gas = (sum(estimates) * (100n + MARGIN_PERCENT)) / 100n;
  return { gas, wei: gas * maxFeePerGas };
}

/**
 * A constructor may call contracts that do not exist yet, so it cannot be tried. Code is nearly all of the price, so
 * the chain is asked about a creation that carries the same bytes and leaves as many behind.
 */
async function gasOf(chain: Chain, id: string): Promise<bigint> {
  const bytes = artifactOf(contractNamedBy(id)).bytecode.replace(/__\$\w{34}\$__/g, "ff".repeat(20)) as Hex;
  const length = numberToHex(Math.min(size(bytes), MAX_CODE_BYTES), { size: 2 });
  // PUSH2 length, PUSH1 0, RETURN
  const data = concat(["0x61", length, "0x6000f3", bytes]);
  return BigInt(await chain.request<Hex>("eth_estimateGas", { data }, "latest"));
}

/** Refuses a deployment that would stop halfway for want of ether. */
export async function requireBalance(chain: Chain, deployer: Address, { gas, wei }: Cost): Promise<void> {
  const balance = await chain.reader.balance(deployer);
  if (balance >= wei) return;
  throw new FogaError(
    `The deployer has ${inEther(balance)} and needs up to ${inEther(wei)}, for about ${grouped(gas)} gas. Nothing was sent.`,
    { next: `Send ${inEther(wei - balance)} or more to ${deployer} on chain ${chain.id}, then run this again.` },
  );
}
