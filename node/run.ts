import { setMaxListeners } from "node:events";
import type { Catalog, HandOut } from "./catalog/catalog.ts";
import { openJobQueues } from "./catalog/job-queues.ts";
import type { Cell } from "./cell.ts";
import { followGroups } from "./config-file.ts";
import type { Feature } from "./feature.ts";
import { attend } from "./watchers/attend.ts";
import { recoveryWatcher } from "./watchers/recovery.ts";
import { supervise } from "./watchers/supervisor.ts";

/** Entrances that are listening. `close` lets open requests finish. */
type Server = { url: string; close(): Promise<void> };

type NodeOptions = {
  catalog: Catalog;
  features: readonly Feature[];
  /** Opens the entrances. Without it the node only follows and watches. */
  serve?(catalog: Catalog): Promise<Server>;
  /** Whether the watchers run. They do unless this is false or the cell has no operator's key. */
  watch?: boolean;
};

type CellsOptions = Pick<NodeOptions, "features" | "watch"> & {
  catalogs: readonly Catalog[];
  serve?(): Promise<Server>;
};

export type RunningNode = Awaited<ReturnType<typeof startNode>>;

const watchersOf = (catalog: Catalog, features: readonly Feature[], handOut?: HandOut) => [
  recoveryWatcher(catalog, handOut),
  ...features.flatMap(({ watchers = [] }) => watchers),
];

/**
 * Runs an open cell: it follows the chain, watches and serves until `stop`, which leaves the cell open.
 *
 * @example
 * const node = await startNode({ catalog, features: FEATURES, serve: serveEntrances });
 * await node.stop();
 */
export async function startNode({ catalog, serve, ...options }: NodeOptions) {
  return startCells({ ...options, catalogs: [catalog], serve: serve && (() => serve(catalog)) });
}

/** As `startNode`, for any number of cells. Those that have one follower are told of a block by one round of it. */
export async function startCells({ catalogs, features, serve, watch = true }: CellsOptions) {
  const watched = new Set(catalogs.filter(({ cell }) => watch && cell.keys.operator !== undefined));
  const queues = await openJobQueues([...watched]);
  const server = await serve?.().catch((error) => queues.close().then(() => Promise.reject(error)));
  const running = catalogs.map((catalog) => ({
    cell: catalog.cell,
    watchers: watched.has(catalog) ? [attend(catalog, watchersOf(catalog, features, queues.handOutFor(catalog)))] : [],
  }));

  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  for (const { cell } of running) followGroups(cell, stopping.signal);
  for (const [follower, together] of Map.groupBy(running, ({ cell }) => cell.follower)) {
    const watchers = together.flatMap(({ watchers }) => watchers);
    // It is not awaited at the stop: a first catch-up can be long, and closing the cell ends it.
    void follower.follow({
      contracts: [...new Set(watchers.flatMap(({ contracts }) => contracts))],
      pollMs: Math.min(...together.map(({ cell }) => pollMsOf(cell))),
      onNews(news) {
        for (const watcher of watchers) watcher.tell(news);
      },
      signal: stopping.signal,
    });
  }

  const watchers = running.flatMap(({ watchers }) => watchers);
  return {
    url: server?.url,
    isWatching: watchers.length > 0,

    /** Takes no new work, and lets what has begun finish. */
    async stop(): Promise<void> {
      stopping.abort();
      await Promise.all([server?.close(), queues.close(), ...watchers.map((watcher) => watcher.stop())]);
      await Promise.all(catalogs.map((catalog) => catalog.idle()));
    },
  };
}

const pollMsOf = ({ config: { runtime }, chain }: Cell) =>
  runtime.pollSeconds === undefined ? chain.pace.pollMs : runtime.pollSeconds * 1000;

/** Catches up, gives each watcher one turn, and waits for what they began. */
export async function tickOnce(catalog: Catalog, features: readonly Feature[]) {
  const head = await catalog.cell.follower.catchUp();
  const watchers = watchersOf(catalog, features).map((watcher) => supervise(watcher, catalog));
  for (const watcher of watchers) watcher.tell({ head, logs: [], isReorganized: false });

  const reports = await Promise.all(watchers.map((watcher) => watcher.stop()));
  await catalog.idle();
  return { block: head.number, watchers: reports };
}
