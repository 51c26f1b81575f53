import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { FogaError } from "../../core/errors.ts";
import { assertWritableFolder, saveText } from "../../core/files.ts";
import { type Json, jcs } from "../../core/formats/json.ts";
import type { CellConfig } from "../../node/config.ts";

/** The documents that the manifest lists, by their files. */
export const FILES = {
  registration: "registration.json",
  aid: "aid-document.json",
  descriptor: "ard-agent.json",
  unit: "auf-unit.json",
  agentCard: "agent-card.json",
  mcpServer: "server.json",
} as const;

const MANIFEST_FILE = "manifest.json";
export const MANIFEST_SCHEMA = "foga.documents/1";

export type DocumentName = keyof typeof FILES;
export const DOCUMENT_NAMES = Object.keys(FILES) as DocumentName[];

const ALL_FILES: readonly string[] = [MANIFEST_FILE, ...Object.values(FILES)];

/** The text of a built document. There is none under any other name, or in a folder that no build has claimed. */
export async function readDocument(config: CellConfig, file: string): Promise<string | undefined> {
  return ALL_FILES.includes(file) && (await isClaimed(config)) ? textOf(config, file) : undefined;
}

/** Names such as manifest.json and server.json are common, and someone's own file must not be overwritten. */
export async function requireOwnFolder(config: CellConfig): Promise<void> {
  await assertWritableFolder(config.runtime.http.documentsDir);
  if (await isClaimed(config)) return;
  for (const file of ALL_FILES) {
    if ((await textOf(config, file)) === undefined) continue;
    throw new FogaError(`${pathOf(config, file)} is not from a build of the cell's documents, and would be lost.`, {
      next: "Move it away, or set runtime.http.documentsDir to a folder of its own.",
    });
  }
}

/** Each file is the canonical text that was hashed. The manifest goes first, since it claims the folder. */
export async function writeDocuments(config: CellConfig, manifest: Json, documents: Record<DocumentName, Json>) {
  await requireOwnFolder(config);
  await saveText(pathOf(config, MANIFEST_FILE), jcs(manifest));
  for (const name of DOCUMENT_NAMES) await saveText(pathOf(config, FILES[name]), jcs(documents[name]));
}

const pathOf = ({ runtime }: CellConfig, file: string) => join(runtime.http.documentsDir, file);

const isClaimed = async (config: CellConfig) => (await textOf(config, MANIFEST_FILE))?.includes(`"${MANIFEST_SCHEMA}"`);

async function textOf(config: CellConfig, file: string): Promise<string | undefined> {
  return readFile(pathOf(config, file), "utf8").catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === "ENOENT") return undefined;
    throw new FogaError(`${pathOf(config, file)} cannot be read (${cause.code}).`, {
      next: "Set runtime.http.documentsDir to a folder that the node may read and write.",
      cause,
    });
  });
}
