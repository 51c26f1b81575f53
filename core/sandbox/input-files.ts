import { readFile, realpath, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { inlineBytes } from "../formats/data-uri.ts";
import { quote } from "../formats/quote.ts";
import { SkillError } from "./executor.ts";
import { inMiB, RUN_LIMITS } from "./limits.ts";

const BARE_NAME = /^[^./\\:\p{Cc}][^/\\:\p{Cc}]*$/u;

/** The text of a `data:` URI, or of a file in the input folder. A BOM stays, so the text hashes as its bytes do. */
export async function readInput(source: string, inputDir: string | undefined): Promise<string> {
  const bytes = /^data:/i.test(source) ? await inlineBytes(source) : await inputFile(source, inputDir);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (cause) {
    throw new SkillError("refused", `The input ${quote(source)} is not UTF-8 text.`, {
      cause,
      next: "Save it as UTF-8.",
    });
  }
}

/** The name may be a stranger's choice, and the refusal may be shown to them, so no message names the folder. */
async function inputFile(name: string, inputDir: string | undefined): Promise<Uint8Array> {
  const refusal = (why: string, cause?: unknown) =>
    new SkillError("refused", `The input ${quote(name)} ${why}.`, {
      cause,
      next: "Give the bare name of a file in the input folder, or a data: URI.",
    });
  const unreadable = (cause: NodeJS.ErrnoException) => {
    throw refusal(cause.code === "ENOENT" ? "is not in the input folder" : `cannot be read (${cause.code})`, cause);
  };

  if (inputDir === undefined) throw refusal("cannot be read, because this run was granted no input folder");
  if (!BARE_NAME.test(name)) throw refusal("is a path, a URL or a hidden file");

  const [folder, path] = await Promise.all([realpath(inputDir), realpath(join(inputDir, name))]).catch(unreadable);
  if (dirname(path) !== folder) throw refusal("is a link that leads out of the input folder");

  const file = await stat(path).catch(unreadable);
  if (!file.isFile()) throw refusal("is not a regular file");
  if (file.size > RUN_LIMITS.inputBytes) {
    throw new SkillError("limit", `The input ${quote(name)} is larger than ${inMiB(RUN_LIMITS.inputBytes)}.`);
  }
  return readFile(path).catch(unreadable);
}
