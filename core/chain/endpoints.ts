import { setTimeout as sleep } from "node:timers/promises";
import { FogaError } from "../errors.ts";
import { type Fault, faultOf } from "./faults.ts";
import type { Pace } from "./pace.ts";
import { Revert } from "./revert.ts";

/** An EIP-1193 provider: Hardhat's, or a viem transport. */
export type Provider = { request(request: { method: string; params: unknown[] }): Promise<unknown> };

/** The `name` is what messages and records show, so it must hold no credential. */
export type Endpoint = Provider & { name: string };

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
  try {
    return (await endpoint.request({ method, params })) as T;
  } catch (error) {
    const fault = faultOf(error);
    if (fault.kind !== "revert") throw new EndpointError(endpoint, method, fault);
    throw new Revert(fault.data, fault.data === "0x" ? `The call failed (${fault.wording})` : undefined);
  }
}

/** Asks again after a failure that the node did not explain, waiting twice as long each time. */
export async function ask<T>(endpoint: Endpoint, method: string, params: unknown[], pace: Pace): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await askOnce<T>(endpoint, method, params);
    } catch (error) {
      if (!isFault(error, "other") || retries === pace.retries) throw error;
      await sleep(pace.firstRetryMs * 2 ** retries);
    }
  }
}
