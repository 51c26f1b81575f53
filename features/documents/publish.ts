import { z } from "zod";
import { write } from "../../node/capability.ts";
import { recurring } from "../../node/recurring.ts";
import { buildDocuments, lastBuild, manifestOf, manifestSchema } from "./build.ts";
import { COMMITTED, type Committed, commit, compare, readBackSchema, readCommitments } from "./commitments.ts";
import { draftDocuments } from "./draft.ts";
import { FILES, requireOwnFolder } from "./files.ts";

export const publishedSchema = z.object({
  version: z.number(),
  documents: manifestSchema.shape.files,
  committed: z.array(z.string()).describe("The files whose commitments were sent"),
  unchanged: z.array(z.string()).describe("The files that the chain already had"),
  readBack: readBackSchema,
  operations: z.array(z.object({ operationId: z.string(), status: z.string(), txHash: z.string().nullable() })),
});

const split = (differing: readonly Committed[]) => ({
  committed: differing.map((name) => FILES[name]),
  unchanged: COMMITTED.filter((name) => !differing.includes(name)).map((name) => FILES[name]),
});

export const docsPublish = write({
  name: "docs_publish",
  title: "Publish the cell's documents",
  description:
    "Builds the documents by which others find the cell, commits those that differ from the chain in one " +
    "transaction, and reads them back. Use it after a skill or the cell's file has changed, or when docs_status " +
    "shows something pending.",
  ercs: [8004, 8434, 8444, 8454],
  visibility: "operator",
  input: z.strictObject({}),
  output: publishedSchema,

  jobIdOf: recurring("docs_publish"),

  async plan(_, { cell }) {
    await requireOwnFolder(cell.config);
    const { draft, onChain } = await draftDocuments(cell);
    const { version, files } = manifestOf(cell, draft, (await lastBuild(cell.store))?.manifest);
    return { terms: { draft, ...compare(draft, onChain), version, files }, effects: {} };
  },

  flow: ({ draft, differing }, { cell, by }) => commit(by, cell.world, draft, differing),

  async conclude({ draft, differing }, { cell, operations }) {
    const { version, files } = await buildDocuments(cell, draft);
    const { readBack } = compare(draft, await readCommitments(cell, draft.identity));
    return { version, documents: files, ...split(differing), readBack, operations };
  },

  preview: ({ version, files, differing, readBack }) => ({
    version,
    documents: files,
    ...split(differing),
    readBack,
    operations: [],
  }),
});
