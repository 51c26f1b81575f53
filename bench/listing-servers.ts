// The two servers that `listing.ts` compares, in a process of their own, so that the clients do not share their thread.

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { z } from "zod";
import { FEATURES } from "../features/index.ts";
import { tenderList } from "../features/market/reads.ts";
import { apiKeys } from "../node/access/keys.ts";
import type { Context } from "../node/capability.ts";
import { type Catalog, createCatalog } from "../node/catalog/catalog.ts";
import { createLog } from "../tasks/node/log.ts";
import { serveCell } from "../tasks/node/serve.ts";
import { bornCell } from "./cell.ts";

export type Servers = { node: string; floor: string; key: string; tenders: number };

/** The fewer there are, the more of an answer's time is the entrance's own, so a short page is the harder test. */
const TENDERS = 10;

process.once("disconnect", () => process.exit());

const overrides = { runtime: { http: { rateLimitPerMinute: 1e9 } } };
const { cell } = await bornCell(String(process.argv[2]), { tenders: TENDERS, overrides, log: createLog() });
const catalog = createCatalog(cell, FEATURES);
const { url } = await serveCell(catalog, { listen: "127.0.0.1:0" });
const key = await apiKeys(cell.store).create({ id: "bench" });
process.send?.({ node: String(url), floor: await serveFloor(catalog), key, tenders: TENDERS } satisfies Servers);

/** The same libraries, query and schemas, with no guard, credential, catalog, log or metric. */
async function serveFloor(catalog: Catalog): Promise<string> {
  const caller = { id: "floor", entrance: "http", level: "read", visibility: "public" } as const;
  const context: Context = { cell: catalog.cell, catalog, caller };
  const { input, output, read } = tenderList;
  const list = async (given: unknown) => z.encode(output, await read(input.parse(given), context)) as object;

  const mcp = createMcpHandler(() => {
    const server = new Server({ name: "floor", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/call", async ({ params }) => {
      const structuredContent = await list(params.arguments);
      return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent };
    });
    return server;
  });

  const app = new Hono()
    .get("/api/tender_list", async ({ req, json }) => json({ ok: true, output: await list(req.query()) }))
    .post("/mcp", async ({ req }) => mcp.fetch(req.raw, { parsedBody: await req.json() }));
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 });
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
