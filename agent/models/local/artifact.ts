import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { isAbsolute } from "node:path";
import { z } from "zod";
import { FogaError } from "../../../core/errors.ts";

export const isUrl = (source: string) => /^https?:\/\//i.test(source);

export const sha256 = z
  .string()
  .trim()
  .toLowerCase()
  .overwrite((typed) => typed.replace(/^(0x|sha256:)/, ""))
  .regex(/^[0-9a-f]{64}$/, "must be a SHA-256, which is 64 hexadecimal digits");

/** A file that is known by its bytes. Its source only says where to look for them. */
export const artifact = z.strictObject({
  source: z
    .string()
    .trim()
    .refine((source) => isUrl(source) || isAbsolute(source), "must be an http or https URL, or an absolute path"),
  size: z.int().positive(),
  sha256,
});

export type Artifact = z.output<typeof artifact>;
export type Measure = Pick<Artifact, "size" | "sha256">;
/** What is asked for before its first reading, which settles the rest. */
export type Wanted = Pick<Artifact, "source"> & Partial<Measure>;

export type Progress = (step: { doing: "Fetching" | "Checking"; name: string; done: number; total?: number }) => void;

/** The bytes are not the ones that were pinned. */
export class WrongDigest extends FogaError {}

/** The query of a URL may hold a token, so a source is shown by its last name alone. */
export const nameOf = ({ source }: Wanted) =>
  (isUrl(source) ? (URL.parse(source)?.pathname ?? "") : source).split("/").at(-1) || "the file";

/** Hashes bytes as they pass, and refuses them as soon as they cannot be the wanted ones. */
export async function measure(
  wanted: Wanted,
  chunks: AsyncIterable<Uint8Array>,
  onChunk: (chunk: Uint8Array, done: number) => unknown,
): Promise<Measure> {
  const refusal = (why: string) =>
    new WrongDigest(`${nameOf(wanted)} is not the pinned file: ${why}.`, {
      next: "Check the source and the digest with the file's publisher. Nothing of it was kept or run.",
    });

  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > (wanted.size ?? size)) throw refusal(`it has more than ${wanted.size} bytes`);
    hash.update(chunk);
    await onChunk(chunk, size);
  }
  if (size !== (wanted.size ?? size)) throw refusal(`it has ${size} bytes, not ${wanted.size}`);

  const found = hash.digest("hex");
  if (found !== (wanted.sha256 ?? found)) throw refusal(`its SHA-256 is ${found}, not ${wanted.sha256}`);
  return { size, sha256: found };
}

export const chunksOf = (path: string) => createReadStream(path, { highWaterMark: 2 ** 20 });
