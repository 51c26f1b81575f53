import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Kysely, sql } from "kysely";
import { jobsOf } from "../../core/store/jobs.ts";
import { operationsOf } from "../../core/store/operations.ts";
import { sqliteDialect } from "../../core/store/sqlite.ts";
import { openStore } from "../../core/store/store.ts";
import { scratchDir } from "../support/files.ts";

describe("a store in SQLite", () => {
  let path;
  beforeEach(() => {
    path = join(scratchDir(), "cell.sqlite");
  });

  const inAnotherProcess = (code) => [process.execPath, ["--input-type=module", "-e", code, path]];

  it("finds what is open, and a job's operations, without reading the cell's history", async () => {
    await (await openStore(path)).close();
    const queries = [];
    const db = new Kysely({ dialect: sqliteDialect(path), log: ({ query }) => queries.push(query) });
    await operationsOf(db, "a").open();
    await operationsOf(db, "a").ofJob("j");
    await jobsOf(db, "a").open();
    await db.destroy();

    const database = new DatabaseSync(path);
    const searches = queries.map(({ sql, parameters }) =>
      database.prepare(`explain query plan ${sql}`).get(...parameters),
    );
    database.close();
    assert.deepEqual(
      searches.map(({ detail }) => /\((.*)\)/.exec(detail)?.[1]),
      ["cell=? AND status=?", "cell=? AND job=?", "cell=? AND status=?"],
    );
  });

  it("has each commit flushed to the disk, so that it survives power loss (TX-1)", async () => {
    const db = new Kysely({ dialect: sqliteDialect(path) });
    const FULL = 2;
    assert.equal((await sql`pragma synchronous`.execute(db)).rows[0].synchronous, FULL);
    await db.destroy();
  });

  it("refuses a file that is no store, and leaves it alone", async () => {
    const notes = "These are someone's notes, and no database. ".repeat(20);
    writeFileSync(path, notes);
    await assert.rejects(openStore(path), { message: `${path} cannot be opened as a store (file is not a database).` });
    assert.equal(readFileSync(path, "utf8"), notes);
  });

  it("waits for another process's lock rather than failing (TX-5, FF-34)", async () => {
    const cell = (await openStore(path)).cell("a");
    const holder = spawn(
      ...inAnotherProcess(`const db = new (await import("node:sqlite")).DatabaseSync(process.argv[1]);
        db.exec("begin immediate; insert into facts values ('a', 'first', null, 'true')");
        console.log("locked");
        setTimeout(() => db.exec("commit"), 300);`),
    );
    await once(holder.stdout, "data");

    await cell.operations.claim({ keys: ["pay"], kind: "transfer", signer: "0x01", value: 0n, feeReserve: 0n });
    assert.equal(await cell.facts.get("first"), true);
  });
});
