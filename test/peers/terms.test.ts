import assert from "node:assert/strict";
import { atomically, openStore } from "../../core/store/store.ts";
import { migrations } from "../../features/peers/tables.ts";
import { meetingAll, setTerms, withTerm } from "../../features/peers/terms.ts";
import { describeEngines } from "../support/postgres.ts";

const DIVISORS = { even: 2, third: 3, rare: 50 };
const IDS = Array.from({ length: 780 }, (_, index) => 780 - index);

describeEngines("searching by several terms", (freshLocation) => {
  it("gives what has them all, newest first and by the page, whether one of them is rare or none is", async () => {
    const database = await openStore(await freshLocation(), migrations);
    const store = database.cell("a");
    const has = (id, word) => id % DIVISORS[word] === 0;
    await atomically(store, async ({ db }) => {
      for (const id of IDS) {
        const text = Object.keys(DIVISORS)
          .filter((word) => has(id, word))
          .join(" ");
        await setTerms(db, { kind: "agent", id, subject: String(id) }, { text, skills: [] });
      }
    });

    for (const words of [["even"], ["even", "third"], ["third", "rare", "even"]]) {
      for (const before of [undefined, 600n]) {
        const conditions = words.map((word) => withTerm(store.db, "agent", word));
        const query = (await meetingAll(store.db, conditions, before)).where("found.id", "!=", 300).limit(60);
        const expected = IDS.filter(
          (id) => id < (before ?? 1000) && id !== 300 && words.every((word) => has(id, word)),
        );
        assert.deepEqual(
          (await query.execute()).map(({ id }) => id),
          expected.slice(0, 60),
        );
      }
    }
    await database.close();
  });
});
