import { unwatchFile, watchFile } from "node:fs";
import { chmod, readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Address } from "viem";
import { FogaError } from "../core/errors.ts";
import { replaceFile } from "../core/files.ts";
import { readJsonFile, withValues } from "../core/formats/json-file.ts";
import { isDatabaseUrl } from "../core/store/location.ts";
import type { Cell } from "./cell.ts";
import { type CellConfig, cellConfigSchema } from "./config.ts";
import type { GroupName } from "./groups.ts";

const CELL_FILE = {
  noun: "a valid cell's file",
  schema: cellConfigSchema,
  next: "Correct it. docs/configuration.md lists every field.",
};

/** Reads a cell's file, and makes its paths absolute. It needs no chain. */
export async function loadConfig(path: string): Promise<CellConfig> {
  const config = await readJsonFile(path, CELL_FILE);
  if (config === undefined) {
    throw new FogaError(`There is no cell's file at ${path}.`, {
      next: "Name one with --cell, or make one with `foga cell new`.",
    });
  }

  const beside = (relative: string) => resolve(dirname(path), relative);
  const { world, store, skills, runtime } = config;
  return {
    ...config,
    world: beside(world),
    // A database is always for several cells, so that a successor has a place in it.
    ...(isDatabaseUrl(store) ? { sharesStore: true } : { store: beside(store) }),
    mcpServers: beside(config.mcpServers),
    skills: { ...skills, dir: beside(skills.dir), inputDir: beside(skills.inputDir) },
    runtime: { ...runtime, http: { ...runtime.http, documentsDir: beside(runtime.http.documentsDir) } },
  };
}

export const setIdentityField = (path: string, field: "account" | "factory" | "operator", value: Address) =>
  setField(path, `identity.${field}`, value);

/** A database's URL may hold a password. So no message quotes it, and then only the file's user may read the file. */
export async function setDatabase(path: string, url: string): Promise<void> {
  try {
    if (/:\/\/.*:.*@|password=/i.test(url)) await chmod(path, 0o600);
    await replaceFile(path, withValues(await readFile(path, "utf8"), { store: url }));
  } catch (cause) {
    throw new FogaError(`${path} cannot be written (${(cause as NodeJS.ErrnoException).code}).`, {
      next: "The cell has moved. Set store to the database's URL in it yourself.",
      cause,
    });
  }
}

/** Changes the groups that the file has open now, which may not be those that this process read, and gives them. */
export async function setGroups(path: string, change: (open: GroupName[]) => GroupName[]): Promise<GroupName[]> {
  const groups = change((await loadConfig(path)).groups);
  await setField(path, "groups", groups);
  return groups;
}

const LOOK_EVERY_MS = 500;

/** Keeps a cell's groups as its file has them, since the owner opens them from another process. */
export function followGroups({ configPath, config, log }: Cell, until: AbortSignal): void {
  async function reread() {
    try {
      config.groups = (await loadConfig(configPath)).groups;
    } catch (error) {
      log.warn({ reason: (error as Error).message }, "The cell's file cannot be read, so its groups stay as they were");
    }
  }
  watchFile(configPath, { interval: LOOK_EVERY_MS, persistent: false }, reread);
  until.addEventListener("abort", () => unwatchFile(configPath, reread));
}

/** Sets one field, and leaves the rest as its author wrote it. */
async function setField(path: string, field: string, value: string | string[]): Promise<void> {
  try {
    await replaceFile(path, withValues(await readFile(path, "utf8"), { [field]: value }));
  } catch (cause) {
    throw new FogaError(`${path} cannot be written (${(cause as NodeJS.ErrnoException).code}).`, {
      next: `Set ${field} to ${JSON.stringify(value)} in it yourself.`,
      cause,
    });
  }
}
