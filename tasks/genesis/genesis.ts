import { cellAddress } from "../../core/cell/creation.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { createSender } from "../../core/sender/sender.ts";
import type { SenderOptions } from "../../core/sender/write.ts";
import type { Store } from "../../core/store/store.ts";
import type { Book } from "../../core/world/book.ts";
import { connectWorld } from "../../core/world/world.ts";
import { releaseProver } from "../../core/zk/engine.ts";
import { type Evidence, gatherEvidence } from "./evidence.ts";
import { GENESIS_CELL } from "./records.ts";
import { type Role, type RoleKey, roleKeys } from "./roles.ts";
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
export async function playGenesis(options: GenesisOptions): Promise<Evidence> {
  const { chain, until, watcher, beforeBroadcast, afterBroadcast } = options;
  const keys = roleKeys(chain.isDevelopment);
  const { book, world } = await takeWorld(options, keys);
  const store = options.store.cell(GENESIS_CELL);

  const zk = await store.facts.remember("zk", () => options.zk ?? "require");
  if (zk !== (options.zk ?? zk)) watcher?.onProgress(`This store began with --zk ${zk}, and keeps to that.`);

  const completed = await store.facts.get<Step>("completed");
  const isRepeat = completed !== undefined && completed >= until;
  const sender = createSender({ chain, store, beforeBroadcast, afterBroadcast });
  const { play, played } = createStage({ chain, world, store, sender, keys, zk, isRepeat, watcher });
  try {
    for (const scene of STORY) if (scene.step <= until) await play(scene);
  } finally {
    await releaseProver();
  }
  if (!isRepeat) await store.facts.set("completed", until);

  const roles = Object.fromEntries(Object.entries(keys).map(([role, { address }]) => [role, address]));
  return gatherEvidence({ book, store, storePath: options.store.path, until, zk, roles, played, tally: sender.tally });
}

/** Ties the store to the chain's world. Whatever does not belong together is refused before anything is sent. */
async function takeWorld({ chain, store, world: source }: GenesisOptions, keys: Record<Role, RoleKey>) {
  const origin = { ...(await chain.origin()), "story version": STORY_VERSION };
  await store.assertOrigin({ ...origin, world: source.found?.worldId ?? "none" });

  const book = source.found ?? (await source.deploy());
  const world = connectWorld(book, chain.reader);
  const accountOf = (cell: "A" | "B" | "C") => cellAddress(world.cell, keys[`owner.${cell}`].address);

  const isNewStore = (await store.origin()).world === undefined;
  if (isNewStore && (await chain.reader.code(accountOf("A"))) !== "0x") {
    throw new FogaError(`The genesis has already run on ${book.worldId}, with another store than ${store.path}.`, {
      next: "Name that run's store with --store, or start again on a new chain or world.",
    });
  }
  await store.bind({
    ...origin,
    world: book.worldId,
    "cell A": accountOf("A"),
    "cell B": accountOf("B"),
    "cell C": accountOf("C"),
  });
  return { book, world };
}
