import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { verifyRecord } from "../../core/audit/seal.ts";
import { openStore } from "../../core/store/store.ts";
import { recordOf } from "../../features/audit/record.ts";
import { budgetUse } from "../../features/budget/books.ts";
import { contentsOf } from "../../features/content/tables.ts";
import { moveToDatabase } from "../../features/custody/move.ts";
import { setRetirement } from "../../features/custody/retirement.ts";
import { FEATURES } from "../../features/index.ts";
import { cellSpace } from "../../features/memory/experience.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { openCell } from "../../node/open.ts";
import { migrationsOf } from "../../node/tables.ts";
import { outputOf, startMarket } from "../gates/market.ts";
import { editFile, startCell } from "../support/cell.ts";
import { ask, describePostgres, freshDatabase } from "../support/postgres.ts";
import { backupOf, confirm, freshPath, optionsOf, restart } from "./support.ts";

const BYTES = Uint8Array.of(0, 255, 92, 0);

describePostgres("a cell that moves to PostgreSQL", () => {
  let rig, neighbour, url, file, key, tokenId, known;
  const fund = (jobId) => rig.invoke("tender_fund", { tokenId, amountWei: "0.001 ETH", jobId });
  const open = () => openCell({ ...rig, features: FEATURES });

  async function all() {
    const { store } = rig.cell;
    const { bytes } = await contentsOf(store)
      .selectFrom("contents")
      .selectAll()
      .where("hash", "=", "0x")
      .executeTakeFirst();
    return {
      budget: await budgetUse(rig.cell),
      totals: outputOf(await rig.invoke("earnings_report", {})).totals,
      operations: await store.operations.list(),
      head: (await verifyRecord(await recordOf(rig.cell), {})).head,
      memory: await (await cellSpace(store)).version(),
      key: await apiKeys(store).verify(key),
      bytes: Uint8Array.from(bytes),
      odd: await store.facts.get("a\0b"),
    };
  }

  before(async () => {
    [rig, url] = await Promise.all([startMarket(), freshDatabase()]);
    neighbour = await startCell({ on: rig });
    await cellSpace(neighbour.cell.store);
    await moveToDatabase(url, optionsOf(neighbour));
    await neighbour.reopen();

    const { store, config } = rig.cell;
    const { submission } = await rig.post();
    outputOf(await rig.invoke("tender_submit", submission));
    ({ tokenId } = await rig.post({ isJudged: true }));
    outputOf(await fund("first"));
    key = await apiKeys(store).create({ id: "agent" });
    await store.facts.set("a\0b", "\0 é 🙂");
    const content = { cell: store.name, hash: "0x", size: 4, until: 2 ** 50, is_served: 0, bytes: BYTES };
    await contentsOf(store).insertInto("contents").values(content).execute();
    for (let entry = 0; entry < 250; entry++) await store.journal.append("filler", { entry });

    [file, known] = [config.store, await all()];
    const failing = { ...optionsOf(rig), onTable: (table) => assert.notEqual(table, "journal", "no room") };
    await assert.rejects(moveToDatabase(url, failing), /no room/);
    await store.facts.set("after a failed move", true);
    await moveToDatabase(url, optionsOf(rig));
    await assert.rejects(store.facts.set("from a node that still runs", true), /The cell has moved from this store/);
    await rig.reopen();
    known = { before: known, after: await all() };
  });
  after(() => Promise.all([rig.close(), neighbour.close()]));

  it("arrives whole beside another cell, and goes on working", async () => {
    assert.deepEqual(known.after, known.before);
    assert.equal(rig.cell.config.store, url);
    assert.equal((await fund("first")).idempotent, true);
    outputOf(await fund("second"));
    assert.equal((await ask(url, "select distinct cell from operations where cell like 'birth %'")).length, 2);
  });

  it("is refused by its old store, which cannot be moved again", async () => {
    editFile(rig.configPath, { store: file, sharesStore: false });
    const message = `The cell has moved from this store to ${url.replace(/\/\/.*@/, "//")}.`;
    try {
      await assert.rejects(open(), { message });
      await assert.rejects(backupOf(rig), { message });
      await assert.rejects(moveToDatabase(url, optionsOf(rig)), { message });
    } finally {
      editFile(rig.configPath, { store: url, sharesStore: true });
    }
  });

  it("finishes a move that was cut off after its commit, and replaces no other records", async () => {
    const cell = await startCell({ on: rig });
    const { config, address } = cell.cell;
    const { to, rows } = await moveToDatabase(url, optionsOf(cell)).finally(cell.close);
    async function again() {
      editFile(cell.configPath, { store: config.store, sharesStore: false });
      const old = await openStore(config.store, migrationsOf(FEATURES));
      await setRetirement(old.db, address, { why: "moving", to }).finally(old.close);
      return moveToDatabase(url, optionsOf(cell));
    }
    assert.equal((await again()).rows, rows);
    await ask(url, `insert into facts values ('${address}', 'later', null, '1')`);
    await assert.rejects(again(), { message: `${to} already has the cell ${address}, with other records.` });
    await assert.rejects(openCell({ ...cell, features: FEATURES }), /The cell is moving from this store/);
  });

  it("is backed up as one moment while it is written to, without its neighbour", async () => {
    const { store } = rig.cell;
    let isWriting = true;
    const writing = (async () => {
      while (isWriting) await store.decisions.record({ caller: "x", capability: "x", verdict: "refused", reason: "" });
    })();
    const backup = await backupOf(rig).finally(() => (isWriting = false));
    await writing;

    const database = new DatabaseSync(backup, { readOnly: true });
    const count = (rows) => database.prepare(`select count(*) as count from ${rows}`).get().count;
    assert.equal(count("decisions"), count("journal where event = 'decision'"));
    database.close();
    const text = readFileSync(backup, "latin1").toLowerCase();
    assert.ok(text.includes(rig.address.toLowerCase()));
    for (const secret of [neighbour.cell.address, neighbour.keys.owner.address, url]) {
      assert.ok(!text.includes(secret.toLowerCase()));
    }
  });

  it("is restored into either engine", async () => {
    const backup = await backupOf(rig);
    const { value } = await budgetUse(rig.cell);
    for (const store of [await freshDatabase(), freshPath(rig, "sqlite")]) {
      await restart(rig, backup, { store });
      await confirm(rig, ["agent"]);
      const { budget, key, bytes, odd } = await all();
      assert.deepEqual([budget.value, key.id, bytes, odd], [value, "agent", BYTES, "\0 é 🙂"]);
    }
    await rig.reopen({ config: { store: url } });
  });
});
