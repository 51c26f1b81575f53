import assert from "node:assert/strict";
import { chmodSync, cpSync, globSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { readRun } from "../../agent/harness/history.ts";
import { readProfile } from "../../agent/models/local/profile.ts";
import { readExport } from "../../core/audit/export.ts";
import { readSeal, verifyRecord } from "../../core/audit/seal.ts";
import { configuredServers } from "../../core/mcp/config.ts";
import { claimedBy } from "../../core/measurement/receipt.ts";
import { readFolder } from "../../core/packages/folder.ts";
import { packSkill } from "../../core/packages/skill.ts";
import { committedTask } from "../../core/standards/tenders/task-document.ts";
import { openStore } from "../../core/store/store.ts";
import { readAttachment } from "../../core/world/attachment.ts";
import { readBook } from "../../core/world/book.ts";
import { recordOf } from "../../features/audit/record.ts";
import { unpackSnapshot } from "../../features/coding/snapshot.ts";
import { restore } from "../../features/custody/restore.ts";
import { readDocument } from "../../features/documents/files.ts";
import { COLUMNS } from "../../features/earnings/csv.ts";
import { readTaskFolder } from "../../features/hiring/folder.ts";
import { FEATURES } from "../../features/index.ts";
import { evidenceExport } from "../../features/records/evidence.ts";
import { evidenceDocument } from "../../features/services/disputes/evidence.ts";
import { credentialPaper, readPaper, trackRecordPaper } from "../../features/standing/papers.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { loadConfig } from "../../node/config-file.ts";
import { walletKey } from "../../node/keys/wallet.ts";
import { migrationsOf } from "../../node/tables.ts";
import { withStoredCell } from "../../tasks/cell/offline.ts";
import { readTaskFile } from "../../tasks/code/terms.ts";
import { readGenesis } from "../../tasks/doctor/layers/behaviour.ts";
import { readResults } from "../../tasks/doctor/probe.ts";
import { joinedFolders } from "../../tasks/join/folder.ts";
import { readEvidence } from "../../tasks/loop-d/evidence.ts";
import { eventsIn, readOntology } from "../../tasks/memory/files.ts";
import { readExamples } from "../../tasks/skill/examples.ts";
import { bookPathOf } from "../../tasks/world/source.ts";
import { editFile } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { listening } from "../support/http.ts";
import { countsIn, FIXTURES, factsOf, PASSPHRASE, query } from "./fixtures.ts";

const STALE = "Add a migration or, if that version is not released, run `node test/formats/write-fixtures.ts`.";

const beside = (path, name) => join(path, "..", name);
const paper = (name, schema) => (path) => readPaper({ configPath: beside(path, "../cell.config.json") }, name, schema);

/** For each file: how the product opens it, and something that it must then have read. */
const READERS = {
  "cell.config.json": [loadConfig, ({ name, groups }) => name === "test" && groups.includes("memory")],
  "world.json": [readBook, ({ contracts }) => Object.keys(contracts).length >= 47],
  "attach.json": [readAttachment, ({ contracts }) => contracts.identity8004.contract === "IdentityRegistry"],
  "wallet/wallet.json": [(path) => walletKey(beside(path, "."), "owner", PASSPHRASE), ({ type }) => type === "local"],
  "cells/local/example/join.json": [joinedFolders, ([{ record }]) => record.apiKey.startsWith("foga.")],
  "seal.json": [readSeal, ({ seq }) => seq > 0],
  "record.jsonl": [async (path) => verifyRecord(await readExport(path), {}), ({ sealedThrough }) => sealedThrough > 0],
  "memory.jsonl": [(path) => Array.fromAsync(eventsIn(path)), ({ length }) => length > 1],
  "ontology.json": [readOntology, ({ axes }) => axes.length === 2],
  "genesis.json": [readGenesis, ({ checks }) => checks.length > 100],
  "loop-d.json": [readEvidence, ({ cases }) => cases.length > 0],
  "probe-results.json": [(path) => readResults(path, "example"), ({ results }) => results[1].result === "0x1"],
  "profiles/small.json": [() => readProfile("small"), ({ contextSize }) => contextSize === 8192],
  "mcp-servers.json": [configuredServers, ([words, search]) => words.command === "node" && search.url !== undefined],
  "greeter/examples.json": [(path) => readExamples(beside(path, ".")), ({ length }) => length > 0],
  "hire/task.json": [(path) => readTaskFolder(beside(path, ".")), ({ input }) => input.number === 91],
  "code-task.json": [readTaskFile, ({ checks }) => checks[0] === "npm test"],
  "standing/credential.json": [paper("credential", credentialPaper), ({ level }) => level > 0],
  "standing/track-record.json": [paper("track-record", trackRecordPaper), ({ records }) => records.length > 0],
};

const SHAPE = `
  select m.name, c.name as part, c.type from sqlite_master m, pragma_table_info(m.name) c where m.type = 'table'
  union all select m.name, c.name, c.seqno from sqlite_master m, pragma_index_info(m.name) c where m.type = 'index'
  order by 1, 2`;

describe("the manual's list of formats", () => {
  it("has every format that the code names", () => {
    const namedIn = (path) => readFileSync(path, "utf8").match(/(?<=")foga\.[a-z-]+\/\d+(?=")/g) ?? [];
    const named = new Set(globSync("{agent,core,features,node,tasks}/**/*.ts").flatMap(namedIn));
    const manual = readFileSync("docs/formats.md", "utf8");
    assert.ok(named.has("foga.backup/1"));
    assert.deepEqual(
      [...named].filter((format) => !manual.includes(format)),
      [],
    );
  });
});

for (const version of readdirSync(FIXTURES)) {
  describe(`what version ${version} stored`, () => {
    const home = process.env.FOGA_HOME;
    const dir = scratchDir();
    const at = (name) => join(dir, name);
    const configPath = at("cell.config.json");
    let expected;

    before(() => {
      cpSync(join(FIXTURES, version), dir, { recursive: true });
      for (const name of globSync("*.gz", { cwd: dir })) {
        writeFileSync(at(name.slice(0, -3)), gunzipSync(readFileSync(at(name))));
      }
      for (const name of globSync("wallet/*.key", { cwd: dir })) chmodSync(at(name), 0o600);
      expected = JSON.parse(readFileSync(at("expected.json"), "utf8"));
      process.env.FOGA_HOME = dir;
    });
    after(() => {
      if (home === undefined) delete process.env.FOGA_HOME;
      else process.env.FOGA_HOME = home;
    });

    it("has a store that opens with every row, and with the tables of a new one", async () => {
      await withStoredCell(configPath, async (cell) => {
        assert.deepEqual(await factsOf(cell.store), expected.facts);
        assert.equal((await apiKeys(cell.store).verify(expected.key)).id, "agent");
        const record = await recordOf({ ...cell, book: await readBook(at("world.json")) });
        const { sealedThrough } = await verifyRecord(record, { kept: await readSeal(at("seal.json")) });
        assert.ok(sealedThrough > 0);
      });
      assert.partialDeepStrictEqual(countsIn(at("cell.sqlite")), expected.rows);

      await (await openStore(at("new.sqlite"), migrationsOf(FEATURES))).close();
      const [old, fresh] = ["cell.sqlite", "new.sqlite"].map((name) => query(at(name), (all) => all(SHAPE)));
      assert.deepEqual(old, fresh, `A migration of version ${version} was changed. ${STALE}`);
    });

    it("has a backup that is restored", async () => {
      const path = at("restored.config.json");
      cpSync(configPath, path);
      editFile(path, { store: "restored.sqlite" });
      assert.deepEqual((await restore(at("backup.foga"), { configPath: path, features: FEATURES })).keys, ["agent"]);

      const { head, ...facts } = expected.facts;
      await withStoredCell(path, async ({ store }) => {
        assert.partialDeepStrictEqual(await factsOf(store), facts);
        assert.equal(await store.journal.hashAt(head.seq), head.hash);
      });
    });

    it("has a coding run that is read to its end", async () => {
      const names = query(at("history.db"), (all) =>
        all("select distinct cell from journal where cell like 'code run %'"),
      );
      const history = await openStore(at("history.db"));
      const run = await readRun(history.db, names[0].cell.slice("code run ".length)).finally(history.close);
      assert.deepEqual(
        [run.status, run.task.schema, run.candidate.files[0]],
        ["completed", "foga.code-task/1", "add.js"],
      );
    });

    it("has a skill that packs to the same hash, and exports of the form that is still written", async () => {
      const { packageHash, entry } = packSkill(await readFolder(at("greeter")));
      assert.deepEqual([packageHash, entry.profile], [expected.skill, "foga-quickjs-v1"]);
      const evidence = evidenceExport.output.parse(JSON.parse(readFileSync(at("node-evidence.json"), "utf8")));
      assert.equal(evidence.decisions.length, expected.facts.decisions);
      const [heading] = readFileSync(at("earnings.csv"), "utf8").trim().replaceAll('"', "").split("\n");
      assert.ok(COLUMNS.join().startsWith(heading), heading);
    });

    it("has a tender's task and a coding task's files, which a worker still reads", async () => {
      const { uri, ...commitment } = JSON.parse(readFileSync(at("published/task.json"), "utf8"));
      assert.deepEqual((await committedTask(uri, commitment)).input, { name: "Ada" });
      const [{ path, bytes }] = unpackSnapshot(readFileSync(at("published/code-snapshot")));
      assert.deepEqual([path, String(Buffer.from(bytes))], ["add.js", "export const add = (a, b) => a + b;\n"]);
    });

    it("has a party's evidence and another agent's receipt, which are still read", () => {
      const published = (name) => JSON.parse(readFileSync(at(`published/${name}.json`), "utf8"));
      assert.deepEqual(evidenceDocument.parse(published("case-evidence")).request.input, { number: 91 });
      assert.equal(claimedBy(published("measurement-receipt")).costs, 7n);
    });

    it("has a cell's manifest that gives its world, and documents that are still served", async () => {
      const manifest = readFileSync(at("published/cell-manifest.json"));
      const { url, close } = await listening(createServer((_, response) => response.end(manifest)));
      const book = await bookPathOf(url).finally(close).then(readBook);
      assert.deepEqual(book.contracts, JSON.parse(manifest).world.contracts);

      const card = await readDocument(await loadConfig(configPath), "agent-card.json");
      assert.equal(card, readFileSync(at("documents/agent-card.json"), "utf8"));
    });

    for (const [name, [open, isRead]] of Object.entries(READERS)) {
      it(`has a ${name} that opens, and is refused with a later version`, async () => {
        assert.ok(isRead(await open(at(name))));

        const text = readFileSync(at(name), "utf8");
        writeFileSync(at(name), text.replace(/(?<="foga\.[a-z-]+\/)\d+"/, '999", "new": true'));
        await assert
          .rejects(open(at(name)), /\/999, from a later release of FOGA/)
          .finally(() => writeFileSync(at(name), text));
      });
    }
  });
}
