import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { Kysely, sql } from "kysely";
import { decode, encode } from "../../core/store/encoding.ts";
import { jobsOf } from "../../core/store/jobs.ts";
import { operationsOf } from "../../core/store/operations.ts";
import { migrations } from "../../core/store/schema.ts";
import { sqliteDialect } from "../../core/store/sqlite.ts";
import { openStore } from "../../core/store/store.ts";
import { scratchDir } from "../support/files.ts";

describe("the store", () => {
  let path;
  beforeEach(() => {
    path = join(scratchDir(), "cell.sqlite");
  });

  const inAnotherProcess = (code) => [process.execPath, ["--input-type=module", "-e", code, path]];
  const OPEN = `const { openStore } = await import("${new URL("../../core/store/store.ts", import.meta.url)}");
    const cell = (await openStore(process.argv[1])).cell("a");`;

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

  it("keeps operations, jobs, decisions, facts and the journal through a kill (TX-1)", async () => {
    const { signal } = spawnSync(
      ...inAnotherProcess(`${OPEN}
        await cell.operations.claim({ keys: ["pay"], kind: "transfer", signer: "0x01", value: 5n, feeReserve: 1n });
        await cell.jobs.accept({ id: "j", kind: "k", caller: "c", input: 1, inputHash: "0x02" });
        await cell.decisions.record({ caller: "c", capability: "k", verdict: "allowed", reason: "fine" });
        await cell.facts.set("deadline", 9n);
        await cell.journal.append("happened", { wei: 3n });
        process.kill(process.pid, "SIGKILL");`),
    );
    assert.equal(signal, "SIGKILL");

    const cell = (await openStore(path)).cell("a");
    assert.equal((await cell.operations.find("pay")).value, 5n);
    assert.equal((await cell.jobs.find("j")).status, "accepted");
    assert.equal((await cell.decisions.list())[0].reason, "fine");
    assert.equal(await cell.facts.get("deadline"), 9n);
    assert.deepEqual((await cell.journal.entries())[0].detail, { wei: 3n });
  });

  it("has each commit flushed to the disk, so that it survives power loss (TX-1)", async () => {
    const db = new Kysely({ dialect: sqliteDialect(path) });
    const FULL = 2;
    assert.equal((await sql`pragma synchronous`.execute(db)).rows[0].synchronous, FULL);
    await db.destroy();
  });

  it("keeps each cell's records apart", async () => {
    const store = await openStore(path);
    await store.cell("a").facts.set("name", "a's");
    await store.cell("a").journal.append("happened", {});

    assert.equal(await store.cell("b").facts.get("name"), undefined);
    assert.deepEqual(await store.cell("b").journal.entries(), []);
  });

  it("remembers where it is from, and refuses anything else with both values shown (TX-3)", async () => {
    await (await openStore(path)).bind({ "chain id": "1", world: "first" });
    const store = await openStore(path);
    await store.bind({ "chain id": "1", world: "first" });

    const message = `The store ${path} was made for world first, but this run has world second.`;
    await assert.rejects(store.bind({ fork: "none", world: "second" }), { name: "StoreMismatch", message });
    assert.deepEqual(await store.origin(), { "chain id": "1", world: "first" });
  });

  describe("from another release", () => {
    const LATER = "9999-later";
    afterEach(() => delete migrations[LATER]);
    const addNotes = (db) => db.schema.createTable("notes").addColumn("text", "text").execute();
    const hasNotes = () =>
      new DatabaseSync(path).prepare("select 1 from sqlite_schema where name = 'notes'").get() !== undefined;

    it("is upgraded when opened, and keeps what it held (TX-4)", async () => {
      await (await openStore(path)).cell("a").facts.set("kept", 1n);
      migrations[LATER] = { up: addNotes };

      assert.equal(await (await openStore(path)).cell("a").facts.get("kept"), 1n);
      assert.equal(hasNotes(), true);
    });

    it("is left as it was by an upgrade that breaks off (TX-4)", async () => {
      await openStore(path);
      migrations[LATER] = { up: (db) => addNotes(db).then(() => Promise.reject(new Error("disk full"))) };

      await assert.rejects(openStore(path), { message: `${path} cannot be opened as a store (disk full).` });
      assert.equal(hasNotes(), false);
    });

    it("is refused by a release older than itself", async () => {
      migrations[LATER] = { up: addNotes };
      await openStore(path);
      delete migrations[LATER];
      await assert.rejects(openStore(path), { name: "FogaError", message: /9999-later is missing/ });
    });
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

  it("computes what depends on the clock once, so that a resume gets the same (TX-6)", async () => {
    let clock = 100n;
    const deadline = async () => (await openStore(path)).cell("a").facts.remember("deadline", () => clock++);
    assert.deepEqual([await deadline(), await deadline(), clock], [100n, 100n, 101n]);
  });

  it("gives back any value as it was stored, and takes no string for a big integer", async () => {
    const leaf = fc.oneof(fc.bigInt(), fc.stringMatching(/^-?\d{0,3}n{0,3}$/), fc.string(), fc.integer(), fc.boolean());
    const value = fc.array(fc.dictionary(fc.string(), fc.oneof(leaf, fc.array(leaf)), { noNullPrototype: true }));
    await fc.assert(
      fc.property(value, (stored) => assert.deepEqual(decode(encode(stored)), stored)),
      { seed: 3 },
    );
  });
});
