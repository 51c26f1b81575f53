import type { CompiledQuery, DatabaseConnection, Driver, QueryResult, TransactionSettings } from "kysely";
import type pg from "pg";
import { lockNumber } from "../schema.ts";
import type { Connection, Server } from "./server.ts";

type Fence = (transaction: Connection) => Promise<void>;

/** Kysely's idea of a connection. It has a real one only for a statement or a transaction. */
type Handle = DatabaseConnection & { transaction?: Transaction };
type Transaction = { run: Connection["run"]; end(how: "commit" | "rollback"): Promise<void> };

const isRead = ({ query, sql }: CompiledQuery) => query.kind === "SelectQueryNode" || /^(select|show) /i.test(sql);

const resultOf = <R>({ rows, rowCount }: pg.QueryResult): QueryResult<R> => ({
  rows,
  numAffectedRows: BigInt(rowCount ?? 0),
});

/**
 * Gives one party what SQLite gives a file: its writes happen one at a time, across processes, so what a transaction
 * has read stays true until it commits. Each begins by taking the party's lock, and a lone write is a transaction too.
 * Reads wait for nobody, and a read-only transaction sees one moment of the whole store.
 */
export function driverFor(party: string, server: Server, fence: Fence): Driver {
  let line: Promise<void> = Promise.resolve();

  /** Writers queue here without a connection, or one busy party would hold them all. */
  async function turn(): Promise<() => void> {
    const ahead = line;
    const { promise, resolve } = Promise.withResolvers<void>();
    line = promise;
    await ahead;
    return resolve;
  }

  async function connectAnd(sql: string, values?: readonly unknown[]) {
    const connection = await server.connect();
    try {
      return { connection, result: await connection.run(sql, values) };
    } catch (error) {
      connection.release(true);
      throw error;
    }
  }

  async function begin({ accessMode }: TransactionSettings = {}): Promise<Transaction> {
    const isSnapshot = accessMode === "read only";
    const opening = isSnapshot
      ? "begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = 0"
      : `begin isolation level read committed; select pg_advisory_xact_lock(${lockNumber(party)})`;
    const askedAt = Date.now();
    const pass = isSnapshot ? () => {} : await turn();
    const { connection } = await server
      .patiently(() => connectAnd(opening), askedAt)
      .catch((error) => {
        pass();
        throw error;
      });

    let isOver = false;
    async function end(how: "commit" | "rollback") {
      if (isOver) return;
      isOver = true;
      try {
        const { command } = await connection.run(how);
        if (command.toLowerCase() !== how) throw new Error("A transaction went on after one of its statements failed.");
      } catch (error) {
        // A connection that is gone has rolled back, and the error that led here says more.
        if (how === "commit") throw error;
      } finally {
        connection.release();
        pass();
      }
    }

    try {
      if (!isSnapshot) await fence(connection);
    } catch (error) {
      await end("rollback");
      throw error;
    }
    return {
      run: (sql, values) =>
        isOver ? Promise.reject(new Error("The transaction is over.")) : connection.run(sql, values),
      end,
    };
  }

  async function read({ sql, parameters }: CompiledQuery) {
    const { connection, result } = await server.patiently(() => connectAnd(sql, parameters));
    connection.release();
    return result;
  }

  async function write({ sql, parameters }: CompiledQuery) {
    const transaction = await begin();
    try {
      const result = await transaction.run(sql, parameters);
      await transaction.end("commit");
      return result;
    } finally {
      await transaction.end("rollback");
    }
  }

  const ending = (how: "commit" | "rollback") => async (handle: Handle) => handle.transaction?.end(how);

  return {
    async acquireConnection() {
      const handle: Handle = {
        async executeQuery(query) {
          const { transaction } = handle;
          if (transaction) return resultOf(await transaction.run(query.sql, query.parameters));
          return resultOf(await (isRead(query) ? read(query) : write(query)));
        },
        streamQuery() {
          throw new Error("A store is read in pages, not as a stream.");
        },
      };
      return handle;
    },
    async beginTransaction(handle: Handle, settings) {
      handle.transaction = await begin(settings);
    },
    commitTransaction: ending("commit"),
    rollbackTransaction: ending("rollback"),
    async init() {},
    async releaseConnection() {},
    async destroy() {},
  };
}
