import { execFile, execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, globSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { scratchDir } from "./files.ts";

const places = [...process.env.PATH.split(delimiter), "/usr/lib/postgresql/*/bin"];
const [initdb] = globSync(places.map((place) => join(place, "initdb")));

/** Whether a test can start a server of its own. */
export const isPostgresInstalled = initdb !== undefined;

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

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A throwaway server on loopback, gone when this process exits. Only with `isDurable` does it flush to the disk. */
export async function startPostgres({ isDurable = false } = {}) {
  const dir = mkdtempSync(join(tmpdir(), "foga-postgres-"));
  // PostgreSQL refuses to run as root.
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  const user = process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : {};
  if (user.uid) chownSync(dir, user.uid, user.gid);
  const options = { ...user, cwd: dir };
  const [data, password, port] = [join(dir, "data"), randomUUID(), await freePort()];

  writeFileSync(join(dir, "password"), password);
  const made = [
    "-D",
    data,
    "-U",
    "foga",
    "-A",
    "password",
    "--pwfile=password",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
  ];
  await promisify(execFile)(initdb, made, options);

  const pgCtl = join(dirname(initdb), "pg_ctl");
  const settings = `-h 127.0.0.1 -p ${port} -k '' -N 200 ${isDurable ? "" : "-F"}`;
  const control = (...words) => promisify(execFile)(pgCtl, ["-D", data, "-l", "log", "-w", ...words], options);
  const start = () => control("-o", settings, "start");
  /** `immediate` is a crash, and `fast` an orderly end. */
  const stop = (mode = "immediate") => control("-m", mode, "stop");
  function close() {
    process.off("exit", close);
    spawnSync(pgCtl, ["-D", data, "-m", "immediate", "stop"], options);
    rmSync(dir, { recursive: true, force: true });
  }
  process.on("exit", close);
  await start();

  const url = `postgres://foga:${password}@127.0.0.1:${port}/postgres`;
  return {
    url,
    password,
    start,
    stop,
    restart: (mode) => stop(mode).then(start),
    close,
    freshDatabase: () => databaseOn(url),
  };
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
