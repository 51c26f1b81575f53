import type { Catalog } from "../node/catalog/catalog.ts";
import { type HttpServer, serveHttp } from "../node/entrances/http/server.ts";

/** Serves a cell at every entrance that HTTP carries: the API, MCP, A2A and its documents. */
export function serveEntrances(catalog: Catalog, { listen }: { listen?: string } = {}): Promise<HttpServer> {
  return serveHttp(catalog, { listen, mounts: [] });
}
