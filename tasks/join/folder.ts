import { existsSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Address } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { saveJson } from "../../core/files.ts";
import { readJsonFile } from "../../core/formats/json-file.ts";
import { fogaHome } from "../../core/places.ts";
import { type Book, readBook } from "../../core/world/book.ts";
import { loadConfig } from "../../node/config-file.ts";

const recordSchema = z.strictObject({
  schema: z.literal("foga.join/1"),
  /** The chain's name, or the path or URL of the world, as the command gave it. */
  source: z.string(),
  chainId: z.int(),
  operator: z.string(),
  /** The owner once held enough, so a birth that has spent some of it goes on. */
  isFunded: z.boolean().optional(),
  /** What the cell was last set up with. While it stays the same, a restart sends nothing. */
  setUp: z.strictObject({ skills: z.array(z.string()), publicUrl: z.string().optional() }).optional(),
  apiKey: z.string().optional(),
});

const RECORD = { noun: "a record of a join", schema: recordSchema, next: "Restore it from your backup." };

type JoinRecord = z.output<typeof recordSchema>;

/** A joined cell's folder, which is never cleared. */
export type Folder = ReturnType<typeof folderAt>;

const cellsDir = () => join(fogaHome(), "cells");

function folderAt(network: string, name: string, record: JoinRecord) {
  const dir = join(cellsDir(), network, name);
  return {
    dir,
    name,
    record,
    cell: join(dir, "cell.config.json"),
    world: join(dir, "world.json"),
    clients: join(dir, "clients"),
    summary: join(dir, "connect.md"),
    note: (changes: Partial<JoinRecord>) => saveJson(join(dir, "join.json"), Object.assign(record, changes)),
  };
}

/** Every cell that was joined from this home. */
export async function joinedFolders(): Promise<Folder[]> {
  const foldersIn = async (dir: string) =>
    (existsSync(dir) ? await readdir(dir, { withFileTypes: true }) : []).filter((entry) => entry.isDirectory());

  const folders: Folder[] = [];
  for (const { name: network } of await foldersIn(cellsDir())) {
    for (const { name } of await foldersIn(join(cellsDir(), network))) {
      const record = await readJsonFile(join(cellsDir(), network, name, "join.json"), RECORD);
      if (record) folders.push(folderAt(network, name, record));
    }
  }
  return folders;
}

type Claim = { book: Book; name: string; source: string; operator: Address };

/** The folder of this cell in this world: the one that it has, or a new one with a copy of the world. */
export async function claimFolder({ book, name, source, operator }: Claim): Promise<Folder> {
  const { network, chainId, worldId } = book;
  const folder = folderAt(network, name, { schema: "foga.join/1", source, chainId, operator });
  const joined = await joinedFolders();
  for (const { cell, record } of joined) {
    // A rotation rewrites only the cell's file. An unborn or a broken one leaves the record's word.
    record.operator = (await loadConfig(cell).catch(() => undefined))?.identity.operator ?? record.operator;
  }

  const same = joined.find(({ dir }) => dir === folder.dir);
  if (same?.record.operator === operator && (await readBook(same.world))?.worldId === worldId) return same;
  if (same || existsSync(folder.cell)) {
    throw new FogaError(`${folder.dir} holds a cell of another world or wallet.`, {
      next: "To run that one, give its --world and --wallet. For a new cell, give another --name.",
    });
  }
  const rival = joined.find(({ record }) => record.chainId === chainId && record.operator === operator);
  if (rival) {
    throw new FogaError(`This wallet already runs ${rival.dir} on this chain, and two nodes cannot share a key.`, {
      next: `To run that cell, give --name ${rival.name}. For a new one, name a new folder with --wallet.`,
    });
  }

  // Only its user may enter it: it will hold an API key, and perhaps an endpoint's.
  await mkdir(folder.dir, { recursive: true, mode: 0o700 });
  await saveJson(folder.world, book);
  await folder.note({});
  return folder;
}
