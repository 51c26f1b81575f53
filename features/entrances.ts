import type { Catalog } from "../node/catalog/catalog.ts";
import { a2aMount } from "../node/entrances/a2a/http.ts";
import { type HttpServer, serveHttp } from "../node/entrances/http/server.ts";
import { mcpMount } from "../node/entrances/mcp/http.ts";
import { consoleMount } from "./console/mount.ts";
import { noteServedAt, servedContent } from "./content/content.ts";
import { readDocument } from "./documents/files.ts";
import { x402Mount } from "./x402/feature.ts";

/** Serves a cell at every entrance that HTTP carries: the API, MCP, A2A, x402, the console, documents and content. */
export async function serveEntrances(catalog: Catalog, { listen }: { listen?: string } = {}): Promise<HttpServer> {
  const a2a = a2aMount(catalog);
  const server = await serveHttp(catalog, {
    listen,
    mounts: [mcpMount(catalog), a2a, x402Mount(catalog), consoleMount(catalog)],
    documents: (file) => readDocument(catalog.cell.config, file),
    content: (hash) => servedContent(catalog.cell.store, hash),
  });
  await noteServedAt(catalog.cell, server.url);
  await a2a.resume();
  return server;
}
