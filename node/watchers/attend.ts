import type { Catalog } from "../catalog/catalog.ts";
import type { News } from "../follower/live-track.ts";
import { type Post, rosterOf } from "./roster.ts";
import { supervise } from "./supervisor.ts";
import type { Watcher } from "./watcher.ts";

/** Runs a cell's watchers whenever their post is this process's, and stands by while it is another's. */
export function attend(catalog: Catalog, watchers: readonly Watcher[]) {
  const { cell } = catalog;
  const { store, log } = cell;
  const roster = rosterOf(store.claims, log);
  const atWork = new Map<string, ReturnType<typeof supervise>[]>();
  let head: News["head"] | undefined;

  const postOf = (post: string, itsWatchers: readonly Watcher[]): Post => ({
    name: `${store.name} post ${post}`,

    begin(claim) {
      log.info({ post }, "This process has taken a post");
      const supervised = itsWatchers.map((watcher) => supervise(watcher, catalog, claim));
      atWork.set(post, supervised);
      if (head) for (const { tell } of supervised) tell({ head, logs: [], isReorganized: false });

      return async () => {
        atWork.delete(post);
        await Promise.all(supervised.map(({ stop }) => stop()));
        log.info({ post }, "This process has left a post");
      };
    },
  });

  const byPost = Map.groupBy(watchers, ({ post = "watchers" }) => post);
  const posts = [...byPost].map(([post, itsWatchers]) => postOf(post, itsWatchers));
  const offered = Promise.all(posts.map(roster.offer)).then(() => {
    for (const post of byPost.keys()) if (!atWork.has(post)) log.info({ post }, "This process stands by for a post");
  });

  return {
    contracts: watchers.flatMap((watcher) => watcher.contracts?.(cell) ?? []),

    tell(news: News): void {
      head = news.head;
      for (const supervised of atWork.values()) for (const { tell } of supervised) tell(news);
    },

    async stop(): Promise<void> {
      await Promise.all([offered, ...posts.map(roster.withdraw)]);
    },
  };
}
