import type { Chain } from "../../core/chain/chain.ts";
import { createSender } from "../../core/sender/sender.ts";
import type { SenderOptions } from "../../core/sender/write.ts";
import type { Store } from "../../core/store/store.ts";
import type { Book } from "../../core/world/book.ts";
import { connectWorld } from "../../core/world/world.ts";
import { type Evidence, gatherEvidence } from "./evidence.ts";
import { GENESIS_CELL } from "./records.ts";
import { roleKeys } from "./roles.ts";
import { createStage, type Watcher } from "./run.ts";
import type { ZkMode } from "./scene.ts";
import type { Step } from "./steps.ts";
import { STORY, STORY_VERSION } from "./story.ts";

export type GenesisOptions = Pick<SenderOptions, "beforeBroadcast" | "afterBroadcast"> & {
  chain: Chain;
  store: Store;
  /** The chain's world, if it has one, and a way to deploy one if it has not. */
  world: { found?: Book; deploy(): Promise<Book> };
  until: Step;
  zk?: ZkMode;
  watcher?: Watcher;
};

/** Plays the story as far as `until`. What an earlier run with this store has sent is not sent again. */
export async function playGenesis({ chain, store, world: source, until, watcher, ...options }: GenesisOptions) {
  const keys = roleKeys(chain.isDevelopment);
  const roles = Object.fromEntries(Object.entries(keys).map(([role, { address }]) => [role, address]));

  // A store that belongs elsewhere is refused before a world is deployed.
  const origin = { ...(await chain.origin()), "story version": STORY_VERSION };
  await store.assertOrigin({ ...origin, world: source.found?.worldId ?? "none" });
  const book = source.found ?? (await source.deploy());
  const world = connectWorld(book, chain.reader);
  await store.bind({ ...origin, world: book.worldId });

  const records = store.cell(GENESIS_CELL);
  const zk = await records.facts.remember("zk", () => options.zk ?? "require");
  if (options.zk !== undefined && options.zk !== zk) {
    watcher?.onProgress(`This store began with --zk ${zk}, and keeps to that.`);
  }

  const { beforeBroadcast, afterBroadcast } = options;
  const sender = createSender({ chain, store: records, beforeBroadcast, afterBroadcast });
  const completed = await records.facts.get<Step>("completed");
  const isRepeat = completed !== undefined && completed >= until;

  const { play, played } = createStage({ chain, world, store: records, sender, keys, zk, isRepeat, watcher });
  for (const scene of STORY) if (scene.step <= until) await play(scene);
  if (!isRepeat) await records.facts.set("completed", until);

  const evidence: Evidence = await gatherEvidence({
    book,
    store: records,
    storePath: store.path,
    until,
    zk,
    roles,
    played,
    tally: sender.tally,
  });
  return evidence;
}
