// ABI coding for skills, from the signatures that they name. Integers come back as decimal strings, and addresses in
// lower case, so that whatever a skill reports of them is already canonical.

import {
  type AbiEvent,
  type AbiFunction,
  type AbiParameter,
  decodeAbiParameters,
  encodeAbiParameters,
  encodeEventTopics,
  encodeFunctionData,
  type Hex,
  type Log,
  parseAbiItem,
  parseAbiParameters,
  parseEventLogs,
} from "viem";
import type { Json } from "../formats/json.ts";
import { quote } from "../formats/quote.ts";
import { SkillError } from "./executor.ts";

// Coding happens on the node's own thread, so its size is bounded.
const MAX_SIGNATURE_LENGTH = 2000;
const MAX_VALUES_LENGTH = 128 * 1024;

/** Values that take no bytes could be decoded without end. */
const ZERO_WIDTH = /\[0+\]|\(\s*\)\[|[(,]\s*(tuple)?\(\s*\)/;

/** Whatever goes wrong in coding by a skill's signature is the skill's mistake. */
function bySignature<T>(signature: string, values: object, code: () => T): T {
  try {
    if (signature.length > MAX_SIGNATURE_LENGTH) throw new Error("It is too long.");
    if (JSON.stringify(values).length > MAX_VALUES_LENGTH) throw new Error("The values are over 128 KiB of JSON.");
    if (ZERO_WIDTH.test(signature)) throw new Error("It has an array of nothing.");
    return code();
  } catch (cause) {
    const [why = ""] = (cause as Error).message.split("\n");
    throw new SkillError("refused", `The skill misused the signature ${quote(signature)}: ${quote(why)}.`, { cause });
  }
}

export function encodeValues(types: string, values: unknown[]): Hex {
  return bySignature(types, values, () => encodeAbiParameters(parseAbiParameters(types), values));
}

/** From a signature such as `ownerOf(uint256) returns (address)`. `decode` gives null for data that does not fit it. */
export function functionCoding(signature: string, args: unknown[]) {
  return bySignature(signature, args, () => {
    const item = parseAbiItem(`function ${signature}` as string) as AbiFunction;
    return {
      data: encodeFunctionData({ abi: [item], args }),
      decode(data: Hex): Json {
        const { outputs } = item;
        try {
          const values = plainTuple(outputs, decodeAbiParameters(outputs, data));
          return outputs.length === 1 ? (Object.values(values)[0] ?? null) : values;
        } catch {
          return null;
        }
      },
    };
  });
}

/** From a signature such as `Transfer(address indexed from, address indexed to, uint256 indexed tokenId)`. */
export function eventCoding(signature: string, where: Record<string, unknown>) {
  return bySignature(signature, where, () => {
    const item = parseAbiItem(`event ${signature}` as string) as AbiEvent;
    for (const key of Object.keys(where)) {
      if (!item.inputs.some(({ name, indexed }) => indexed && name === key)) throw new Error(`${key} is not indexed.`);
    }
    return {
      topics: encodeEventTopics({ abi: [item], args: where }) as (Hex | Hex[] | null)[],
      decode: (logs: Log[]): Json[] =>
        parseEventLogs({ abi: [item], logs }).map(({ args = [] }) => plainTuple(item.inputs, args)),
    };
  });
}

/** An object if every member has a name, and otherwise a list. */
function plainTuple(parameters: readonly AbiParameter[], values: object): Json[] | Record<string, Json> {
  const members = parameters.map((parameter, index) => {
    const name = parameter.name ?? "";
    return [name, plain(parameter, Reflect.get(values, Array.isArray(values) ? index : name))] as const;
  });
  return members.every(([name]) => name) ? Object.fromEntries(members) : members.map(([, member]) => member);
}

function plain(parameter: AbiParameter, value: unknown): Json {
  if (typeof value === "boolean") return value;
  if (typeof value !== "object" || value === null) {
    return parameter.type === "address" ? String(value).toLowerCase() : String(value);
  }
  if (parameter.type === "tuple" && "components" in parameter) return plainTuple(parameter.components, value);

  const element = { ...parameter, type: parameter.type.replace(/\[\d*\]$/, "") };
  return Object.values(value).map((member) => plain(element, member));
}
