import type { Address, Hex } from "viem";
import { z } from "zod";
import { ETHER } from "../../core/cell/caps.ts";
import type { TenderOffer } from "../../core/flows/post-tender.ts";
import { YEAR } from "../../core/time.ts";
import { erc20At } from "../../core/tokens/token.ts";
import { type Asset, money, paying, resolveMoney } from "../../node/assets.ts";
import { seesRecordOf } from "../../node/caller.ts";
import type { Context } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { amount as etherAmount, hash, jsonObject } from "../../node/fields.ts";
import { type Effects, Refusal } from "../../node/gate.ts";

// What every way of posting a tender has in common.

/** The task is stored in base64 as a contract's code, which holds 24 KiB. */
const MAX_INPUT_BYTES = 12_288;

const text = (length: number) => z.string().trim().min(1).max(length);

/** Reading JSON rounds such a number in silence, and the tender would then pay for another input's answer. */
const isExact = (value: unknown): boolean =>
  typeof value === "object"
    ? Object.values(value ?? {}).every(isExact)
    : !Number.isInteger(value) || Number.isSafeInteger(value);

export const seconds = z.int().positive().max(Number(YEAR));

/** One amount has one spelling here, so that typing it another way does not make a request that pays again. */
export const payment = money
  .max(100, { abort: true })
  .overwrite((typed) => {
    const wei = etherAmount.safeParse(typed).data;
    const [, whole, fraction = "", unit = ""] = /^\s*0*(\d+)(\.\d*[1-9])?\.?0*\s*(.*?)\s*$/.exec(typed) ?? [];
    return wei?.toString() ?? (whole ? `${whole}${fraction} ${unit.toUpperCase()}`.trim() : typed);
  })
  .refine((typed) => !/^0( |$)/.test(typed), "must be more than zero")
  .describe('With its unit: "0.001 ETH", or "5 USDC" for a token of policy.tokens.');

export const taskFields = {
  skill: text(128).describe("The name of the skill to run."),
  packageHash: hash.describe("The skill's package, as skill_list gives it."),
  input: jsonObject(MAX_INPUT_BYTES)
    .refine(isExact, "has a whole number too large for JSON to carry exactly, which must be given as text")
    .describe("The skill's input. It is public."),
  deliverable: text(4000).optional().describe("What is wanted, in words."),
  title: text(200).optional().describe("The name of its record."),
  record: z.boolean().default(false).describe("Also lists it in the ERC-8444 registry, which costs more gas."),
};

type Request = z.output<z.ZodObject<typeof taskFields>> & { reward: string; as?: Address };

/** The part of an offer that does not depend on how work is accepted, and the time from which its deadlines count. */
export async function offerOf(cell: Cell, request: Request) {
  const { skill, packageHash, input, deliverable, title = `Run ${skill}` } = request;
  const [{ asset, amount }, now] = await Promise.all([resolveMoney(cell, request.reward), timeOnChain(cell)]);
  return {
    now,
    task: { skill, packageHash, input, deliverable },
    reward: amount,
    token: await tokenFor(cell, asset, request.as),
    record: request.record ? { name: title, description: deliverable } : undefined,
  };
}

export const effectsOf = ({ token, reward, isDraft }: TenderOffer): Effects =>
  isDraft ? {} : paying(token?.address ?? ETHER, reward);

/** An asset as the flows take it. The cell leaves no allowance behind, but another payer may have. */
export async function tokenFor({ world }: Cell, { address, name, decimals }: Asset, payer?: Address) {
  if (address === ETHER) return undefined;
  const allowance =
    payer && (await erc20At(world.reader, address).read("allowance", [payer, world.tenders.token.address]));
  return { address, symbol: name, decimals, allowance };
}

/** An idle development chain's last block can be hours old, and deadlines counted from it already past. */
async function timeOnChain({ chain }: Cell): Promise<bigint> {
  const tag = chain.isDevelopment ? "pending" : "latest";
  return BigInt((await chain.request<{ timestamp: Hex }>("eth_getBlockByNumber", tag, false)).timestamp);
}

const posterFact = (id: bigint) => `tender-poster:${id}`;

export const notePoster = ({ cell, caller }: Context, id: bigint) => cell.store.facts.set(posterFact(id), caller.id);

/** One caller must not accept its own work on another's tender, or cancel that. */
export async function requirePoster({ cell, caller }: Context, id: bigint): Promise<void> {
  if (seesRecordOf(caller, await cell.store.facts.get<string>(posterFact(id)))) return;
  throw new Refusal("permission", `Only the operator, or the caller who posted tender ${id}, may do this.`);
}
