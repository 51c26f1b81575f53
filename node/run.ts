import type { Catalog } from "./catalog/catalog.ts";
import { followGroups } from "./config-file.ts";
import type { Feature } from "./feature.ts";
import { recoveryWatcher } from "./watchers/recovery.ts";
import { supervise } from "./watchers/supervisor.ts";

/** Entrances that are listening. `close` lets open requests finish. */
export type Server = { url: string; close(): Promise<void> };

export type NodeOptions = {
  catalog: Catalog;
  features: readonly Feature[];
  /** Opens the entrances. Without it the node only follows and watches. */
  serve?(catalog: Catalog): Promise<Server>;
  /** Whether the watchers run. They do unless this is false or the cell has no operator's key. */
  watch?: boolean;
};

export type RunningNode = Awaited<ReturnType<typeof startNode>>;

const superviseAll = (catalog: Catalog, features: readonly Feature[]) =>
  [recoveryWatcher(catalog), ...features.flatMap(({ watchers = [] }) => watchers)].map((watcher) =>
    supervise(watcher, catalog),
  );

/**
 * Runs an open cell: it follows the chain, watches and serves until `stop`, which leaves the cell open.
 *
 * @example
 * const node = await startNode({ catalog, features: FEATURES, serve: serveEntrances });
 * await node.stop();
 */
export async function startNode({ catalog, features, serve, watch = true }: NodeOptions) {
  const { config, chain, follower, keys } = catalog.cell;
  const isWatching = watch && keys.operator !== undefined;
  const watchers = isWatching ? superviseAll(catalog, features) : [];
  const server = await serve?.(catalog);

  const stopping = new AbortController();
  followGroups(catalog.cell, stopping.signal);
  const { pollSeconds } = config.runtime;
  // It is not awaited at the stop: a first catch-up can be long, and closing the cell ends it.
  void follower.follow({
    contracts: watchers.flatMap(({ contracts }) => contracts),
    pollMs: pollSeconds === undefined ? chain.pace.pollMs : pollSeconds * 1000,
    onNews(news) {
      for (const watcher of watchers) watcher.tell(news);
    },
    signal: stopping.signal,
  });

  return {
    url: server?.url,
    isWatching,

    /** Takes no new work, and lets what has begun finish. */
    async stop(): Promise<void> {
      stopping.abort();
      await Promise.all([server?.close(), ...watchers.map((watcher) => watcher.stop())]);
      await catalog.idle();
    },
  };
}

/** Catches up, gives each watcher one turn, and waits for what they began. */
export async function tickOnce(catalog: Catalog, features: readonly Feature[]) {
  const head = await catalog.cell.follower.catchUp();
  const watchers = superviseAll(catalog, features);
  for (const watcher of watchers) watcher.tell({ head, logs: [], isReorganized: false });

  const reports = await Promise.all(watchers.map((watcher) => watcher.stop()));
  await catalog.idle();
  return { block: head.number, watchers: reports };
}
