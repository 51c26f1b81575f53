import type { HttpBindings } from "@hono/node-server";
import type { CellConfig } from "../../config.ts";
import type { Env } from "./exchange.ts";
import { isLoopback } from "./sites.ts";

export type Answerer<Bindings = HttpBindings> = (request: Request, bindings: Bindings) => Response | Promise<Response>;

/** One cell among a host's. */
type Site = { name: string; config: CellConfig; answer: Answerer<Env["Bindings"]> };

const PREFIX = /^\/cells\/([^/]+)/;

export const prefixOf = (name: string) => `/cells/${name}`;

/** The host name that is a cell's alone: that of its public URL, if it has no path. */
export function ownNameOf({ runtime }: CellConfig): string | undefined {
  const url = URL.parse(runtime.http.publicUrl ?? "");
  return url?.pathname === "/" && !isLoopback(url.hostname) ? url.hostname : undefined;
}

/** Gives each request to one cell, by its host name or else its prefix. Any that is no cell's goes to `front`. */
export function routeToCells(sites: readonly Site[], front: Answerer): Answerer {
  const byName = new Map(sites.map((site) => [site.name, site]));
  const byHostName = new Map(sites.map((site) => [ownNameOf(site.config), site]));

  return (request, bindings) => {
    const url = new URL(request.url);
    const named = byHostName.get(url.hostname);
    if (named) return named.answer(request, bindings);

    const [prefix = "", name = ""] = PREFIX.exec(url.pathname) ?? [];
    const site = byName.get(name);
    if (site === undefined) return front(request, bindings);

    // The body and the signed path are read from `incoming`, which stays as it arrived.
    url.pathname = url.pathname.slice(prefix.length);
    const { method, headers, signal } = request;
    return site.answer(new Request(url, { method, headers, signal }), { ...bindings, prefix });
  };
}
