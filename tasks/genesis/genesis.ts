import { bareActor } from "../../core/chain/actor.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { createSender, type Sender } from "../../core/sender/sender.ts";
import type { SenderOptions } from "../../core/sender/write.ts";
import type { Store } from "../../core/store/store.ts";
import type { Book } from "../../core/world/book.ts";
import { connectWorld } from "../../core/world/world.ts";
import { releaseProver } from "../../core/zk/engine.ts";
import { ownKeys } from "../../node/keys/proving.ts";
import { feeFloorIn } from "./budget.ts";
import { type Evidence, gatherEvidence } from "./evidence.ts";
import { checkedOrigin, refuseIncomplete, storyOrigin } from "./origin.ts";
import { GENESIS_CELL, THIEF_CELL } from "./records.ts";
import { addressesOf, byRole, type RoleKey, type RoleKeys, roleKeys } from "./roles.ts";
import { createStage, type Watcher } from "./run.ts";
import type { Player, ZkMode } from "./scene.ts";
import { STEPS, type Step, stepsAfter } from "./steps.ts";
import { STORY } from "./story.ts";
import { createTreasury } from "./treasury.ts";

type GenesisOptions = Pick<SenderOptions, "beforeBroadcast" | "afterBroadcast"> & {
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
  const feeFloor = feeFloorIn();
  // Verifiers are deployed even under `--zk skip`, so their keys are asked for before anything is spent.
  if (!chain.isDevelopment) ownKeys();
  const { book, world } = await takeWorld(options, keys);
  const store = options.store.cell(GENESIS_CELL);

  const sender = createSender({ chain, store, feeFloor, beforeBroadcast, afterBroadcast });
  const players = byRole((role) => playerOf(keys[role], sender));
  const treasury = createTreasury(
    { chain, world, keys, feeFloor },
    { store, until, W: players.W.signer, onProgress: watcher?.onProgress },
  );

  const left = stepsAfter(await store.facts.get<Step>("completed"), until);
  const [next] = left;
  // A step that has begun has windows open, so it goes on for as long as the ether lasts.
  if (next !== undefined && !(await store.operations.begun(next))) await treasury.requireFundsFrom(next);

  const zk = await store.facts.remember("zk", () => options.zk ?? "require");
  if (zk !== (options.zk ?? zk)) watcher?.onProgress(`This store began with --zk ${zk}, and keeps to that.`);

  const thief = { chain, feeFloor, store: options.store.cell(THIEF_CELL) };
  const isRepeat = next === undefined;
  const { play, played } = createStage({ chain, world, store, players, treasury, thief, zk, isRepeat, watcher });
  try {
    for (const step of STEPS.filter((step) => step <= until)) {
      watcher?.onStep(step);
      if (left.includes(step)) await treasury.topUp(step);
      for (const scene of STORY) if (scene.step === step) await play(scene);
      if (left.includes(step)) await store.facts.set("completed", step);
    }
  } finally {
    await releaseProver();
  }
  // Shared code that was deployed just before a crash is found on chain, and its operation not asked for again.
  for (const operation of await store.operations.open()) await sender.resolve(operation);

  const roles = addressesOf(keys);
  return gatherEvidence({ book, store, storePath: options.store.path, until, zk, roles, played, tally: sender.tally });
}

function playerOf(key: RoleKey, sender: Sender): Player {
  // Unlike a node's callers, the story wants a failed step tried again when it is run again.
  const signer = sender.signer(key.account, { retry: true, caller: "genesis" });
  return { ...key, ...bareActor(signer), signer };
}

/** Ties the store to the chain's world. Whatever does not belong together is refused before anything is sent. */
async function takeWorld({ chain, store, world: source }: GenesisOptions, keys: RoleKeys) {
  await store.assertOrigin(await storyOrigin(chain, source.found?.worldId));

  const book = source.found ?? (await source.deploy());
  const world = connectWorld(book, chain.reader);
  refuseIncomplete(book);
  await store.bind(await checkedOrigin(chain, world, keys, store));
  return { book, world };
}
