import { bareActor } from "../../core/chain/actor.ts";
import type { Chain } from "../../core/chain/chain.ts";
import type { Sender } from "../../core/sender/sender.ts";
import type { Storable } from "../../core/store/encoding.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { World } from "../../core/world/world.ts";
import { bypass } from "./bypass.ts";
import { type CheckResult, createChecks } from "./checks.ts";
import type { Role, RoleKey } from "./roles.ts";
import type { Payment, Player, Run, Scene, ZkMode } from "./scene.ts";
import { type Step, stepOf } from "./steps.ts";
import { LOCAL_TERMS, PUBLIC_TERMS } from "./terms.ts";

export type Watcher = {
  onScene(scene: Scene): void;
  onPlayed(played: Played): void | Promise<void>;
  onProgress(message: string): void;
};

export type RunOptions = {
  chain: Chain;
  world: World;
  store: CellStore;
  sender: Sender;
  keys: Record<Role, RoleKey>;
  zk: ZkMode;
  isRepeat: boolean;
  watcher?: Watcher;
};

/** What one scene left for the evidence. */
export type Played = Pick<Scene, "step" | "title" | "story"> & {
  checks: CheckResult[];
  payments: Payment[];
  records: Record<string, Storable>;
};

/** Gives `play`, which plays a scene once, after those it needs, and `played`, which gathers what they left. */
export function createStage({ chain, world, store, sender, keys, zk, isRepeat, watcher }: RunOptions) {
  const outcomes = new Map<Scene, Promise<unknown>>();
  const played: Played[] = [];

  const players = Object.entries(keys).map(([role, key]): [string, Player] => {
    // Unlike a node's callers, the story wants a failed step tried again when it is run again.
    const signer = sender.signer(key.account, { retry: true, caller: "genesis" });
    return [role, { ...key, ...bareActor(signer), signer }];
  });

  // Waits and bypasses are no operations, yet they change what a check would see.
  const markBegun = (key: string) => store.facts.remember(`begun ${key}`, () => true);
  const hasBegun = async (key: string) =>
    (await store.operations.begun(key)) || (await store.facts.get(`begun ${key}`)) === true;
  async function begin(key: string) {
    const parts = key.split(".");
    for (const index of parts.keys()) await markBegun(parts.slice(0, index + 1).join("."));
  }

  const shared = {
    world,
    zk,
    reader: chain.reader,
    isDevelopment: chain.isDevelopment,
    terms: chain.isDevelopment ? LOCAL_TERMS : PUBLIC_TERMS,
    keys: Object.fromEntries(players) as Record<Role, Player>,
    after: play,
    remember: store.facts.remember,
    now: chain.now,
    progress: (message) => watcher?.onProgress(message),

    async waitUntil(key, timestamp, reason) {
      await begin(key);
      const seconds = timestamp - (await chain.now());
      if (!chain.isDevelopment && seconds > 0n) watcher?.onProgress(`waiting ${seconds} s: ${reason}`);
      await chain.waitUntil(timestamp, reason);
    },

    async bypass(key, by, call) {
      await begin(key);
      return bypass(chain, store, key, by.account, call);
    },

    async decide(key, decision) {
      const find = async () => (await store.decisions.list()).find((made) => made.key === key);
      if ((await find()) === undefined) await store.decisions.record({ ...decision, key });
      return find();
    },

    async transactions(first: Step, last: Step) {
      return (await store.operations.list()).flatMap(({ keys: [key], status, signer, mined, feesPaid }) => {
        const step = stepOf(key);
        if (status !== "confirmed" || mined === undefined || step < first || step > last) return [];
        return { key, step, signer, feesPaid, hash: mined.hash, block: mined.block, gasUsed: mined.gasUsed };
      });
    },
  } satisfies Partial<Run>;

  async function perform<Outcome>(scene: Scene<Outcome>): Promise<Outcome> {
    const { step, title, story } = scene;
    const left: Played = { step, title, story, checks: [], payments: [], records: {} };
    watcher?.onScene(scene);

    const outcome = await scene.play({
      ...shared,
      ...createChecks({ chain, store, isRepeat, hasBegun, onResult: (result) => left.checks.push(result) }),
      record: (facts) => Object.assign(left.records, facts),
      paid: (payment) => left.payments.push(payment),
    });
    played.push(left);
    await watcher?.onPlayed(left);
    return outcome;
  }

  function play<Outcome>(scene: Scene<Outcome>): Promise<Outcome> {
    const outcome = outcomes.get(scene) ?? perform(scene);
    outcomes.set(scene, outcome);
    return outcome as Promise<Outcome>;
  }

  return { play, played };
}
