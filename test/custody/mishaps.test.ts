import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { beginHistory, readRun } from "../../agent/harness/history.ts";
import { budgetUse } from "../../features/budget/books.ts";
import { noteRun } from "../../features/coding/runs.ts";
import { moveToDatabase } from "../../features/custody/move.ts";
import { restore } from "../../features/custody/restore.ts";
import { FEATURES } from "../../features/index.ts";
import { decisionsFor } from "../../node/catalog/decisions.ts";
import { loadConfig } from "../../node/config-file.ts";
import { openCell } from "../../node/open.ts";
import { outputOf, startMarket } from "../gates/market.ts";
import { editFile } from "../support/cell.ts";
import { scratchFoga } from "../support/foga.ts";
import { ask, describeEngines, describePostgres, freshDatabase } from "../support/postgres.ts";
import { backupOf, confirm, freshPath, optionsOf, restart } from "./support.ts";

function killedIn(work, given, { configPath }) {
  const { signal, stderr } = spawnSync(process.execPath, [
    join(import.meta.dirname, "dying.ts"),
    work,
    given,
    configPath,
  ]);
  assert.equal(signal, "SIGKILL", String(stderr));
}

function query(path, sql) {
  using database = new DatabaseSync(path, { readOnly: true });
  return database.prepare(sql).all();
}

describe("a cell's records, when something goes wrong", () => {
  let first, rig, tokenId;
  const fund = (jobId) => rig.invoke("tender_fund", { tokenId, amountWei: "0.001 ETH", jobId });
  const spent = async () => (await budgetUse(rig.cell)).value.spentWei;

  beforeEach(async () => {
    rig = await startMarket({ on: first });
    first ??= rig;
    ({ tokenId } = await rig.post({ isJudged: true }));
    outputOf(await fund("first"));
  });
  afterEach(() => rig.close());

  it("are refused from a backup with a damaged index, through which fewer rows would be copied", async () => {
    const backup = await backupOf(rig);
    const bytes = readFileSync(backup);
    for (const { rootpage } of query(
      backup,
      "select * from sqlite_master where type = 'index' and tbl_name = 'jobs'",
    )) {
      bytes[bytes.indexOf(rig.address, (rootpage - 1) * bytes.readUInt16BE(16))] ^= 1;
    }
    writeFileSync(backup, bytes);
    editFile(rig.configPath, { store: freshPath(rig, "sqlite") });
    await assert.rejects(restore(backup, optionsOf(rig)), {
      message: `${backup} is damaged: SQLite finds it inconsistent.`,
    });
  });

  it("are for their user's eyes alone, in a new store as in a restored one", async () => {
    const modes = () => ["", "-wal"].map((ending) => statSync(rig.cell.config.store + ending).mode & 0o777);
    assert.deepEqual(modes(), [0o600, 0o600]);
    await restart(rig, await backupOf(rig));
    assert.deepEqual(modes(), [0o600, 0o600]);
  });

  it("are still held to the witness's seal in a store of another name", async () => {
    await rig.serveRpc();
    const foga = scratchFoga();
    const audit = (verb) =>
      foga.run(["audit", verb, "--cell", rig.configPath], { FOGA_GUARDIAN_KEY: rig.privateKeys.guardian });
    const backup = await backupOf(rig);
    outputOf(await fund("lost"));
    assert.equal((await audit("seal")).code, 0);

    await restart(rig, backup);
    assert.match((await audit("verify")).stdout, /^The record is broken\./);
  });

  describeEngines("in a restore that is killed", (freshStore) => {
    it("let no node start on the empty store, and arrive when it is run again", async () => {
      const [backup, value] = [await backupOf(rig), await spent()];
      const store = await freshStore();
      editFile(rig.configPath, { store });
      killedIn("restore", backup, rig);
      await assert.rejects(openCell({ ...rig, features: FEATURES }), {
        message: "The store does not know this cell's birth.",
      });

      await restart(rig, backup, { store });
      assert.equal((await fund("first")).idempotent, true);
      assert.equal(await spent(), value);
    });
  });

  describePostgres("in a move", () => {
    it("arrive when one that was killed is run again", async () => {
      const [url, value] = [await freshDatabase(), await spent()];
      killedIn("moveToDatabase", url, rig);
      assert.deepEqual(await ask(url, "select * from facts"), []);
      await assert.rejects(openCell({ ...rig, features: FEATURES }), /The cell is moving from this store/);

      await moveToDatabase(url, optionsOf(rig));
      await rig.reopen();
      assert.deepEqual([await spent(), (await fund("first")).idempotent], [value, true]);
    });

    it("can be backed up if one was killed, since its database may be gone for good", async () => {
      const value = await spent();
      killedIn("moveToDatabase", await freshDatabase(), rig);
      await restart(rig, await backupOf(rig));
      await confirm(rig);
      assert.equal(await spent(), value);
    });

    it("leave no password in a cell's file that others may read", async () => {
      chmodSync(rig.configPath, 0o644);
      const url = await freshDatabase();
      await moveToDatabase(url, optionsOf(rig));
      assert.deepEqual([(await loadConfig(rig.configPath)).store, statSync(rig.configPath).mode & 0o777], [url, 0o600]);
    });

    it("include its coding runs and its anonymous callers' decisions, as a backup's do", async () => {
      const task = { schema: "foga.code-task/1", goal: "Mend it", checks: ["true"], protected: [] };
      const anonymous = () => decisionsFor(rig.cell.store, { isAnonymous: true }).decisions;
      await anonymous().record({ caller: "anonymous", capability: "x", verdict: "refused", reason: "" });
      await beginHistory(rig.cell.store.db, "r1", "/repository", [{ type: "started", task }]);
      await noteRun(rig.cell.store, { assignment: task, snapshot: { hash: "0x01" } }, "r1");
      const kept = async () => [await readRun(rig.cell.store.db, "r1"), await anonymous().count()];
      const known = await kept();

      await moveToDatabase(await freshDatabase(), optionsOf(rig));
      await rig.reopen();
      assert.deepEqual(await kept(), known);
      await restart(rig, await backupOf(rig));
      assert.deepEqual(await kept(), known);
    });
  });
});
