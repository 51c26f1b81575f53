import assert from "node:assert/strict";
import { join } from "node:path";
import { sql } from "kysely";
import { openStore } from "../../core/store/store.ts";
import { unflushed } from "../../core/store/unflushed.ts";
import { scratchDir } from "../support/files.ts";

const [NORMAL, FULL] = [1, 2];

describe("an unflushed transaction", () => {
  it("is atomic, and every other commit still waits for the disk, be it meanwhile or after a failure", async () => {
    const store = await openStore(join(scratchDir(), "store.sqlite"));
    const { db } = store.cell("a");
    const modeOf = async (within) => (await sql`pragma synchronous`.execute(within)).rows[0].synchronous;

    for (let round = 0; round < 2; round++) {
      const modes = await Promise.all([unflushed(db, modeOf), db.transaction().execute(modeOf)]);
      assert.deepEqual(modes, [NORMAL, FULL]);
    }

    const failing = unflushed(db, async (within) => {
      await within.insertInto("origin").values({ name: "world", value: "w" }).execute();
      throw new Error("Halfway.");
    });
    await assert.rejects(failing, { message: "Halfway." });
    assert.deepEqual([await store.origin(), await modeOf(db)], [{}, FULL]);
    await store.close();
  });
});
