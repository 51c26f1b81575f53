import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { link, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { getAddress } from "viem";
import { z } from "zod";
import { FogaError } from "../errors.ts";
import { assertWritable } from "../files.ts";
import { laterFormat } from "../formats/version.ts";
import type { Link } from "../store/journal.ts";
import { RecordBroken } from "./chain.ts";
import { type CellRecord, headSchema, sealSchema, subjectSchema } from "./seal.ts";

const SCHEMA = "foga.record/1";
const MAX_LINE_LENGTH = 16 * 2 ** 20;

const headerSchema = z.strictObject({
  schema: z.literal(SCHEMA),
  subject: subjectSchema,
  head: headSchema,
  seal: sealSchema.optional(),
});

const linkSchema = z.strictObject({
  seq: z.int(),
  at: z.int(),
  event: z.string(),
  detail: z.string(),
  hash: z.custom<Link["hash"]>(),
});

/** Writes JSON Lines, whole or not at all: a header, then each entry. An earlier export is evidence, and is kept. */
export async function writeExport(path: string, { subject, chain, seal }: CellRecord): Promise<void> {
  async function* lines() {
    yield `${JSON.stringify({ schema: SCHEMA, subject, head: chain.head, seal })}\n`;
    for await (const page of chain.pages) yield page.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  }

  await assertWritable(path);
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await pipeline(lines, createWriteStream(draft, { mode: 0o600, flush: true }));
    await link(draft, path).catch((cause: NodeJS.ErrnoException) => {
      throw new FogaError(`${path} cannot be made (${cause.code}).`, {
        next: "Name a file that does not exist yet.",
        cause,
      });
    });
  } finally {
    await rm(draft, { force: true });
  }
}

/** Reads an export as it is verified, so its size does not matter. */
export async function readExport(path: string): Promise<CellRecord> {
  const first = await headerLine(path);
  const header = parsed(headerSchema, first);
  if (header === undefined) {
    const later = laterFormat(parsed(z.object({ schema: z.string() }), first)?.schema, SCHEMA);
    if (later) throw new FogaError(`${path} ${later}.`);
    throw new FogaError(`${path} is not an export of a record.`, {
      next: "Name a file that `foga audit export` wrote.",
    });
  }

  async function* pages() {
    let count = 0;
    for await (const lines of linesOf(path)) {
      yield lines.flatMap((line) => {
        if (count++ === 0) return [];
        const entry = parsed(linkSchema, line);
        if (entry === undefined) throw new RecordBroken(`Entry ${count - 1} cannot be read.`);
        return entry;
      });
    }
  }
  const { subject, head, seal } = header;
  return { subject, seal, chain: { name: getAddress(subject.cell), head, pages: pages() } };
}

async function headerLine(path: string): Promise<string> {
  for await (const [line] of linesOf(path)) if (line !== undefined) return line;
  return "";
}

/** The lines that are not blank, as many at a time as one read brings. */
async function* linesOf(path: string): AsyncGenerator<string[]> {
  const tidied = (lines: string[]) => lines.map((line) => line.trim()).filter(Boolean);
  let rest = "";
  try {
    for await (const text of createReadStream(path, "utf8")) {
      const lines = text.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop();
      if (rest.length > MAX_LINE_LENGTH) throw new Error(`a line is longer than ${MAX_LINE_LENGTH} characters`);
      yield tidied(lines);
    }
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new FogaError(`${path} cannot be read (${code ?? message}).`, { cause });
  }
  yield tidied([rest]);
}

function parsed<T>(schema: z.ZodType<T>, line: string): T | undefined {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
