import { serveEntrances } from "../../features/entrances.ts";
import { FEATURES } from "../../features/index.ts";
import { tenderAgenda } from "../../features/runner/agenda.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import { startNode } from "../../node/run.ts";
import { createRunner, type RunnerOptions } from "../../node/runner/runner.ts";

type RunOptions = RunnerOptions & { listen?: string; http?: boolean };

/**
 * Starts a served node in which a model takes tenders.
 *
 * @example
 * const node = await runCell(catalog, { model: stub });
 * await node.stop();
 */
export async function runCell(catalog: Catalog, { listen, http = true, ...options }: RunOptions) {
  const { watcher, finished, halt } = createRunner(catalog, tenderAgenda, options);
  const serve = http ? () => serveEntrances(catalog, { listen }) : undefined;
  const node = await startNode({ catalog, features: [...FEATURES, { watchers: [watcher] }], serve });

  function stop(): Promise<void> {
    halt();
    return node.stop();
  }
  return { ...node, finished, stop };
}
