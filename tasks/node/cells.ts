import { serveHostedEntrances } from "../../features/entrances.ts";
import { FEATURES } from "../../features/index.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { type CellsOptions, openCells } from "../../node/cells.ts";
import { startCells } from "../../node/run.ts";

type HostOptions = Omit<CellsOptions, "features"> & { listen?: string; watch?: boolean; token?: string };

/**
 * Serves and watches every cell in a folder of cells' folders, until `stop`, which also closes them.
 *
 * @example
 * const { url, stop } = await startHost({ folder: "cells", listen: "127.0.0.1:0" });
 * await fetch(`${url}/cells/ada/healthz`);
 */
export async function startHost({ listen, watch, token, ...options }: HostOptions) {
  const { cells, failures, close } = await openCells({ ...options, features: FEATURES });
  try {
    const catalogs = new Map(cells.entries().map(([name, cell]) => [name, createCatalog(cell, FEATURES)]));
    const { url, stop } = await startCells({
      catalogs: [...catalogs.values()],
      features: FEATURES,
      watch,
      serve: () => serveHostedEntrances(catalogs, { listen, failures, token }),
    });
    return { url, catalogs, failures, stop: () => stop().finally(close) };
  } catch (error) {
    await close();
    throw error;
  }
}
