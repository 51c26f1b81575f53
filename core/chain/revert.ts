import { type Abi, decodeErrorResult, type Hex, isHex } from "viem";
import { FogaError } from "../errors.ts";
import { stringify } from "../formats/json.ts";
import { allArtifacts } from "../world/bundle.ts";
import type { CallRequest } from "./reader.ts";

export type RevertReason = {
  /** The custom error's name, `Error` for a string, `Panic`, or `Unknown` for data that no ABI of ours explains. */
  error: string;
  args: readonly unknown[];
  /** How many accounts passed the failure on. At 0 the called contract raised it itself. */
  depth: number;
};

let bundleErrors: Abi | undefined;

/** Decodes revert data against every ABI of the world, looking inside the wrappers that accounts put around it. */
export function decodeRevert(data: Hex, otherErrors?: Abi): RevertReason {
  bundleErrors ??= allArtifacts().flatMap(({ abi }) => abi.filter((entry) => entry.type === "error"));
  // viem hashes the selectors once for each array that it is given.
  const abi = otherErrors ? [...bundleErrors, ...otherErrors] : bundleErrors;
  try {
    const { errorName, args = [] } = decodeErrorResult({ abi, data });
    if (!errorName.endsWith("CallFailed") || !isHex(args[0])) return { error: errorName, args, depth: 0 };

    const inner = decodeRevert(args[0], otherErrors);
    return { ...inner, depth: inner.depth + 1 };
  } catch {
    return { error: "Unknown", args: [data], depth: 0 };
  }
}

export function describeRevert({ error, args }: RevertReason): string {
  return `${error}(${stringify(args).slice(1, -1)})`;
}

/** The chain's own refusal of a call. Unlike an endpoint's failure it is an answer, and asking again will not help. */
export class Revert extends FogaError {
  readonly data: Hex;
  readonly reason: RevertReason;
  /** The read that met it, if it was one. */
  call?: CallRequest;

  constructor(data: Hex, summary?: string) {
    const reason = decodeRevert(data);
    super(`${summary ?? `The call reverted with ${describeRevert(reason)}`}.`);
    this.data = data;
    this.reason = reason;
  }
}

/** A call that runs out of gas gives no reason, however deep it was, unless it was keeping a document as code. */
export function isOutOfGas(failure: unknown): boolean {
  if (!(failure instanceof Revert)) return false;
  const { error, args } = failure.reason;
  return error === "CodeStoreWriteFailed" || (error === "Unknown" && args[0] === "0x");
}

/** The value, or null where the chain itself refused. An endpoint's failure is still raised. */
export async function unlessReverted<T>(reading: Promise<T>): Promise<T | null> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof Revert) return null;
    throw error;
  }
}
