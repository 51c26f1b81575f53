import { FetchFailed } from "../../core/net/errors.ts";
import {
  MAX_REGISTRATION_BYTES,
  type Reading,
  readRegistration,
} from "../../core/standards/identity/read-registration.ts";
import { decode } from "../../core/store/encoding.ts";
import { type Database, exclusively, SHARED_ROWS } from "../../core/store/schema.ts";
import { atomically } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import type { Watcher } from "../../node/watchers/watcher.ts";
import { IPFS, saveReading } from "./index/agents.ts";
import { peersOf } from "./tables.ts";

const HOSTS_AT_ONCE = 16;
const LIMITS = { timeoutMs: 10_000, maxBytes: MAX_REGISTRATION_BYTES };
const FIRST_RETRY_MS = 60_000;
const REFRESH_MS = 86_400_000;

/** The cells of one follower have one index, so one of them at a time fetches for all. */
const fetching = new WeakSet<Cell["follower"]>();

function dueFiles(db: Database, withIpfs: boolean) {
  const due = peersOf(db).selectFrom("agents").where("fetch_at", "<=", Date.now());
  return withIpfs ? due : due.where("host", "!=", IPFS);
}

const hasGateway = ({ config }: Cell) => config.runtime.fetch.ipfsGateway !== undefined;

/** Fetches the files that are not inline. Whatever is registered, a turn asks a few hosts for one file each. */
export const registrationWatcher: Watcher = {
  name: "registrations",
  concerns: ({ db }) => [dueFiles(db, false)],
  neverRests: hasGateway,

  start:
    ({ cell }) =>
    async () => {
      if (!cell.config.groups.includes("peers")) return;
      const newestOfEachHost = await dueFiles(cell.store.db, hasGateway(cell))
        .select(({ fn }) => fn.max("id").as("id"))
        .groupBy("host")
        .orderBy(({ fn }) => fn.min("fetch_at"))
        .limit(HOSTS_AT_ONCE)
        .execute();
      if (fetching.has(cell.follower)) return;
      fetching.add(cell.follower);
      await Promise.all(newestOfEachHost.map(({ id }) => refresh(cell, id))).finally(() =>
        fetching.delete(cell.follower),
      );
    },
};

async function refresh(cell: Cell, id: number): Promise<void> {
  const rowIn = ({ db }: Cell["store"]) =>
    peersOf(db).selectFrom("agents").selectAll().where("id", "=", id).executeTakeFirst();
  const { url } = (await rowIn(cell.store)) ?? {};
  if (!url) return;

  const gateway = cell.config.runtime.fetch.ipfsGateway?.replace(/\/+$/, "");
  const fetched = await cell.fetcher
    .bytes(url.replace(/^ipfs:\/*(ipfs\/)?/, `${gateway}/ipfs/`), LIMITS)
    .catch((error) => {
      if (error instanceof FetchFailed) return error;
      throw error;
    });

  await atomically(cell.store, async (store) => {
    await exclusively(store.db, SHARED_ROWS);
    const row = await rowIn(store);
    if (row?.url !== url) return;
    if (!(fetched instanceof FetchFailed)) {
      return saveReading(store.db, id, readRegistration(fetched), { failures: 0, fetch_at: Date.now() + REFRESH_MS });
    }

    // A host that is down for a while does not unsay what its file said. The reason is public, so no gateway is named.
    const known = decode<Reading>(row.reading);
    const problem = row.host === IPFS ? "The IPFS gateway did not give the file." : fetched.message;
    const pause = fetched.isPassing ? Math.min(FIRST_RETRY_MS * 4 ** row.failures, REFRESH_MS) : REFRESH_MS;
    const reading = fetched.isPassing && "registration" in known ? known : { problem };
    await saveReading(store.db, id, reading, { failures: row.failures + 1, fetch_at: Date.now() + pause });
  });
}
