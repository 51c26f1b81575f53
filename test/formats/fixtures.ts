import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath } from "node:url";
import { sha256Text, stringify } from "../../core/formats/json.ts";
import { identityOf } from "../../features/birth/identity.ts";
import { cellSpace } from "../../features/memory/experience.ts";
import { heldSkills } from "../../features/skills/held.ts";
import { holdsOf } from "../../node/governance/holds.ts";
import { leasesOf } from "../../node/governance/leases.ts";
import manifest from "../../package.json" with { type: "json" };

/** A folder for each version. That of a released one never changes. */
export const FIXTURES = fileURLToPath(new URL("fixtures", import.meta.url));
export const CURRENT = join(FIXTURES, manifest.version);

/** Of the fixture's wallet, whose keys were made for it and have never held anything. */
export const PASSPHRASE = "the passphrase of a fixture";

export function query(path, work) {
  const database = new DatabaseSync(path);
  try {
    return work((sql) => database.prepare(sql).all());
  } finally {
    database.close();
  }
}

const OUR_TABLES = "select name from sqlite_master where type = 'table' and name not like 'kysely%' order by name";

export const countsIn = (path) =>
  query(path, (all) =>
    Object.fromEntries(all(OUR_TABLES).map(({ name }) => [name, all(`select count(*) as n from ${name}`)[0].n])),
  );

/** What a cell's store answers, as JSON, in whatever tables a later release keeps it. */
export async function factsOf(store) {
  const { value, fees } = await store.spending(new Date(0), new Date(8.64e15));
  const told = {
    head: await store.journal.head(),
    agentId: (await identityOf(store)).agentId,
    spent: [value, fees],
    operations: (await store.operations.list()).map(({ keys, nonce, mined }) => [keys[0], nonce, mined.hash]),
    jobs: (await store.jobs.latest({ limit: 100 })).map(({ id, status, result }) => [
      id,
      status,
      sha256Text(stringify(result)),
    ]),
    decisions: await store.decisions.count(),
    skills: (await heldSkills(store)).map(({ name, packageHash }) => [name, packageHash]),
    leases: (await leasesOf(store).list()).map(({ id, holder }) => [id, holder]),
    holds: (await holdsOf(store).list({})).map(({ id, summary }) => [id, summary]),
    memory: await (await cellSpace(store)).version(),
  };
  return JSON.parse(stringify(told));
}
