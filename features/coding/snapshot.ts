import { gunzipSync, gzipSync } from "node:zlib";
import { decode, encode } from "@ipld/dag-cbor";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { quote } from "../../core/formats/quote.ts";
import { checkPaths, LIMITS } from "../../core/packages/files.ts";

/** Files of one commit, with no history, author, link or setting: all that is published of a repository. */
const snapshot = z.strictObject({
  schema: z.literal("foga.code-snapshot/1"),
  files: z
    .array(z.strictObject({ path: z.string(), isExecutable: z.boolean(), bytes: z.instanceof(Uint8Array) }))
    .min(1)
    .max(LIMITS.files),
});

export type SourceFile = { path: string; isExecutable: boolean; bytes: Uint8Array };

export const MAX_SNAPSHOT_BYTES = 8 * 2 ** 20;
export const MAX_UNPACKED_BYTES = 64 * 2 ** 20;

export const tooLarge = () =>
  new FogaError(
    `A snapshot holds at most ${LIMITS.files} files and ${MAX_UNPACKED_BYTES / 2 ** 20} MiB, ` +
      `which must pack into ${MAX_SNAPSHOT_BYTES / 2 ** 20} MiB.`,
    { next: "Publish fewer files." },
  );

function checkFiles(files: readonly SourceFile[]): void {
  const paths = files.map(({ path }) => path);
  checkPaths(paths);
  const gits = paths.find((path) => /(^|\/)\.git(\/|$)/i.test(path));
  if (gits !== undefined) throw new FogaError(`The snapshot holds ${quote(gits)}, which is git's own.`);
}

export function packSnapshot(files: SourceFile[]): Uint8Array {
  checkFiles(files);
  const plain = encode({ schema: "foga.code-snapshot/1", files });
  const packed = gzipSync(plain);
  if (plain.length > MAX_UNPACKED_BYTES || packed.length > MAX_SNAPSHOT_BYTES) throw tooLarge();
  return packed;
}

/** The files in a stranger's snapshot. */
export function unpackSnapshot(packed: Uint8Array): SourceFile[] {
  let files: SourceFile[];
  try {
    ({ files } = snapshot.parse(decode(gunzipSync(packed, { maxOutputLength: MAX_UNPACKED_BYTES }))));
  } catch (cause) {
    throw Object(cause).code === "ERR_BUFFER_TOO_LARGE"
      ? tooLarge()
      : new FogaError("That is not a foga.code-snapshot/1.", { cause });
  }
  checkFiles(files);
  return files;
}
