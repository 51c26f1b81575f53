import { isIP } from "node:net";
import { FogaError } from "../../../core/errors.ts";
import type { CellConfig } from "../../config.ts";

type HttpConfig = CellConfig["runtime"]["http"];

export const isLoopback = (host: string) =>
  ["localhost", "::1", "[::1]"].includes(host) || /^(::ffff:)?127(\.\d{1,3}){3}$/.test(host);

/** The public URL, ready for a path to be added. */
export const publicBase = ({ publicUrl }: HttpConfig) => publicUrl?.replace(/\/+$/, "");

/** The name in a URL, or in a host with or without its port. */
const hostnameOf = (text: string) => URL.parse(text.includes("://") ? text : `http://${text}`)?.hostname ?? "";

/**
 * Which names a request may call the node by. Any other may be a web page that pointed its own name at us.
 * A bare IP address cannot be, so a node that listens beyond loopback answers to those too.
 */
export function allowsHost({ allowedHosts, publicUrl }: HttpConfig, isExposed: boolean) {
  const allowed = new Set([...allowedHosts, ...(publicUrl ? [publicUrl] : [])].map(hostnameOf));
  allowed.delete("");
  return (host: string) => {
    const name = hostnameOf(host);
    return isLoopback(name) || allowed.has(name) || (isExposed && isIP(name.replace(/^\[|\]$/g, "")) !== 0);
  };
}

export function allowsOrigin({ allowedOrigins }: HttpConfig) {
  const allowed = new Set(allowedOrigins.map((origin) => new URL(origin).origin));
  return (origin: string) => {
    const url = URL.parse(origin);
    return url !== null && (isLoopback(url.hostname) || allowed.has(url.origin));
  };
}

/** Whether a request to `host` comes from a page that the node itself served, directly or through its proxy. */
export function isOwnOrigin(origin: string, host: string, { publicUrl }: HttpConfig): boolean {
  const url = URL.parse(origin);
  return url !== null && (url.host === host || url.origin === URL.parse(publicUrl ?? "")?.origin);
}

/** Where this machine reaches a node that listens there. */
export const localUrl = ({ host, port }: { host: string; port: number }) =>
  `http://${{ "0.0.0.0": "127.0.0.1", "[::]": "[::1]" }[host] ?? host}:${port}`;

export function parseListen(listen: string) {
  const [, host = "127.0.0.1", port] =
    /^(?:([\w.-]+|\[[\da-f:.]+\])?:)?(\d{1,5})$/.exec(listen.trim().toLowerCase()) ?? [];
  if (Number(port) <= 65_535) return { host, port: Number(port) };
  throw new FogaError(`"${listen}" is not an address to listen on.`, {
    next: "Write host:port, as in 127.0.0.1:8787.",
  });
}
