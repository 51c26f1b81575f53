import type { Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import { inlineBytes } from "../../core/formats/data-uri.ts";
import { FETCH_LIMITS, type FetchLimits } from "../../core/net/fetcher.ts";
import { digestOf } from "../../core/packages/objects.ts";
import { atomically, type CellStore } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import { publicBase } from "../../node/entrances/http/sites.ts";
import { contentsOf } from "./tables.ts";

/** No more than another cell will fetch. */
export const MAX_CONTENT_BYTES = FETCH_LIMITS.maxBytes;
/** Up to here, bytes go on chain inside their URI and need no server. */
export const MAX_INLINE_BYTES = 1536;

const FOR_GOOD = Number.MAX_SAFE_INTEGER;
const SERVED_AT = "served-at";

type Keeping = {
  /** After this the bytes may make way for others. Without it they stay for good. */
  until?: Date;
  /** For the cell's own use, and not served. */
  isPrivate?: boolean;
};

/** The bytes were fetched, and are not the ones that were promised. */
export class WrongContent extends FogaError {}

/**
 * Stores bytes under their SHA-256. Unless they are private, anyone who knows that hash can download them: mind that
 * the hash of a hashlock's answer is on chain.
 */
export async function keepContent({ store, config }: Cell, bytes: Uint8Array, keeping: Keeping = {}): Promise<Hex> {
  const size = bytes.length;
  if (size > MAX_CONTENT_BYTES) throw new FogaError(`${size} bytes are over the ${MAX_CONTENT_BYTES} of one content.`);

  const key = { cell: store.name, hash: digestOf(bytes) };
  const until = keeping.until?.getTime() ?? FOR_GOOD;
  const is_served = keeping.isPrivate ? 0 : 1;
  await atomically(store, async (step) => {
    const db = contentsOf(step);
    const known = await rowOf(step, key.hash).select(["until", "is_served"]).executeTakeFirst();
    if (known) {
      const widest = { until: Math.max(until, Number(known.until)), is_served: known.is_served || is_served };
      await db
        .updateTable("contents")
        .set(widest)
        .where((row) => row.and(key))
        .execute();
    } else {
      await makeRoom(step, size, config.runtime.http.maxContentBytes);
      await db
        .insertInto("contents")
        .values({ ...key, size, until, is_served, bytes })
        .execute();
    }
  });
  return key.hash;
}

async function makeRoom(store: CellStore, size: number, quota: number): Promise<void> {
  if ((await sizeKept(store, 0)) + size <= quota) return;
  await requireRoom(store, size, quota);
  await contentsOf(store)
    .deleteFrom("contents")
    .where("cell", "=", store.name)
    .where("until", "<", Date.now())
    .execute();
}

/** Refuses a size that would not fit even if all that has expired made way. It changes nothing. */
export async function requireRoom(store: CellStore, size: number, quota: number): Promise<void> {
  if ((await sizeKept(store, Date.now())) + size <= quota) return;
  throw new FogaError(`The cell keeps at most ${quota} bytes of content, and has no room for ${size} more.`, {
    next: "Raise runtime.http.maxContentBytes in the cell's file.",
  });
}

async function sizeKept(store: CellStore, until: number): Promise<number> {
  const kept = contentsOf(store).selectFrom("contents").where("cell", "=", store.name).where("until", ">=", until);
  return Number((await kept.select(({ fn }) => fn.sum("size").as("total")).executeTakeFirstOrThrow()).total);
}

const rowOf = (store: CellStore, hash: string) =>
  contentsOf(store)
    .selectFrom("contents")
    .where((row) => row.and({ cell: store.name, hash: hash.toLowerCase() }));

export const readContent = async (store: CellStore, hash: string) =>
  (await rowOf(store, hash).select("bytes").executeTakeFirst())?.bytes;

/** As `readContent`, for strangers. */
export const servedContent = async (store: CellStore, hash: string) =>
  (await rowOf(store, hash).select("bytes").where("is_served", "=", 1).executeTakeFirst())?.bytes;

/** Cells on a development chain share a machine, so there the address that a node listens on will do as its URL. */
export async function noteServedAt({ chain, store }: Cell, url: string): Promise<void> {
  if (chain.isDevelopment) await store.facts.set(SERVED_AT, url);
}

/** The URL at which others reach the cell's node, if they can. */
export const servedAt = async ({ config, store }: Pick<Cell, "config" | "store">) =>
  publicBase(config.runtime.http) ?? (await store.facts.get<string>(SERVED_AT));

/** Where others find what the cell keeps under a hash. Undefined if they cannot reach it. */
export async function contentUrl(cell: Cell, hash: Hex): Promise<string | undefined> {
  const base = await servedAt(cell);
  return base && `${base}/content/${hash}`;
}

export const carriedUri = (bytes: Uint8Array) => `data:;base64,${Buffer.from(bytes).toString("base64")}`;

/** The URI that bytes get: one that carries them if they are few, and otherwise this node's. It keeps nothing. */
export async function uriFor(cell: Cell, bytes: Uint8Array): Promise<string> {
  if (bytes.length <= MAX_INLINE_BYTES) return carriedUri(bytes);

  const uri = await contentUrl(cell, digestOf(bytes));
  if (uri !== undefined) return uri;
  throw new FogaError(`${bytes.length} bytes are too many for a URI, and the cell has no URL to serve them at.`, {
    next: "Set runtime.http.publicUrl in the cell's file.",
  });
}

/** The bytes with this SHA-256: the cell's own copy, or what a stranger's URI gives if that has the hash. */
export async function fetchContent(cell: Cell, uri: string, hash: Hex, limits?: Partial<FetchLimits>) {
  const bytes =
    (await readContent(cell.store, hash)) ??
    (await (/^data:/i.test(uri) ? inlineBytes(uri) : cell.fetcher.bytes(uri, limits)));

  const { maxBytes = MAX_CONTENT_BYTES } = limits ?? {};
  if (bytes.length > maxBytes) throw new WrongContent(`The content is over ${maxBytes} bytes.`);
  // The hash that was found is not told: it would say something of whatever the URI leads to.
  if (digestOf(bytes) !== hash.toLowerCase()) throw new WrongContent(`What the URI gives does not hash to ${hash}.`);
  return bytes;
}
