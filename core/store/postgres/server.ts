import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { StoreUnavailable } from "../engine.ts";
import { fromColumns, toColumn } from "./values.ts";

const CONNECTIONS = 10;
const WAIT_MS = 30_000;
const RETRY_MS = 100;

/** How long a statement waits for a database that has gone, which is enough for a restart. */
const PATIENCE_MS = 10_000;

/** The server drops a machine that is gone within half a minute, and a process that hangs in a transaction sooner. */
const SETTINGS = `set synchronous_commit = on; set jit = off; set lock_timeout = ${WAIT_MS};
  set idle_in_transaction_session_timeout = ${WAIT_MS * 0.8}; set idle_session_timeout = 0;
  set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3; set tcp_user_timeout = 25000`;

/** Error codes that say nothing of the statement: the connection, a deadlock, resources, a shutdown, a standby. */
const PASSING = /^(08|25006|25P03|28|3D|40|53|55P03|57|58)/;

/** Says why, and carries nothing else: the driver's errors can hold the client, and so its password. */
function plainly(error: unknown): Error {
  if (error instanceof pg.DatabaseError && !PASSING.test(error.code ?? "")) return error;
  const { message, code } = error as NodeJS.ErrnoException;
  return new StoreUnavailable(message || String(code));
}

async function setUp(client: pg.ClientBase): Promise<void> {
  // Whoever uses a connection hears of its end. Unheard, the event would end the process.
  client.on("error", () => {});
  await client.query(SETTINGS);
  const encoding = (await client.query("show server_encoding")).rows[0].server_encoding;
  if (encoding !== "UTF8") throw new Error(`its encoding is ${encoding}, and it must be UTF8`);
}

export type Connection = {
  run(sql: string, values?: readonly unknown[]): Promise<pg.QueryResult>;
  /** Fires when the server or the network ends it. */
  broken: AbortSignal;
  /** Gives it back for the next to use, or with `isSpent` closes it. */
  release(isSpent?: boolean): void;
};

export type Server = ReturnType<typeof serverAt>;

/** What the URL leaves out comes from PostgreSQL's own variables, such as `PGPASSWORD`. */
export function serverAt(url: string) {
  if (!/^postgres(ql)?:\/\//i.test(url)) throw new Error("a database's URL begins with postgres://");
  if (/^[^/]*\/\/.*[/?#][^=]*@/s.test(url)) throw new Error("a /, ? or # in a password must be percent-encoded");

  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: "foga",
    types: fromColumns,
    max: CONNECTIONS,
    connectionTimeoutMillis: WAIT_MS,
    query_timeout: 2 * WAIT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    allowExitOnIdle: true,
    onConnect: setUp,
  }).on("error", () => {});
  let wasReached = false;

  async function connect(): Promise<Connection> {
    const client = await pool.connect().catch((error) => Promise.reject(plainly(error)));
    wasReached = true;
    const breaking = new AbortController();
    const onError = (error: Error) => breaking.abort(plainly(error));
    client.on("error", onError);
    let last: Promise<unknown> = Promise.resolve();

    return {
      broken: breaking.signal,
      run(sql, values = []) {
        const answer = last.then(async () => {
          breaking.signal.throwIfAborted();
          const answered = await client.query(sql, values.map(toColumn)).catch((cause) => {
            const error = plainly(cause);
            if (error instanceof StoreUnavailable) breaking.abort(error);
            throw error;
          });
          return [answered].flat().at(-1) as pg.QueryResult;
        });
        last = answer.catch(() => {});
        return answer;
      },
      release(isSpent = false) {
        client.off("error", onError).release(isSpent || breaking.signal.aborted);
      },
    };
  }

  return {
    connect,

    /** Tries again what is safe to repeat. A database that never answered is more likely misnamed than restarting. */
    async patiently<T>(attempt: () => Promise<T>, since = Date.now()): Promise<T> {
      for (const deadline = since + PATIENCE_MS; ; await sleep(RETRY_MS)) {
        try {
          return await attempt();
        } catch (error) {
          if (!(error instanceof StoreUnavailable && wasReached) || pool.ending || Date.now() > deadline) throw error;
        }
      }
    },

    close: async () => void (pool.ending || (await pool.end())),
  };
}
