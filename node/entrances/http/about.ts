import { Hono } from "hono";
import { VERSION } from "../../../core/version.ts";
import { Rejection } from "../../access/rejection.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { fromOffers } from "../../catalog/from-offers.ts";
import { jsonText, respond } from "./api.ts";
import { type Admit, baseOf, type Env, type Exchange } from "./exchange.ts";
import { openApiOf } from "./openapi.ts";
import { publicBase } from "./sites.ts";

/** The text of a built document, by its file's name. Undefined for any other name, and before a build. */
export type Documents = (file: string) => Promise<string | undefined>;

const ENDPOINTS = {
  api: "/api",
  openapi: "/openapi.json",
  mcp: "/mcp",
  a2a: "/a2a",
  agentCard: "/.well-known/agent-card.json",
  documents: "/documents",
};

/** What the cell says of itself. */
export function aboutRoutes(catalog: Catalog, admit: Admit, documents?: Documents) {
  const routes = new Hono<Env>();
  const { config, store } = catalog.cell;
  const openApi = fromOffers(catalog, (offers) => JSON.stringify(openApiOf(config, offers)));

  async function serveDocument(exchange: Exchange, file: string) {
    const text = await documents?.(file);
    if (text === undefined) throw new Rejection(404, "There is no such document, or it is not built yet.");
    return jsonText(exchange, text);
  }

  routes.get("/", async (exchange) => {
    const status = await catalog.invoke("cell_status", {}, (await admit(exchange)).caller);
    if (!("output" in status)) return respond(exchange, status);

    const base = publicBase(config.runtime.http) ?? baseOf(exchange);
    const endpoints = Object.fromEntries(Object.entries(ENDPOINTS).map(([name, path]) => [name, base + path]));
    const decisions = await store.decisions.count();
    return exchange.json<object>({ version: VERSION, status: status.output, decisions, endpoints });
  });

  routes.get("/.well-known/foga-cell.json", async (exchange) => {
    const manifest = await catalog.invoke("cell_manifest", {}, (await admit(exchange)).caller);
    return "output" in manifest ? jsonText(exchange, JSON.stringify(manifest.output)) : respond(exchange, manifest);
  });

  routes.get(ENDPOINTS.openapi, async (exchange) => jsonText(exchange, openApi((await admit(exchange)).caller)));
  routes.get(ENDPOINTS.agentCard, (exchange) => serveDocument(exchange, "agent-card.json"));
  routes.get("/.well-known/agent-registration.json", (exchange) => serveDocument(exchange, "registration.json"));
  routes.get("/documents/:file", (exchange) => serveDocument(exchange, exchange.req.param("file")));
  return routes;
}
