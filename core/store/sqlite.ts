import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import {
  CompiledQuery,
  type Dialect,
  type Driver,
  Kysely,
  SqliteAdapter,
  SqliteDialect,
  type SqliteStatement,
} from "kysely";
import type { Engine } from "./engine.ts";
import { fileClaims } from "./file-claims.ts";
import type { Tables } from "./schema.ts";

export const IN_MEMORY = ":memory:";

const LOCK_WAIT_MS = 5000;

/** SQLite can change its schema in a transaction, so a crash or a second process never meets half a migration. */
class AtomicSqliteDialect extends SqliteDialect {
  override createAdapter() {
    return Object.defineProperty(new SqliteAdapter(), "supportsTransactionalDdl", { value: true });
  }

  /** A plain `begin` that reads first and writes later fails at once on a busy store, instead of waiting its turn. */
  override createDriver(): Driver {
    const driver = super.createDriver();
    driver.beginTransaction = async (connection, { accessMode }) => {
      await connection.executeQuery(CompiledQuery.raw(accessMode === "read only" ? "begin" : "begin immediate"));
    };
    return driver;
  }
}

/** A store holds unrevealed answers and signed payments. SQLite gives its log the mode of its file. */
function makePrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "", { flag: "a", mode: 0o600 });
}

/** Kysely over Node's own SQLite, set up so that a commit survives power loss and several processes can write. */
export function sqliteDialect(path: string): Dialect {
  if (path !== IN_MEMORY && !existsSync(path)) makePrivately(path);
  const database = new DatabaseSync(path, { timeout: LOCK_WAIT_MS });
  database.exec("pragma journal_mode = wal; pragma synchronous = full");

  const statements = new Map<string, SqliteStatement>();
  function prepare(sql: string): SqliteStatement {
    const statement = database.prepare(sql);
    return {
      reader: statement.columns().length > 0,
      all: (values) => statement.all(...(values as SQLInputValue[])),
      run: (values) => statement.run(...(values as SQLInputValue[])),
      iterate: (values) => statement.iterate(...(values as SQLInputValue[])),
    };
  }

  return new AtomicSqliteDialect({
    database: {
      close: () => database.close(),
      prepare(sql) {
        const statement = statements.get(sql) ?? prepare(sql);
        statements.set(sql, statement);
        return statement;
      },
    },
  });
}

/** SQLite has one writer at a time, so all parties share one connection. */
export function sqliteEngine(path: string): Engine {
  const db = new Kysely<Tables>({ dialect: sqliteDialect(path) });
  const claims = fileClaims(path === IN_MEMORY ? undefined : `${realpathSync(path)}-claims`);
  return { databaseOf: () => db, claims, close: () => db.destroy().finally(claims.releaseAll) };
}
