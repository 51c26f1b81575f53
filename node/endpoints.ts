import { http } from "viem";
import type { Endpoint, Endpoints } from "../core/chain/endpoints.ts";
import { FogaError } from "../core/errors.ts";
import type { CellConfig } from "./config.ts";

/** A URL as an endpoint. The kernel does the retrying, and only the host is shown, since the rest may hold a key. */
export function endpointAt(url: string): Endpoint {
  const { protocol, host, href } = URL.parse(url.trim()) ?? {};
  if (host === undefined || (protocol !== "http:" && protocol !== "https:")) {
    throw new FogaError("The endpoint's URL does not begin with http:// or https://.", {
      next: "Give it whole, such as http://127.0.0.1:8545.",
    });
  }
  return { name: host, request: http(href, { retryCount: 0 })({}).request };
}

export function endpointsIn(configPath: string, { rpc = [] }: CellConfig): Endpoints {
  const [first, ...spares] = [rpc].flat().map(endpointAt);
  if (first !== undefined) return [first, ...spares];
  throw new FogaError(`${configPath} has no rpc, so the chain cannot be reached.`, {
    next: 'Add "rpc" to the file, or give --rpc or --network.',
  });
}
