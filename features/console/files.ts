import { readFile } from "node:fs/promises";
import { stripTypeScriptTypes } from "node:module";
import { extname } from "node:path";

/** Only what is in a feature's `page` folder, and no name with a dot of its own, so no path leads elsewhere. */
const PAGE_FILE = /^([a-z\d-]+\/page(?:\/[a-z\d-]+)+)\.(\w+)$/;

const SCRIPT = "text/javascript";
const TYPES = new Map(
  Object.entries({ html: "text/html", css: "text/css", svg: "image/svg+xml", js: SCRIPT, ts: SCRIPT }),
);

/** `ts` in a checkout, and `js` in the package, whose build has compiled the page with the rest. */
const SOURCE = extname(import.meta.url).slice(1);

/** A file of the page, by its path under `features/`. */
export async function pageFile(path: string): Promise<{ type: string; text: string } | undefined> {
  const [, name, extension = ""] = PAGE_FILE.exec(path) ?? [];
  const type = TYPES.get(extension);
  if (type === undefined) return undefined;

  const onDisk = type === SCRIPT ? SOURCE : extension;
  const text = await readFile(new URL(`../${name}.${onDisk}`, import.meta.url), "utf8").catch(() => undefined);
  if (text === undefined) return undefined;
  return { type: `${type}; charset=utf-8`, text: onDisk === "ts" ? stripTypeScriptTypes(text) : text };
}
