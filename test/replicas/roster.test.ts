import assert from "node:assert/strict";
import { join } from "node:path";
import { pino } from "pino";
import { openStore } from "../../core/store/store.ts";
import { holderAmong, rosterOf } from "../../node/watchers/roster.ts";
import { scratchDir } from "../support/files.ts";
import { ask, describePostgres, freshDatabase } from "../support/postgres.ts";
import { until } from "../support/waiting.ts";

const NAMES = Array.from({ length: 40 }, (_, serial) => `cell ${serial}`);

/** Processes that offer to fill the same posts. `doubled` gathers any that two of them filled at once. */
function crew(location) {
  const members = [];
  const doubled = [];

  async function hire() {
    const store = await openStore(location);
    const roster = rosterOf(store.claims, pino({ enabled: false }));
    const filled = new Map();
    const isFilling = (name) => filled.get(name)?.aborted === false;
    const posts = NAMES.map((name) => ({
      name,
      begin({ lost }) {
        if (members.some((member) => member.isFilling(name))) doubled.push(name);
        filled.set(name, lost);
        return async () => filled.delete(name);
      },
    }));
    const leave = () => Promise.all(posts.map(roster.withdraw)).then(store.close);
    const member = { isFilling, leave, count: () => NAMES.filter(isFilling).length };
    members.push(member);
    await Promise.all(posts.map(roster.offer));
    return member;
  }
  return { hire, doubled, dismiss: () => Promise.all(members.map(({ leave }) => leave())) };
}

describe("the roster of posts", () => {
  it("moves only the posts of the member that goes", () => {
    const moved = NAMES.filter((name) => holderAmong(["1", "2", "3"], name) !== holderAmong(["3", "1"], name));
    assert.deepEqual(new Set(moved.map((name) => holderAmong(["1", "2", "3"], name))), new Set(["2"]));
  });

  it("on SQLite leaves them with the first process, until it goes", async () => {
    const { hire, doubled, dismiss } = crew(join(scratchDir(), "store.sqlite"));
    const [first, second] = [await hire(), await hire()];
    assert.deepEqual([first.count(), second.count()], [NAMES.length, 0]);
    await first.leave();
    await until(() => second.count() === NAMES.length);
    await dismiss();
    assert.deepEqual(doubled, []);
  });

  describePostgres("on PostgreSQL", () => {
    it("shares them out, again after every connection is cut, and gives all to the last who is left", async () => {
      const url = await freshDatabase();
      const { hire, doubled, dismiss } = crew(url);
      const [first, second] = [await hire(), await hire()];
      const isShared = () => first.count() + second.count() === NAMES.length && first.count() * second.count() > 0;
      await until(isShared);
      assert.deepEqual(doubled, []);

      await ask(
        url,
        "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()",
      );
      await until(() => !isShared());
      await until(isShared);

      await first.leave();
      await until(() => second.count() === NAMES.length);
      await dismiss();
    });
  });
});
