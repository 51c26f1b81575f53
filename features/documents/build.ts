import { z } from "zod";
import type { CellDocuments } from "../../core/flows/documents.ts";
import { type Json, jcs, keccakText } from "../../core/formats/json.ts";
import type { Facet } from "../../core/standards/liveness/schema.ts";
import { atomically, type CellStore } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import type { Publication } from "./commitments.ts";
import { DOCUMENT_NAMES, type DocumentName, FILES, MANIFEST_SCHEMA, readDocument, writeDocuments } from "./files.ts";

type Draft = Publication & { documents: CellDocuments & Record<DocumentName, Json> };

export const manifestSchema = z.object({
  schema: z.literal(MANIFEST_SCHEMA),
  cell: z.string(),
  account: z.string(),
  agentId: z.string(),
  chainId: z.number(),
  version: z.number().describe("It rises whenever a file's hash changes"),
  builtAt: z.string(),
  publicUrl: z.string().nullable(),
  files: z.record(z.string(), z.object({ hash: z.string(), bytes: z.number() })),
});

export type Manifest = z.infer<typeof manifestSchema>;

type Build = { manifest: Manifest; facets: Facet[] };

const FACT = "documents";

export const lastBuild = (store: CellStore) => store.facts.get<Build>(FACT);

/** The last manifest if no hash has changed since, and otherwise its next version. */
export function manifestOf(cell: Cell, { identity, documents, endpoints }: Draft, last?: Manifest): Manifest {
  const files = Object.fromEntries(
    DOCUMENT_NAMES.map((name) => {
      const text = jcs(documents[name]);
      return [FILES[name], { hash: keccakText(text), bytes: Buffer.byteLength(text) }];
    }),
  );
  if (last && jcs(last.files) === jcs(files)) return last;

  return {
    schema: MANIFEST_SCHEMA,
    cell: cell.config.name,
    account: cell.address,
    agentId: identity.agentId.toString(),
    chainId: cell.world.chainId,
    version: (last?.version ?? 0) + 1,
    builtAt: new Date().toISOString(),
    publicUrl: endpoints?.base ?? null,
    files,
  };
}

/** Writes the seven files, from which the node serves them. */
export async function buildDocuments(cell: Cell, draft: Draft): Promise<Manifest> {
  const manifest = await atomically(cell.store, async (store) => {
    const manifest = manifestOf(cell, draft, (await lastBuild(store))?.manifest);
    await store.facts.set(FACT, { manifest, facets: draft.documents.aid.facets });
    return manifest;
  });
  await writeDocuments(cell.config, manifest, draft.documents);
  return manifest;
}

/** The files that are missing, or are not what a build would write now. */
export async function staleFiles({ config }: Cell, { documents }: Draft): Promise<string[]> {
  const stale = DOCUMENT_NAMES.map(async (name) =>
    (await readDocument(config, FILES[name])) === jcs(documents[name]) ? [] : [FILES[name]],
  );
  return (await Promise.all(stale)).flat();
}
