import { BlockList, isIP, isIPv4 } from "node:net";
import { expandIPv6 } from "hono/utils/ipaddr";
import { MINUTE_MS } from "../../../core/time.ts";
import { isLoopback } from "./sites.ts";

const familyOf = (address: string) => (isIPv4(address) ? "ipv4" : "ipv6");

/** Each is an address, or a range such as 10.0.0.0/8. */
export function proxiesAt(entries: readonly string[]): BlockList | undefined {
  if (entries.length === 0) return undefined;
  const proxies = new BlockList();
  for (const [address = "", prefix] of entries.map((entry) => entry.split("/"))) {
    if (prefix === undefined) proxies.addAddress(address, familyOf(address));
    else proxies.addSubnet(address, Number(prefix), familyOf(address));
  }
  return proxies;
}

/**
 * Whose bucket a request draws on. Only a proxy on this machine or among `proxies` is believed, and only in the entry
 * that it added.
 */
export function clientOf(peer: string, forwardedFor: string | undefined, proxies?: BlockList): string {
  const isListed = (hop: string) => proxies?.check(hop, familyOf(hop));
  const hops = forwardedFor?.split(",") ?? [];
  let client = peer;
  for (let isProxy = isLoopback(peer) || isListed(peer); isProxy; isProxy = isListed(client)) {
    const hop = hops.pop()?.trim() ?? "";
    if (!isIP(hop)) break;
    client = hop;
  }

  const address = client.replace(/^::ffff:(?=\d+\.)/i, "");
  // One IPv6 subscriber holds a whole /64.
  return address === "" || isIPv4(address) ? address : `${expandIPv6(address.toLowerCase()).slice(0, 19)}::/64`;
}

/**
 * A token bucket for each client, kept as the time at which it is full again. When `capacity` new clients have come,
 * those who were not seen meanwhile are forgotten, which bounds the memory.
 */
export function createBuckets(perMinute: number, capacity = 50_000) {
  const refillMs = MINUTE_MS / perMinute;
  let recent = new Map<string, number>();
  let older = recent;

  const fullAtOf = (client: string, now: number) => Math.max(now, recent.get(client) ?? older.get(client) ?? 0);

  return {
    /** Takes more for a request that turned out costly. The bucket may go into debt. */
    charge(client: string, tokens: number, now = performance.now()): void {
      recent.set(client, fullAtOf(client, now) + tokens * refillMs);
    },

    /** Leaves the bucket no fuller than one that needs this long to fill. */
    drain(client: string, fillsInMs: number, now = performance.now()): void {
      recent.set(client, Math.max(fullAtOf(client, now), now + fillsInMs));
    },

    /** Takes a token and gives 0, or else the seconds until there is one. */
    take(client: string, now = performance.now()): number {
      const fullAt = fullAtOf(client, now);
      const waitMs = Math.max(0, Math.round(fullAt + refillMs - MINUTE_MS - now));

      if (recent.size >= capacity) [older, recent] = [recent, new Map()];
      recent.set(client, waitMs === 0 ? fullAt + refillMs : fullAt);
      return Math.ceil(waitMs / 1000);
    },
  };
}
