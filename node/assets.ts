import { type Address, isAddressEqual } from "viem";
import { z } from "zod";
import { ETHER } from "../core/cell/caps.ts";
import { FogaError } from "../core/errors.ts";
import { toSmallest, type Unit } from "../core/tokens/amounts.ts";
import { decimalsOf } from "../core/tokens/token.ts";
import type { Cell } from "./cell.ts";
import { amount as etherAmount } from "./fields.ts";
import type { Effects } from "./gate.ts";

/** Ether, or a token that the cell's file names, with the file's terms for it in its smallest unit. */
export type Asset = Unit & {
  address: Address;
  /** The least reward worth working for. Without one, the asset is not taken as pay. */
  minReward?: bigint;
  perOperation: bigint;
  daily: bigint;
};

/** By a token's entry in an open cell's file, so that each token is asked once. */
const knownDecimals = new WeakMap<object, number>();

const MONEY = /^\s*(\d{1,78}(?:\.\d{1,78})?)(?:\s*([A-Za-z][\w.-]{0,15}))?\s*$/;

/** An amount of any asset, as someone types it. `resolveMoney` gives it its meaning. */
export const money = z.string().regex(MONEY, 'must be an amount with its unit, such as "0.01 ETH" or "2.5 USDC"');

/** An amount in ether's units, or of a token that the cell's file names. A bare number is wei. */
export async function resolveMoney(cell: Cell, text: string): Promise<{ asset: Asset; amount: bigint }> {
  const [, decimal = "", unit = "wei"] = MONEY.exec(text) ?? [];
  if (/^(g?wei|eth(er)?)$/i.test(unit)) {
    const { data, error } = etherAmount.safeParse(text);
    if (error) throw new FogaError(`${text.trim()} ${error.issues[0]?.message}.`);
    return { asset: etherOf(cell), amount: data };
  }
  const asset = await assetNamed(cell, unit);
  return { asset, amount: toSmallest(decimal, asset) };
}

/** The effects of paying an amount of an asset. */
export const paying = (asset: Address, amount: bigint): Effects =>
  asset === ETHER ? { value: amount } : { tokens: { [asset]: amount } };

/** Ether first, then the file's tokens. */
export const assetsOf = (cell: Cell): Promise<Asset[]> =>
  Promise.all(["ETH", ...Object.keys(cell.config.policy.tokens)].map((name) => assetNamed(cell, name)));

/** The asset at an address, or undefined for a token that the file does not name. */
export async function assetAt(cell: Cell, address: Address): Promise<Asset | undefined> {
  if (address === ETHER) return etherOf(cell);
  const [name] = tokensOf(cell).find(([, token]) => isAddressEqual(token.address, address)) ?? [];
  return name === undefined ? undefined : assetNamed(cell, name);
}

/** How to show an asset's amounts without asking the chain, once `assetAt` or `assetNamed` has met it. */
export function knownUnitAt(cell: Cell, address: Address): Unit | undefined {
  if (address === ETHER) return etherOf(cell);
  const [name, terms] = tokensOf(cell).find(([, token]) => isAddressEqual(token.address, address)) ?? [];
  const decimals = terms && knownDecimals.get(terms);
  return name === undefined || decimals === undefined ? undefined : { name, decimals };
}

/** `ETH`, or a token by its name in the file, in any letter case. */
export async function assetNamed(cell: Cell, typed: string): Promise<Asset> {
  const wanted = typed.trim().toUpperCase();
  if (wanted === "ETH") return etherOf(cell);

  const [name, terms] = tokensOf(cell).find(([name]) => name.toUpperCase() === wanted) ?? [];
  if (name === undefined || terms === undefined) {
    const known = ["ETH", ...Object.keys(cell.config.policy.tokens)].join(", ");
    throw new FogaError(`This cell knows no asset ${JSON.stringify(typed)}. It knows ${known}.`, {
      next: "Its owner can name a token under policy.tokens in the cell's file.",
    });
  }

  const { address, minReward, perOperationValue, dailyValue } = terms;
  const decimals = knownDecimals.get(terms) ?? (await decimalsOf(cell.chain.reader, address));
  knownDecimals.set(terms, decimals);
  const unit = { name, decimals };
  return {
    ...unit,
    address,
    minReward: minReward === undefined ? undefined : toSmallest(minReward, unit),
    perOperation: toSmallest(perOperationValue ?? dailyValue, unit),
    daily: toSmallest(dailyValue, unit),
  };
}

const tokensOf = ({ config }: Cell) => Object.entries(config.policy.tokens);

function etherOf({ config: { policy } }: Cell): Asset {
  return {
    name: "ETH",
    decimals: 18,
    address: ETHER,
    minReward: policy.tenders.minRewardWei,
    perOperation: policy.budget.perOperationValueWei,
    daily: policy.budget.dailyValueWei,
  };
}
