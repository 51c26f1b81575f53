import { FogaError } from "../errors.ts";
import { type Fault, faultOf } from "./faults.ts";
import { Revert } from "./revert.ts";

/** An EIP-1193 provider: Hardhat's, or a viem transport. */
export type Provider = { request(request: { method: string; params: unknown[] }): Promise<unknown> };

/** The `name` is what messages and records show, so it must hold no credential. */
export type Endpoint = Provider & { name: string };

/** Endpoints of one chain, in order of preference. */
export type Endpoints = readonly [Endpoint, ...Endpoint[]];

/** The endpoint did not give the chain's answer. Nothing can be concluded from it, and a later try may work. */
export class EndpointError extends FogaError {
  readonly fault: Fault;

  constructor(endpoint: Endpoint, method: string, fault: Fault, next = "Check the endpoint, then run this again.") {
    // The original error is left out on purpose: it can quote the URL.
    super(`The endpoint ${endpoint.name} failed at ${method} (${fault.wording}).`, { next });
    this.fault = fault;
  }
}

/** Finds an `EndpointError`'s message in a longer text, such as a job's stored error. */
export const ENDPOINT_FAILURE = /The endpoint .+ failed at \w+ \(.*\)\./;

export const isFault = (error: unknown, ...kinds: Fault["kind"][]): error is EndpointError =>
  error instanceof EndpointError && kinds.includes(error.fault.kind);

/** Asks once. The result is the chain's answer, a `Revert` or an `EndpointError`. */
export async function askOnce<T>(endpoint: Endpoint, method: string, params: unknown[]): Promise<T> {
  let answer: unknown;
  try {
    answer = await endpoint.request({ method, params });
  } catch (error) {
    const fault = faultOf(error);
    if (fault.kind === "revert") {
      throw new Revert(fault.data, fault.data === "0x" ? `The call failed (${fault.wording})` : undefined);
    }
    // Some words for too wide a range are also those of a provider that is overloaded.
    const isOverload = fault.kind === "rangeTooWide" && method !== "eth_getLogs";
    throw new EndpointError(endpoint, method, isOverload ? { ...fault, kind: "other" } : fault);
  }
  if (answer === undefined) throw new EndpointError(endpoint, method, { kind: "other", wording: "an empty reply" });
  return answer as T;
}
