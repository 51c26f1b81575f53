// Writes this version's fixtures again: `node test/formats/write-fixtures.ts`. Never run it for a released version.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { zeroHash } from "viem";
import { writeExport } from "../../core/audit/export.ts";
import { signSeal } from "../../core/audit/seal.ts";
import { saveJson } from "../../core/files.ts";
import { readFolder } from "../../core/packages/folder.ts";
import { packSkill } from "../../core/packages/skill.ts";
import { recordOf, subjectOf } from "../../features/audit/record.ts";
import { markOf, passesOf } from "../../features/console/passes.ts";
import { ledgerCsv } from "../../features/earnings/csv.ts";
import { discoveryWatcher } from "../../features/market/discovery.ts";
import { unixNow } from "../../node/access/envelope.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { consumeNonce } from "../../node/access/nonces.ts";
import { accessTables } from "../../node/access/tables.ts";
import { createWallet } from "../../node/keys/wallet.ts";
import { tickOnce } from "../../node/run.ts";
import { exportSpace } from "../../tasks/memory/transfer.ts";
import { approve, backupOf } from "../custody/support.ts";
import { outputOf, ROOMY, startMarket } from "../gates/market.ts";
import { CALLERS } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { CURRENT, countsIn, factsOf, PASSPHRASE } from "./fixtures.ts";

/** The tests in which the product fills the tables that one cell's short life leaves empty. */
const ROW_DONORS = {
  "services/services": /^(service_|issue)/,
  "swarms/team": /^swarm/,
  "x402/pay-per-call": /^x402_/,
  "protocols/a2a": /^a2a_/,
  "peers/peers": /^(peer_|agent|search_)/,
  "hiring/hiring": /^tender_/,
  "gates/taking": /./,
};

/** Files that take long to make. Each is taken from a test, and only if it is missing. */
const FILE_DONORS = {
  "genesis/story": { "genesis.json.gz": { has: '"foga.genesis-evidence/1"' } },
  "loop-d/run": { "loop-d.json.gz": { has: '"foga.loop-d-evidence/1"' } },
  "money/join": { "cells/local/example/join.json": { name: "join.json", has: "apiKey" } },
  "services/standing": {
    "standing/credential.json": { has: '"foga.credential/1"' },
    "standing/track-record.json": { has: '"foga.track-record/1"' },
  },
  "harness/command": { "history.db.gz": { name: "history.db", has: "verification" } },
};

const at = (name) => join(CURRENT, name);
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function fresh(name) {
  rmSync(at(name), { recursive: true, force: true });
  return at(name);
}

function donate(test, wanted) {
  console.log(`Running ${test}.test.ts`);
  const mocha = [here("../../node_modules/mocha/bin/mocha.js"), "--no-parallel", "--exit", "--reporter", "dot"];
  const env = { ...process.env, TMPDIR: scratchDir(), FOGA_FIXTURES_WANTED: JSON.stringify(wanted) };
  const args = [...mocha, "--require", here("donate.ts"), here(`../${test}.test.ts`)];
  spawnSync(process.execPath, args, { env, stdio: ["ignore", "ignore", "inherit"] });
}

async function live() {
  const rig = await startMarket({ config: { sharesStore: true, groups: ["memory"], policy: { budget: ROOMY } } });
  const { store } = rig.cell;
  const ask = async (name, input) => outputOf(await rig.invoke(name, input));

  await ask("tender_submit", (await rig.post()).submission);
  const judged = await rig.post({ isJudged: true });
  await rig.submitByHand(judged);
  await rig.acceptUndelivered(judged);
  await ask("tender_mint", rig.minting({ record: true }));
  await approve(rig, await rig.invoke("lease_request", { hours: 87_600 }, { caller: CALLERS.agent }));
  await rig.invoke("lease_request", { calls: 1 }, { caller: CALLERS.agent });
  await ask("earnings_report", {});
  await rig.post();
  await tickOnce(rig.catalog, [{ watchers: [discoveryWatcher] }]);

  const key = await apiKeys(store).create({ id: "agent" });
  const signed = { signer: rig.rival.address, nonce: zeroHash, issuedAt: unixNow(), expiresAt: unixNow() + 120 };
  await consumeNonce(store, signed, "granted");
  await passesOf(store, "session").issue();
  await markOf(store);
  // Only replicas share their buckets, and they never run on SQLite.
  const bucket = { cell: store.name, kind: "requests", client: "127.0.0.1", full_at: Date.now() };
  await accessTables(store).insertInto("rate_buckets").values(bucket).execute();

  await exportSpace(rig.catalog, "cell", fresh("memory.jsonl"));
  const seal = await signSeal(rig.keys.guardian, await subjectOf(rig.cell), await store.journal.head());
  await ask("audit_seal", { seal });
  await saveJson(at("seal.json"), seal);
  await writeExport(fresh("record.jsonl"), await recordOf(rig.cell));
  await saveJson(at("node-evidence.json"), await ask("evidence_export", {}));
  writeFileSync(at("earnings.csv"), await ledgerCsv(rig.cell, {}));
  writeFileSync(at("backup.foga.gz"), gzipSync(readFileSync(await backupOf(rig))));

  const config = JSON.parse(readFileSync(rig.configPath, "utf8"));
  await saveJson(at("cell.config.json"), { ...config, world: "world.json", store: "cell.sqlite" });
  copyFileSync(rig.worldPath, at("world.json"));
  const facts = await factsOf(store);
  await rig.close();
  return { path: rig.cell.config.store, key, facts };
}

const { path, ...expected } = await live();
const emptyTables = () => Object.entries(countsIn(path)).flatMap(([table, rows]) => (rows === 0 ? table : []));
for (const [test, pattern] of Object.entries(ROW_DONORS)) {
  const tables = emptyTables().filter((table) => pattern.test(table));
  if (tables.length > 0) donate(test, { store: path, tables });
}
assert.deepEqual(emptyTables(), [], "These tables have no rows. Fill them in `live`, or name a test that does.");

const compact = join(scratchDir(), "cell.sqlite");
new DatabaseSync(path).prepare("vacuum into ?").run(compact);
writeFileSync(at("cell.sqlite.gz"), gzipSync(readFileSync(compact)));
const skill = packSkill(await readFolder(at("greeter"))).packageHash;
await saveJson(at("expected.json"), { ...expected, skill, rows: countsIn(path) });
if (!existsSync(at("wallet"))) await createWallet(at("wallet"), { passphrase: PASSPHRASE });

for (const [test, files] of Object.entries(FILE_DONORS)) {
  const missing = Object.entries(files).flatMap(([name, kind]) => (existsSync(at(name)) ? [] : [[at(name), kind]]));
  for (const [to] of missing) mkdirSync(dirname(to), { recursive: true });
  if (missing.length > 0) donate(test, { store: ":memory:", files: Object.fromEntries(missing) });
  for (const [to] of missing) assert.ok(existsSync(to), `${test}.test.ts wrote nothing for ${to}.`);
}
console.log(`Wrote ${CURRENT}.`);
process.exit(0);
