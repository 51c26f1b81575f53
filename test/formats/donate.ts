// A root hook for write-fixtures.ts. After each test it takes, of what the product has written, what is still wanted.
import { existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { DatabaseSync } from "node:sqlite";
import { gzipSync } from "node:zlib";

const { store, tables = [], files = {} } = JSON.parse(process.env.FOGA_FIXTURES_WANTED);
const written = (name) => globSync([`${tmpdir()}/**/${name}`, `${tmpdir()}/**/.foga/**/${name}`]);
const ROWS = 3;

function takeRows() {
  const fixture = new DatabaseSync(store);
  const isEmpty = (table) => fixture.prepare(`select 1 from main.${table}`).get() === undefined;
  for (const path of written("*.sqlite")) {
    fixture.prepare("attach ? as donor").run(path);
    const has = (table) => fixture.prepare("select 1 from donor.sqlite_master where name = ?").get(table);
    for (const table of tables.filter(isEmpty).filter(has)) {
      const columns = fixture.prepare(`select * from main.${table}`).columns();
      const values = columns.map(({ name }) => (name === "cell" ? "'another cell'" : `"${name}"`));
      fixture.exec(`insert or ignore into main.${table} select ${values} from donor.${table} limit ${ROWS}`);
    }
    fixture.exec("detach donor");
  }
  const isDone = !tables.some(isEmpty);
  fixture.close();
  return isDone;
}

function takeFile([to, { name = "*.json", has = "" }]) {
  const from = existsSync(to) ? undefined : written(name).find((path) => readFileSync(path).includes(has));
  if (from) writeFileSync(to, to.endsWith(".gz") ? gzipSync(readFileSync(from)) : readFileSync(from));
  return existsSync(to);
}

export const mochaHooks = {
  afterEach() {
    if ([takeRows(), ...Object.entries(files).map(takeFile)].every(Boolean)) process.exit(0);
  },
};
