import { z } from "zod";
import { read } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { lastBuild, manifestSchema, staleFiles } from "./build.ts";
import { COMMITTED, compare, placeOf, readBackSchema } from "./commitments.ts";
import { draftDocuments } from "./draft.ts";
import { FILES } from "./files.ts";

export const statusSchema = z.object({
  manifest: manifestSchema.nullable().describe("Of the last build; null before the first"),
  onChain: z.record(
    z.string(),
    z.object({ uri: z.string().describe('A URL, or "inline"'), hash: z.string().nullable() }),
  ),
  readBack: readBackSchema,
  pending: z.array(z.string()).describe("The files whose commitments docs_publish would send"),
  stale: z.array(z.string()).describe("The files that are not built, or that a build would change"),
});

export const docsStatus = read({
  name: "docs_status",
  title: "Check the cell's documents",
  description:
    "Compares the documents that describe the cell with what the chain commits to. If any is pending or stale, " +
    "docs_publish brings it up to date.",
  ercs: [8004, 8434, 8444, 8454],
  visibility: "public",
  input: z.strictObject({}),
  output: statusSchema,

  read: (_, { cell }) => documentsStatus(cell),
});

export async function documentsStatus(cell: Cell): Promise<z.output<typeof statusSchema>> {
  const { draft, onChain } = await draftDocuments(cell);
  const { readBack, differing } = compare(draft, onChain);
  return {
    manifest: (await lastBuild(cell.store))?.manifest ?? null,
    onChain: Object.fromEntries(
      COMMITTED.map((name) => [FILES[name], { ...onChain[name], uri: placeOf(onChain[name].uri) }]),
    ),
    readBack,
    pending: differing.map((name) => FILES[name]),
    stale: await staleFiles(cell, draft),
  };
}
