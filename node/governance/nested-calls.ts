import {
  type Address,
  decodeFunctionData,
  encodeFunctionData,
  erc20Abi,
  type Hex,
  maxUint256,
  toFunctionSelector,
  toHex,
} from "viem";
import { type Call, withWord } from "../../core/chain/call.ts";
import { CellAccountAbi } from "../../core/generated/abis/CellAccount.ts";
import { SwarmAccountAbi } from "../../core/generated/abis/SwarmAccount.ts";
import { Refusal } from "../gate.ts";

/** A call as its target will get it. Without `to` it deploys a contract. */
export type Sent = { to?: Address; data: Hex };

const MAX_DEPTH = 8;
const WORST_WORD = toHex(maxUint256);

/** The functions by which a cell's account and a swarm's make calls. */
const FORWARDERS = [...CellAccountAbi, ...SwarmAccountAbi]
  .filter((entry) => entry.type === "function")
  .filter((entry) => entry.name === "execute" || entry.name === "executeBatch" || entry.name === "recover");
const SELECTORS = new Set<string>(FORWARDERS.map((entry) => toFunctionSelector(entry)));

export const selectorOf = (data: Hex) => data.slice(0, 10).toLowerCase();

/** A call, and all that accounts would make for it. A word that an earlier call supplies is taken at its largest. */
export const callsWithin = ({ to, data, links }: Call): Sent[] => unfold({ to, data: atWorst(data, links) }, 0);

const atWorst = (data: Hex, links: readonly { offset: number | bigint }[]) =>
  links.reduce((filled, { offset }) => withWord(filled, Number(offset), WORST_WORD), data);

function unfold(call: Sent, depth: number): Sent[] {
  if (call.to === undefined || !SELECTORS.has(selectorOf(call.data))) return [call];
  if (depth === MAX_DEPTH) throw new Refusal("scan", `Its calls are nested over ${MAX_DEPTH} deep.`);
  return [call, ...forwardedBy(call.data).flatMap((inner) => unfold(inner, depth + 1))];
}

function forwardedBy(data: Hex): Sent[] {
  const call = readable(() => decodeFunctionData({ abi: FORWARDERS, data }));
  if (call.functionName !== "executeBatch") return [{ to: call.args[0], data: call.args[2] }];

  return call.args[0].flatMap(({ target, data, links, spend: { token, allowance } }) => {
    const made = { to: target, data: atWorst(data, links) };
    if (allowance === 0n) return made;
    return [
      { to: token, data: encodeFunctionData({ abi: erc20Abi, functionName: "approve", args: [target, allowance] }) },
      made,
    ];
  });
}

/** What cannot be read cannot be called harmless. */
function readable<T>(decode: () => T): T {
  try {
    return decode();
  } catch {
    throw new Refusal("scan", "It asks an account for calls that cannot be read.");
  }
}
