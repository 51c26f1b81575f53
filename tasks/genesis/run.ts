import { provideCellCode } from "../../core/cell/deployment.ts";
import type { Chain } from "../../core/chain/chain.ts";
import type { SenderOptions } from "../../core/sender/write.ts";
import type { Storable } from "../../core/store/encoding.ts";
import type { CellStore } from "../../core/store/store.ts";
import { isoTime } from "../../core/time.ts";
import type { World } from "../../core/world/world.ts";
import { bypass } from "./bypass.ts";
import { type CheckResult, createChecks } from "./checks.ts";
import type { Role } from "./roles.ts";
import type { Payment, Player, Run, Scene, ZkMode } from "./scene.ts";
import { type Step, stepOf } from "./steps.ts";
import { inWords, termsOn } from "./terms.ts";
import type { Treasury } from "./treasury.ts";

export type Watcher = {
  onStep(step: Step): void;
  onPlayed(played: Played): void | Promise<void>;
  onProgress(message: string): void;
};

type RunOptions = {
  chain: Chain;
  world: World;
  store: CellStore;
  players: Record<Role, Player>;
  treasury: Treasury;
  /** What a bypass is sent with. */
  thief: SenderOptions;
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
export function createStage({ chain, world, store, players, treasury, thief, zk, isRepeat, watcher }: RunOptions) {
  const outcomes = new Map<Scene, Promise<unknown>>();
  const played: Played[] = [];

  const progress = (message: string) => watcher?.onProgress(message);

  // Waits and bypasses are no operations of ours, yet they change what a check would see.
  const begin = (key: string) => store.facts.set(`begun ${key}`, true);
  const hasBegun = async (key: string) => (await store.operations.begun(key)) || store.facts.hasUnder(`begun ${key}`);

  const shared = {
    world,
    zk,
    reader: chain.reader,
    isDevelopment: chain.isDevelopment,
    terms: termsOn(chain),
    keys: players,
    after: play,
    remember: store.facts.remember,
    now: chain.now,
    progress,
    floorOf: treasury.floorOf,
    givenTo: treasury.givenTo,

    async waitUntil(key, timestamp, reason) {
      await begin(key);
      await chain.waitUntil(timestamp, reason, (seconds) => {
        const time = isoTime(timestamp).slice(11, 19);
        progress(`Waiting ${inWords(seconds)}, until ${time} UTC, for ${reason} to run out`);
      });
    },

    async bypass(key, by, call) {
      await begin(key);
      return store.facts.remember(`bypass ${key}`, () => bypass(thief, key, by.account, call));
    },

    provideCellCode(step) {
      const { W } = players;
      return provideCellCode(
        chain,
        world,
        { ...W, send: (scope, calls) => W.send(`${step}.${scope}`, calls) },
        progress,
      );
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
