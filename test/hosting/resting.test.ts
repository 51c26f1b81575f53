import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { openStore } from "../../core/store/store.ts";
import { FEATURES } from "../../features/index.ts";
import { unfinishedTasks } from "../../node/entrances/a2a/store.ts";
import { migrationsOf } from "../../node/tables.ts";
import { isConcerned } from "../../node/watchers/concerns.ts";
import { recoveryWatcher } from "../../node/watchers/recovery.ts";
import { supervise } from "../../node/watchers/supervisor.ts";
import { describeEngines } from "../support/postgres.ts";
import { until } from "../support/waiting.ts";

const CONTRACT = "0x00000000000000000000000000000000000000c0";

describeEngines("watchers that rest", (newLocation) => {
  let store, other, turns, asked, cells, block, isBroken;

  before(async () => {
    const location = await newLocation();
    store = await openStore(location, migrationsOf(FEATURES));
    other = await openStore(location, migrationsOf(FEATURES));
  });
  after(() => Promise.all([store.close(), other.close()]));

  const watcher = {
    name: "sleeper",
    contracts: ({ address }) => (address === "bob" ? [CONTRACT] : []),
    neverRests: ({ address }) => address === "dee",
    concerns({ db, cell, since, block }) {
      asked.push([since, block]);
      return [db.selectFrom(isBroken ? "nothing" : "facts").where("cell", "=", cell)];
    },
    start:
      ({ cell }) =>
      async ({ isAfresh }) =>
        void turns.push(isAfresh ? `${cell.address} afresh` : cell.address),
  };

  /** Tells every cell of a new block, and gives the turns that it caused once there are this many. */
  async function next(expected, news) {
    turns = [];
    const head = { number: ++block, hash: `0x${block}`, timestamp: block };
    for (const { tell } of cells) tell({ head, logs: [], isReorganized: false, ...news });
    await until(() => turns.length >= expected);
    await sleep(100);
    return turns.sort();
  }

  beforeEach(async () => {
    [asked, block, isBroken] = [[], 0n, false];
    await store.db.deleteFrom("facts").execute();
    const log = pino({ enabled: false });
    cells = ["ada", "bob", "dee"].map((address) =>
      supervise(watcher, { cell: { address, store: store.cell(address), log } }),
    );
    assert.deepEqual(await next(3), ["ada afresh", "bob afresh", "dee afresh"]);
  });
  afterEach(() => Promise.all(cells.map(({ stop }) => stop())));

  it("cost one statement a block between them, and leave no block out of what they ask", async () => {
    assert.deepEqual([await next(1), await next(1)], [["dee"], ["dee"]]);
    await until(() => asked.length === 2);
    assert.deepEqual(asked, [
      [1, 2],
      [2, 3],
    ]);
  });

  it("wake for as long as there is a row, also one that another process wrote", async () => {
    await other.cell("ada").facts.set("work", true);
    assert.deepEqual([await next(2), await next(2)], Array(2).fill(["ada", "dee"]));
  });

  it("wake for their contracts' logs, and for a reorganization", async () => {
    assert.deepEqual(await next(2, { logs: [{ address: CONTRACT }] }), ["bob", "dee"]);
    assert.deepEqual(await next(3, { isReorganized: true }), ["ada afresh", "bob afresh", "dee afresh"]);
  });

  it("start afresh when their question fails", async () => {
    isBroken = true;
    assert.deepEqual(await next(3), ["ada afresh", "bob afresh", "dee"]);
  });

  it("of every feature ask what this engine can answer, and find nothing in an empty store", async () => {
    const watchers = [recoveryWatcher(), ...FEATURES.flatMap(({ watchers = [] }) => watchers)];
    for (const concerns of [unfinishedTasks, ...watchers.flatMap(({ concerns = [] }) => concerns)]) {
      assert.equal(await isConcerned(store.cell("ada"), concerns, { block: 2, now: 1_800_000_000, since: 1 }), false);
    }
  });
});
