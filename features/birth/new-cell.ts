import { existsSync } from "node:fs";
import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, parse, relative, resolve, sep } from "node:path";
import type { Address } from "viem";
import type { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { assertWritable } from "../../core/files.ts";
import { withValues } from "../../core/formats/json-file.ts";
import { SHIPPED_INPUTS_DIR, SHIPPED_SKILLS_DIR } from "../../core/sandbox/shipped.ts";
import { isDatabaseUrl } from "../../core/store/location.ts";
import { readBook } from "../../core/world/book.ts";
import { cellConfigSchema } from "../../node/config.ts";
import { loadConfig } from "../../node/config-file.ts";
import { describeIssues } from "../../node/fields.ts";
import type { Home } from "../../node/home.ts";
import type { ByRole } from "../../node/keys/roles.ts";

type CellFile = z.input<typeof cellConfigSchema>;

export type NewCell = {
  configPath: string;
  name: string;
  /** The path of the world's address book. */
  world: string;
  roles: ByRole<Address>;
  rpc?: string;
  store?: string;
  description?: string;
  /** More of the file. Its `identity` and `presence` are added to those made here. */
  overrides?: Partial<Omit<CellFile, "identity" | "presence">> & {
    identity?: Partial<CellFile["identity"]>;
    presence?: Partial<CellFile["presence"]>;
  };
};

/**
 * Writes the file of an unborn cell, and puts the shipped skills and their inputs beside it. It needs no chain, and
 * overwrites nothing.
 */
export async function newCell(options: NewCell): Promise<void> {
  const {
    configPath,
    name,
    world,
    roles,
    rpc,
    description = "A FOGA cell that does paid work.",
    overrides = {},
  } = options;
  const place = placeOf(configPath);
  const { store = place.store } = options;
  const file = {
    schema: "foga.cell-config/1",
    name,
    world: place.pathTo(world),
    store: place.storeAt(store),
    rpc,
    ...overrides,
    identity: { ...roles, ...overrides.identity },
    presence: { name, description, ...overrides.presence },
  };
  let text = `${JSON.stringify(file, null, 2)}\n`;
  if (!place.isDefault) text = withValues(text, { "runtime.http.documentsDir": place.pathTo(place.documentsDir) });

  const { data, error } = cellConfigSchema.safeParse(JSON.parse(text));
  if (error) {
    throw new FogaError(`The cell's file would be invalid: ${describeIssues(error)}.`, {
      next: "Nothing was written. Correct that, then run this again.",
    });
  }
  if ((await readBook(world)) === undefined) {
    throw new FogaError(`The address book ${world} does not exist.`, {
      next: "Name a book with --world, or write this one with `foga world attach` or `foga world deploy`.",
    });
  }
  await claimPlace(configPath, data.sharesStore ? place.store : store);

  for (const entry of await readdir(SHIPPED_SKILLS_DIR)) {
    const from = join(SHIPPED_SKILLS_DIR, entry);
    const to = resolve(place.folder, from === SHIPPED_INPUTS_DIR ? data.skills.inputDir : join(data.skills.dir, entry));
    if (!existsSync(to)) await cp(from, to, { recursive: true });
  }
  await writeCellFile(configPath, text);
}

/** Where a cell's own files go. They are named after its file, so that several cells can share a folder. */
export function placeOf(configPath: string) {
  const { dir: folder, name } = parse(resolve(configPath));
  const stem = name.replace(/\.config$/, "");
  const isDefault = stem === "cell";
  /** A path as the file writes it. */
  const pathTo = (path: string) => relative(folder, path).replaceAll(sep, "/") || ".";
  return {
    folder,
    isDefault,
    store: join(folder, `${stem}.sqlite`),
    documentsDir: join(folder, isDefault ? "documents" : `${stem}-documents`),
    pathTo,
    storeAt: (location: string) => (isDatabaseUrl(location) ? location : pathTo(location)),
  };
}

/** Makes the folder of a new cell's file, and refuses a place that another cell has. */
export async function claimPlace(configPath: string, store = placeOf(configPath).store): Promise<void> {
  const taken = [configPath, store].find(existsSync);
  if (taken !== undefined) {
    throw new FogaError(`${taken} exists, and a cell's files are never overwritten.`, {
      next: "Give the new cell's file another name or folder.",
    });
  }
  await assertWritable(configPath);
}

/** A successor's file is its predecessor's as it was written, with a new account, documents and, unless shared, store. */
export async function writeSuccessorFile(
  { configPath, config }: Home,
  to: string,
  roles: Record<"account" | "operator", Address>,
): Promise<void> {
  // An interrupted migration may have come this far.
  if (existsSync(to) && (await loadConfig(to)).identity.account === roles.account) return;

  const { folder, store, documentsDir, pathTo, storeAt } = placeOf(to);
  const shared = {
    world: pathTo(config.world),
    mcpServers: pathTo(config.mcpServers),
    "skills.dir": pathTo(config.skills.dir),
    "skills.inputDir": pathTo(config.skills.inputDir),
  };
  const text = withValues(await readFile(configPath, "utf8"), {
    ...(folder !== dirname(configPath) && shared),
    store: storeAt(config.sharesStore ? config.store : store),
    "identity.account": roles.account,
    "identity.operator": roles.operator,
    "runtime.http.documentsDir": pathTo(documentsDir),
  });
  await writeCellFile(to, text);
}

/** Only its user may read it, since its `rpc` may hold a provider's key, and its `store` a password. */
async function writeCellFile(path: string, text: string): Promise<void> {
  await writeFile(path, text, { flag: "wx", mode: 0o600, flush: true }).catch(({ code }: NodeJS.ErrnoException) => {
    throw new FogaError(`${path} cannot be written (${code}).`, { next: "Make room for it, then run this again." });
  });
}
