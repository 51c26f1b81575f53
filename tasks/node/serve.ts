import { serveEntrances } from "../../features/entrances.ts";
import { FEATURES } from "../../features/index.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import { startNode } from "../../node/run.ts";

/** Starts a node with every feature and entrance, and gives its URL and the way to stop it. */
export const serveCell = (catalog: Catalog, { listen, watch }: { listen?: string; watch?: boolean } = {}) =>
  startNode({ catalog, features: FEATURES, watch, serve: () => serveEntrances(catalog, { listen }) });
