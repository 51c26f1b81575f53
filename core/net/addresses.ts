import ipaddr from "ipaddr.js";

/** The only part of IPv6 that is given out for public use. The rest holds several ways to spell a private IPv4. */
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

/**
 * Whether a host may be reached at an address: any public one, and what `allow` names. An entry there is `loopback`,
 * an address, a range such as `10.0.0.0/8`, or a host's name.
 */
export function mayReach(allow: readonly string[], host: string, address: string): boolean {
  const ip = ipaddr.process(address);
  const isWithin = (range: typeof GLOBAL_IPV6) => ip.kind() === range[0].kind() && ip.match(range);
  if (ip.range() === "unicast" && (ip.kind() === "ipv4" || isWithin(GLOBAL_IPV6))) return true;

  return allow.some((entry) => {
    if (entry === "loopback") return ip.range() === "loopback";
    if (ipaddr.isValidCIDR(entry)) return isWithin(ipaddr.parseCIDR(entry));
    return ipaddr.isValid(entry) ? ipaddr.process(entry).toString() === ip.toString() : entry === host;
  });
}
