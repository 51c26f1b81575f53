import { randomBytes } from "node:crypto";
import {
  type Abi,
  type Address,
  bytesToHex,
  encodeDeployData,
  encodeFunctionData,
  type Hex,
  type Log,
  pad,
  type TransactionReceipt,
} from "viem";
import { max } from "../amounts.ts";
import { artifactOf } from "../world/bundle.ts";

/** One thing to do on chain, not yet signed. With no `to` it deploys `data`. */
export type Call = {
  to?: Address;
  data: Hex;
  value: bigint;
  /** Words of `data` that earlier calls supply. They are zero until then. */
  links: readonly Link[];
  /** The ether that leaves the actor, where that is not `value`: a cell pays from its own balance. */
  moves?: bigint;
  /** A fixed gas limit, for a call whose outcome depends on the gas that it is given. */
  gas?: bigint;
  /** A batch that is too large for one transaction may be cut before this call. */
  isSeam?: boolean;
  /** It is a batch with seams, so `TooLarge` is an answer that its maker can use. */
  isDivisible?: boolean;
};

/** Calls in order, by name. A name ends the key under which the call is recorded. */
export type Calls = Record<string, Call>;

/** The word at byte `offset` of a call's data is the result of an earlier call. */
export type Link = { offset: number; result: Result<bigint | Hex> };

/** What one or more transactions left on chain. */
export type Landed = { receipts: readonly TransactionReceipt[]; logs: readonly Log[]; blockNumber: bigint };

/** The first word that a call will return, for use as an argument of a later call in the same stage. */
export class Result<T extends bigint | Hex> {
  readonly call: Call;
  readonly type: "uint" | "bytes32" | "address";
  readonly readFrom: (landed: Landed) => T;

  constructor(call: Call, type: Result<T>["type"], readFrom: (landed: Landed) => T) {
    this.call = call;
    this.type = type;
    this.readFrom = readFrom;
  }
}

/**
 * Names an id before it exists, so that it is never guessed. A cell copies the returned word on chain, inside one
 * batch. A bare key cannot, so it sends the calls one by one and takes the id from the logs with `readFrom`.
 *
 * @example
 * const mint = token.call("mintTask", [...]);
 * const tokenId = resultOf(mint, "uint", (landed) => token.event("TaskMinted", landed).tokenId);
 * await actor.send("T3.B", { mint, fund: token.call("fundTask", [tokenId, reward], { value: reward }) });
 */
export function resultOf(call: Call, type: "uint", readFrom: (landed: Landed) => bigint): Result<bigint>;
export function resultOf(call: Call, type: "bytes32" | "address", readFrom: (landed: Landed) => Hex): Result<Hex>;
export function resultOf<T extends bigint | Hex>(call: Call, type: Result<T>["type"], readFrom: (landed: Landed) => T) {
  return new Result(call, type, readFrom);
}

/** Arguments in which any id, hash or address may be an earlier call's result. */
export type Linkable<T> = T extends bigint
  ? T | Result<bigint>
  : [T] extends [Hex]
    ? T | Result<Hex>
    : T extends object
      ? { [K in keyof T]: Linkable<T[K]> }
      : T;

/**
 * Lets a batch be cut before this call, should it pass the chain's gas cap for one transaction. Use it only where the
 * calls before it may stand without those from here on, and none of these needs an earlier one's result.
 */
export const seam = (call: Call): Call => ({ ...call, isSeam: true });

export const transfer = (to: Address, value: bigint): Call => ({ to, value, data: "0x", links: [] });

/** Deploys one of the bundle's contracts. Its address is the receipt's `contractAddress`. */
export function deployment(contractName: string, args: readonly unknown[] = []): Call {
  const { abi, bytecode } = artifactOf(contractName);
  return { data: encodeDeployData({ abi, bytecode, args }), value: 0n, links: [] };
}

/** Encodes a function call. Each `Result` goes in as a random marker, whose place in the encoding becomes a link. */
export function encodeCall(abi: Abi, functionName: string, args: readonly unknown[]): Pick<Call, "data" | "links"> {
  const markers = new Map<Hex, Link["result"]>();
  const mark = (value: unknown): unknown => {
    if (value instanceof Result) {
      const marker = bytesToHex(randomBytes(value.type === "uint" ? 8 : 20));
      markers.set(pad(marker), value);
      return { uint: BigInt(marker), bytes32: pad(marker), address: marker }[value.type];
    }
    if (Array.isArray(value)) return value.map(mark);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, mark(member)]));
  };

  let data = encodeFunctionData({ abi, functionName, args: args.map(mark) });
  const links: Link[] = [];
  for (const [marker, result] of markers) {
    const offset = (data.indexOf(marker.slice(2)) - 2) / 2;
    links.push({ offset, result });
    data = withWord(data, offset, "0x");
  }
  return { data, links };
}

/** `data` with the 32 bytes at `offset` replaced. */
export function withWord(data: Hex, offset: number, word: Hex): Hex {
  const start = 2 + offset * 2;
  return `0x${data.slice(2, start)}${pad(word).slice(2)}${data.slice(start + 64)}`;
}

/** The call with each link filled in from what has landed. */
export function resolveLinks(call: Call, landedOf: (call: Call) => Landed): Call {
  const data = call.links.reduce((data, { offset, result }) => {
    const value = result.readFrom(landedOf(result.call));
    return withWord(data, offset, typeof value === "bigint" ? `0x${value.toString(16)}` : value);
  }, call.data);
  return { ...call, data, links: [] };
}

export function landedFrom(receipts: readonly TransactionReceipt[]): Landed {
  return {
    receipts,
    logs: receipts.flatMap((receipt) => receipt.logs),
    blockNumber: max(0n, ...receipts.map(({ blockNumber }) => blockNumber)),
  };
}
