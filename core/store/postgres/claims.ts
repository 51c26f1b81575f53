import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Claim, Claims, Company } from "../claims.ts";
import { StoreUnavailable } from "../engine.ts";
import { lockNumber } from "../schema.ts";
import type { Connection, Server } from "./server.ts";

/** The connection that holds a process's claims. It also holds `pulse`, a lock of its own, for as long as it lives. */
type Session = { connection: Connection; pulse: string; names: Set<string> };

/** A claim is an advisory lock, so the server ends it with its holder's connection. */
export function advisoryClaims(server: Server) {
  const guarded = new AsyncLocalStorage<readonly { session: Session; isHeld(): boolean }[]>();
  let current: Promise<Session> | undefined;
  let end = () => {};

  async function openSession(): Promise<Session> {
    const connection = await server.connect();
    end = () => {
      end = () => {};
      current = undefined;
      connection.release(true);
    };
    setMaxListeners(0, connection.broken);
    connection.broken.addEventListener("abort", () => end());
    const pulse = lockNumber(randomUUID());
    await connection.run(`select pg_advisory_lock(${pulse})`);
    return { connection, pulse, names: new Set() };
  }

  function session(): Promise<Session> {
    current ??= openSession().catch((error) => {
      current = undefined;
      throw error;
    });
    return current;
  }

  async function take(name: string): Promise<Claim | undefined> {
    const holder = await session();
    const { connection, names } = holder;
    // The server would grant a lock again to the connection that has it.
    if (names.has(name)) return undefined;
    names.add(name);
    const lock = lockNumber(`claim ${name}`);
    const { rows } = await connection.run(`select pg_try_advisory_lock(${lock}) as is_taken`);
    if (!rows[0].is_taken) return void names.delete(name);

    let isHeld = true;
    return {
      lost: connection.broken,
      guard: (work) => guarded.run([...(guarded.getStore() ?? []), { session: holder, isHeld: () => isHeld }], work),
      async release() {
        if (!isHeld) return;
        isHeld = false;
        names.delete(name);
        // If this fails the connection is gone, and the lock with it.
        await connection.run(`select pg_advisory_unlock(${lock})`).catch(() => {});
      },
    };
  }

  /** Its members hold one lock in common, and the server lists who does. */
  function company(name: string): Company {
    const lock = lockNumber(`company ${name}`);
    let joined: Session | undefined;
    return {
      async rollCall() {
        const holder = await session();
        if (joined !== holder) await holder.connection.run(`select pg_advisory_lock_shared(${lock})`);
        joined = holder;
        const { rows } = await holder.connection.run(
          `select pg_backend_pid()::text as self, array_agg(pid::text) as members from pg_locks
          where locktype = 'advisory' and (classid::bigint << 32 | objid::bigint) = ${lock}
          and database = (select oid from pg_database where datname = current_database())`,
        );
        return rows[0];
      },
      leave: async () =>
        void (await joined?.connection.run(`select pg_advisory_unlock_shared(${lock})`).catch(() => {})),
    };
  }

  return {
    claims: { isShared: true, take: (name) => server.patiently(() => take(name)), company } satisfies Claims,

    /** Refuses a transaction of guarded work whose claim is lost. It asks the server, which knows before the holder. */
    async fence(transaction: Connection): Promise<void> {
      const pulses = new Set(guarded.getStore()?.flatMap(({ session, isHeld }) => (isHeld() ? session.pulse : [])));
      for (const pulse of pulses) {
        const { rows } = await transaction.run(`select pg_try_advisory_xact_lock_shared(${pulse}) as is_lost`);
        if (rows[0].is_lost) throw new StoreUnavailable("this process lost its claim on the work");
      }
    },

    async releaseAll(): Promise<void> {
      const holder = await current?.catch(() => undefined);
      await holder?.connection.run("select pg_advisory_unlock_all()").catch(() => {});
      end();
    },
  };
}
