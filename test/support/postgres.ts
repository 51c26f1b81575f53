import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { isPostgresInstalled, startPostgresServer } from "../../bench/postgres.ts";
import { scratchDir } from "./files.ts";

export { isPostgresInstalled };

/** Whether `freshDatabase` has a server: the one that `FOGA_TEST_POSTGRES` names, or one that it starts. */
const hasPostgres = Boolean(process.env.FOGA_TEST_POSTGRES) || isPostgresInstalled;

/** `describe`, for tests that need PostgreSQL. Without it they are skipped, and their title says why. */
export const describePostgres = (title, tests, isThere = hasPostgres) =>
  isThere
    ? describe(title, tests)
    : describe.skip(`${title} (skipped: install PostgreSQL, or name a server in FOGA_TEST_POSTGRES)`, tests);

/** One statement on a connection of its own. */
export async function ask(url, sql) {
  const { default: pg } = await import("pg");
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

async function databaseOn(serverUrl) {
  const name = `foga_test_${randomUUID().replaceAll("-", "")}`;
  // A language's collation, as most databases have, so that no test passes only because text sorts by its bytes.
  await ask(serverUrl, `create database ${name} template template0 encoding utf8 locale_provider icu icu_locale 'en'`);
  return Object.assign(new URL(serverUrl), { pathname: name }).href;
}

/** A server of a test's own, which it may stop. */
export async function startPostgres(options) {
  const server = await startPostgresServer(options);
  return { ...server, freshDatabase: () => databaseOn(server.url) };
}

let own;

/** The URL of a new, empty database. A test that stops its server starts one of its own. */
export async function freshDatabase() {
  if (process.env.FOGA_TEST_POSTGRES) return databaseOn(process.env.FOGA_TEST_POSTGRES);
  own ??= startPostgres();
  return (await own).freshDatabase();
}

/** Where a test's store goes: in this file or, with `FOGA_TEST_STORE=postgres`, in a database of its own. */
export const storeFor = async (path) => (process.env.FOGA_TEST_STORE === "postgres" ? freshDatabase() : path);

/** The same tests on each engine. They get a function that gives the location of a new store. */
export function describeEngines(title, tests) {
  describe(`${title}, on SQLite`, () => tests(async () => join(scratchDir(), "cell.sqlite")));
  describePostgres(`${title}, on PostgreSQL`, () => tests(freshDatabase));
}
