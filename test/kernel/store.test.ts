import assert from "node:assert/strict";
import { fork, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import * as fc from "fast-check";
import { decode, encode } from "../../core/store/encoding.ts";
import { factsOf } from "../../core/store/facts.ts";
import { hashAfter, startOf } from "../../core/store/journal.ts";
import { shownLocation } from "../../core/store/location.ts";
import { migrations } from "../../core/store/schema.ts";
import { atomically, openStore } from "../../core/store/store.ts";
import { migrations as peerMigrations } from "../../features/peers/tables.ts";
import { setTerms, skillTerm, withTerm } from "../../features/peers/terms.ts";
import { accessMigrations } from "../../node/access/tables.ts";
import { describeEngines } from "../support/postgres.ts";

describeEngines("the store", (freshLocation) => {
  let path;
  const opened = [];
  beforeEach(async () => {
    path = await freshLocation();
  });
  afterEach(() => Promise.all(opened.splice(0).map(({ close }) => close())));

  async function open(more) {
    const store = await openStore(path, more);
    opened.push(store);
    return store;
  }

  const inAnotherProcess = (code) => [process.execPath, ["--input-type=module", "-e", code, path]];
  const OPEN = `const { openStore } = await import("${new URL("../../core/store/store.ts", import.meta.url)}");
    const cell = (await openStore(process.argv[1])).cell("a");`;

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

    const cell = (await open()).cell("a");
    assert.equal((await cell.operations.find("pay")).value, 5n);
    assert.equal((await cell.jobs.find("j")).status, "accepted");
    assert.equal((await cell.decisions.list())[0].reason, "fine");
    assert.equal(await cell.facts.get("deadline"), 9n);
    assert.deepEqual((await cell.journal.entries())[0].detail, { wei: 3n });
  });

  it("keeps each cell's records apart", async () => {
    const store = await open();
    await store.cell("a").facts.set("name", "a's");
    await store.cell("a").journal.append("happened", {});

    assert.equal(await store.cell("b").facts.get("name"), undefined);
    assert.deepEqual(await store.cell("b").journal.entries(), []);
  });

  it("remembers where it is from, and refuses anything else with both values shown (TX-3)", async () => {
    await (await open()).bind({ "chain id": "1", world: "first" });
    const store = await open();
    await store.bind({ "chain id": "1", world: "first" });

    const message = `The store ${shownLocation(path)} was made for world first, but this run has world second.`;
    await assert.rejects(store.bind({ fork: "none", world: "second" }), { name: "StoreMismatch", message });
    assert.deepEqual(await store.origin(), { "chain id": "1", world: "first" });
  });

  describe("from another release", () => {
    const LATER = "9999-later";
    afterEach(() => delete migrations[LATER]);
    const addNotes = (db) => db.schema.createTable("notes").addColumn("text", "text").execute();
    const hasNotes = async () => (await opened[0].db.introspection.getTables()).some(({ name }) => name === "notes");

    it("is upgraded when opened, and keeps what it held (TX-4)", async () => {
      await (await open()).cell("a").facts.set("kept", 1n);
      migrations[LATER] = { up: addNotes };

      assert.equal(await (await open()).cell("a").facts.get("kept"), 1n);
      assert.equal(await hasNotes(), true);
    });

    it("is left as it was by an upgrade that breaks off (TX-4)", async () => {
      await open();
      migrations[LATER] = { up: (db) => addNotes(db).then(() => Promise.reject(new Error("disk full"))) };

      await assert.rejects(open(), { message: `${shownLocation(path)} cannot be opened as a store (disk full).` });
      assert.equal(await hasNotes(), false);
    });

    it("is refused by a release older than itself", async () => {
      migrations[LATER] = { up: addNotes };
      await open();
      delete migrations[LATER];
      await assert.rejects(open(), {
        name: "FogaError",
        message: /a later release of FOGA, which has the migration 9999-later/,
      });
    });
  });

  it("computes what depends on the clock once, so that a resume gets the same (TX-6)", async () => {
    let clock = 100n;
    const deadline = async () => (await open()).cell("a").facts.remember("deadline", () => clock++);
    assert.deepEqual([await deadline(), await deadline(), clock], [100n, 100n, 101n]);
  });

  it("keeps any text as it was given, tells it from all other text, and sorts it by its bytes", async () => {
    const { facts } = (await open()).cell("a");
    const names = [
      "a",
      "a\0",
      "a\0b",
      "a\x01",
      "a\x01\x01",
      "a\x01\x02",
      "a\x02",
      "a.b",
      "aB",
      "a_",
      "ab",
      "aé",
      "a🙂",
    ];
    for (const name of names.toReversed()) await facts.set(name, `${name}\ud800`);

    assert.deepEqual(
      Object.entries(await facts.all()),
      names.map((name) => [name, `${name}\ud800`]),
    );
    assert.deepEqual([await facts.hasUnder("a"), await facts.hasUnder("A")], [true, false]);
  });

  it("gives back numbers as numbers and bytes as bytes, and takes a deadline of 2^64 as a far one", async () => {
    const { db } = await open();
    await db.schema.createTable("notes").addColumn("n", "integer").addColumn("bytes", "bytea").execute();
    const note = { n: Number.MAX_SAFE_INTEGER - 1, bytes: Uint8Array.of(0, 255) };
    await db
      .insertInto("notes")
      .values([note, { n: 2 ** 64, bytes: null }])
      .execute();
    const notes = db.selectFrom("notes");

    assert.deepEqual({ ...(await notes.selectAll().orderBy("n").limit(1).executeTakeFirst()) }, note);
    const later = notes.select(({ fn }) => fn.countAll().as("count")).where("n", ">", note.n);
    assert.equal((await later.executeTakeFirst()).count, 1);
    assert.deepEqual(await notes.selectAll().where("n", "in", []).execute(), []);
  });

  it("can index the skill that a stranger's tender names, however long", async () => {
    const { db } = await open(peerMigrations);
    const wide = String.fromCharCode(
      ...randomBytes(5000)
        .values()
        .map((byte, at) => 0x4e00 + byte * 64 + (at % 61)),
    );
    await setTerms(db, { kind: "tender", id: 7, subject: "7" }, { text: "", skills: [wide] });
    assert.equal((await withTerm(db, "tender", skillTerm(wide)).executeTakeFirst()).id, 7);
  });

  it("keeps nothing of a step that fails, and goes on", async () => {
    const cell = (await open()).cell("a");
    const step = atomically(cell, async ({ facts, db }) => {
      await facts.set("half", true);
      await db.insertInto("facts").values({ cell: "a", name: "half", detail: "1" }).execute();
    });
    await assert.rejects(step, /unique constraint/i);
    await cell.facts.set("next", true);
    assert.deepEqual(await cell.facts.all(), { next: true });
  });

  it("shows a read-only transaction one moment, while others write", async () => {
    const [reader, writer] = [await open(), await open()];
    const seen = await reader.db
      .transaction()
      .setAccessMode("read only")
      .execute(async (snapshot) => {
        const before = await factsOf(snapshot, "a").all();
        await writer.cell("a").facts.set("later", true);
        return [before, await factsOf(snapshot, "a").all()];
      });
    assert.deepEqual(seen, [{}, {}]);
  });

  it("gives a claim to one at a time, until it is released or its store is closed", async () => {
    const [one, other] = [await open(), await open()];
    const first = await one.claims.take("work");
    assert.deepEqual([await one.claims.take("work"), await other.claims.take("work")], [undefined, undefined]);
    assert.ok(await other.claims.take("other work"));

    await first.release(false);
    assert.ok(await other.claims.take("work"));
    await first.release(false);
    assert.equal(await one.claims.take("work"), undefined);

    await other.close();
    assert.ok(await one.claims.take("work"));
  });

  describe("under three processes at once", () => {
    const [RIVALS, ROUNDS] = [3, 15];
    const upTo = (count, from = 0) => Array.from({ length: count }, (_, index) => from + index);
    let store;
    let reports;

    before(async () => {
      const location = await freshLocation();
      const rivals = upTo(RIVALS).map((id) => fork(new URL("rival.ts", import.meta.url), [location, id, ROUNDS]));
      const heard = () =>
        Promise.all(
          rivals.map(async (rival) => {
            const [word] = await Promise.race([
              once(rival, "message"),
              once(rival, "close").then(() => assert.fail("A rival died.")),
            ]);
            return word;
          }),
        );
      await heard();
      for (const rival of rivals) rival.send("go");
      reports = await heard();
      store = await openStore(location, accessMigrations);
    });
    after(() => store?.close());

    it("loses no change that was made in one step", async () => {
      assert.equal(await store.cell("shared").facts.get("count"), RIVALS * ROUNDS);
    });

    it("numbers jobs and decisions without a gap, and keeps the journal one chain", async () => {
      const { db, decisions, journal } = store.cell("shared");
      const jobs = await db.selectFrom("jobs").select("seq").where("cell", "=", "shared").orderBy("seq").execute();
      for (const rows of [jobs, await decisions.list()]) {
        assert.deepEqual(
          rows.map(({ seq }) => seq),
          upTo(RIVALS * ROUNDS, 1),
        );
      }

      let head = startOf("shared");
      for await (const page of journal.pages(Number.MAX_SAFE_INTEGER)) {
        for (const link of page) head = { seq: head.seq + 1, hash: hashAfter(head.hash, link) };
      }
      assert.deepEqual({ ...(await journal.head()) }, head);
      assert.equal(head.seq, 2 * RIVALS * ROUNDS);
    });

    it("reserves no more than a budget has", async () => {
      assert.equal((await store.cell("thrifty").spending(new Date(0), new Date())).reserved.value, BigInt(ROUNDS));
    });

    it("gives each of a signer's nonces to one operation, though the cells differ", async () => {
      const rows = await store.db.selectFrom("operations").select("nonce").orderBy("nonce").execute();
      assert.deepEqual(
        rows.map(({ nonce }) => nonce),
        upTo(RIVALS * ROUNDS),
      );
    });

    it("accepts each signed request once", () => {
      assert.deepEqual(
        reports.flatMap(({ accepted }) => accepted).sort((a, b) => a - b),
        upTo(ROUNDS),
      );
    });
  });
});

describe("a stored value", () => {
  it("comes back as it was, and no string is taken for a big integer", async () => {
    const leaf = fc.oneof(fc.bigInt(), fc.stringMatching(/^-?\d{0,3}n{0,3}$/), fc.string(), fc.integer(), fc.boolean());
    const value = fc.array(fc.dictionary(fc.string(), fc.oneof(leaf, fc.array(leaf)), { noNullPrototype: true }));
    await fc.assert(
      fc.property(value, (stored) => assert.deepEqual(decode(encode(stored)), stored)),
      { seed: 3 },
    );
  });
});
