import { hash } from "node:crypto";
import { join } from "node:path";
import { FogaError } from "../../core/errors.ts";
import { saveJson } from "../../core/files.ts";
import { createFetcher } from "../../core/net/fetcher.ts";
import { fogaHome } from "../../core/places.ts";
import { type Book, bookSchema } from "../../core/world/book.ts";
import { isLoopback } from "../../node/entrances/http/sites.ts";
import { describeIssues } from "../../node/fields.ts";

const MAX_BYTES = 2 ** 20;
const MAX_REDIRECTS = 5;

export const isUrl = (source: string) => /^[a-z]{2,}:\/\//i.test(source.trim());

/** The path of the address book that `--world` names. What a URL gives is checked, and kept under its hash. */
export async function bookPathOf(source: string): Promise<string> {
  if (!isUrl(source)) return source;

  const url = secureUrl(source);
  const bytes = await download(url);
  const book = bookIn(bytes, url.host);
  const digest = hash("sha256", bytes);
  const path = join(fogaHome(), "worlds", String(book.chainId), book.worldId, `${digest}.json`);
  await saveJson(path, book);
  console.error(`Fetched the world ${book.worldId} from ${url.host}. Its SHA-256 is ${digest}.`);
  return path;
}

/** Whoever could alter a book on its way would choose the contracts that hold the cell's money. */
function secureUrl(text: string, base?: URL): URL {
  const url = URL.parse(text.trim(), base?.href);
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname))) return url;
  throw new FogaError("A world is fetched only over https, or from this machine.", {
    next: "Give an https URL, or download the file and give its path.",
  });
}

/** The host that the user typed may be a private one. A host that it redirects to may not. */
async function download(first: URL): Promise<Uint8Array> {
  const fetch = createFetcher({ allow: [first.hostname.replace(/^\[|\]$/g, "")] }).within({ maxBytes: MAX_BYTES });
  for (let [url, left] = [first, MAX_REDIRECTS]; ; left--) {
    const response = await fetch(url, { redirect: "manual" });
    if (response.ok) return response.bytes();

    await response.body?.cancel();
    const location = response.headers.get("location");
    if (location === null || left === 0) {
      throw new FogaError(`${url.host} answered ${response.status}, and gave no world.`, { next: "Check the URL." });
    }
    url = secureUrl(location, url);
  }
}

/** An address book, or the manifest of a cell, which carries its world's. */
function bookIn(bytes: Uint8Array, host: string): Book {
  const refuse = (why: string) =>
    new FogaError(`What ${host} gave is not a world's address book (${why}).`, {
      next: "Give the URL of the file itself, or of a cell's /.well-known/foga-cell.json.",
    });

  let json: { schema?: unknown; world?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw refuse("it is not JSON");
  }
  const { data, error } = bookSchema.safeParse(json?.schema === "foga.cell-manifest/1" ? json.world : json);
  if (error) throw refuse(describeIssues(error));
  return data;
}
