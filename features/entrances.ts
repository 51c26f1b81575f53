import type { Catalog } from "../node/catalog/catalog.ts";
import { a2aMount } from "../node/entrances/a2a/http.ts";
import { prefixOf } from "../node/entrances/http/cells.ts";
import { type HostOptions, type HttpServer, serveHost, serveHttp } from "../node/entrances/http/server.ts";
import { mcpMount } from "../node/entrances/mcp/http.ts";
import { describeFailure } from "../node/failures.ts";
import { consoleMount } from "./console/mount.ts";
import { noteServedAt, servedContent } from "./content/content.ts";
import { readDocument } from "./documents/files.ts";
import { x402Mount } from "./x402/feature.ts";

function entrancesOf(catalog: Catalog) {
  const { cell } = catalog;
  const a2a = a2aMount(catalog);
  return {
    mounts: [mcpMount(catalog), a2a, x402Mount(catalog), consoleMount(catalog)],
    documents: (file: string) => readDocument(cell.config, file),
    content: (hash: string) => servedContent(cell.store, hash),

    async onServed(url: string): Promise<void> {
      await noteServedAt(cell, url);
      await a2a.resume();
    },
  };
}

/** Serves a cell at every entrance that HTTP carries: the API, MCP, A2A, x402, the console, documents and content. */
export async function serveEntrances(catalog: Catalog, { listen }: { listen?: string } = {}): Promise<HttpServer> {
  const { onServed, ...entrances } = entrancesOf(catalog);
  const server = await serveHttp(catalog, { listen, ...entrances });
  await onServed(server.url);
  return server;
}

/** As `serveEntrances`, for a host's cells by their names. */
export async function serveHostedEntrances(catalogs: ReadonlyMap<string, Catalog>, options: HostOptions) {
  const hosted = [...catalogs].map(([name, catalog]) => ({ name, catalog, ...entrancesOf(catalog) }));
  const server = await serveHost(hosted, options);
  for (const { name, catalog, onServed } of hosted) {
    await onServed(server.url + prefixOf(name)).catch((error) => {
      catalog.cell.log.error(describeFailure(error), "The cell's unfinished A2A tasks cannot be taken up");
    });
  }
  return server;
}
