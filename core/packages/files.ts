import * as z from "zod";
import { FogaError } from "../errors.ts";
import { MAX_DOCUMENT_NESTING, nestsDeeper } from "../formats/nesting.ts";
import { quote } from "../formats/quote.ts";

/** A package's files by path. Their bytes are hashed as they are, so nothing here ever alters them. */
export type Files = ReadonlyMap<string, Uint8Array>;

export const MANIFEST = "manifest.json";
export const LIMITS = { files: 20_000, bytes: 256 * 2 ** 20, pathLength: 1024, depth: 32, rootBytes: 8 * 2 ** 20 };

/** A package that breaks its standard's rules, or is not the one that was committed to. */
export class PackageError extends FogaError {}

export function filesOf(contents: Readonly<Record<string, string | Uint8Array>>): Files {
  const bytes = (content: string | Uint8Array) => (typeof content === "string" ? Buffer.from(content) : content);
  return new Map(Object.entries(contents).map(([path, content]) => [path, bytes(content)]));
}

export function fileAt<T>(files: ReadonlyMap<string, T>, path: string): T {
  const file = files.get(path);
  if (file === undefined) throw new PackageError(`The package has no file ${quote(path)}.`);
  return file;
}

export function textOf(files: Files, path: string): string {
  const bytes = fileAt(files, path);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new PackageError(`${quote(path)} is not UTF-8 text.`, { cause, next: "Save it as UTF-8." });
  }
}

export function jsonOf<T>(files: Files, path: string, schema: z.ZodType<T>): T {
  const text = textOf(files, path);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new PackageError(`${path} is not JSON: ${quote((cause as SyntaxError).message)}.`, { cause });
  }
  if (nestsDeeper(value, MAX_DOCUMENT_NESTING)) {
    throw new PackageError(`${path} nests more than ${MAX_DOCUMENT_NESTING} levels deep.`);
  }
  return conform(value, schema, path);
}

export function conform<T>(value: unknown, schema: z.ZodType<T>, what: string): T {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  const faults = error.issues.slice(0, 3).map(({ path, message }) => quote(`${path.join(".") || "top"}: ${message}`));
  throw new PackageError(`${what} is malformed: ${faults.join(", ")}.`);
}

/** An object keyed by paths, as a map: a file may well be called `constructor` or `__proto__`. */
export const byPath = <T>(value: z.ZodType<T>) =>
  z
    .custom<object>((given) => given != null && Object.getPrototypeOf(given) === Object.prototype, "expected a map")
    .refine((given) => Object.keys(given).length <= LIMITS.files, `expected at most ${LIMITS.files} files`)
    .transform((given) => new Map(Object.entries(given)))
    .pipe(z.map(z.string(), value));

export function checkSize(files: number, bytes: number): void {
  if (files <= LIMITS.files && bytes <= LIMITS.bytes) return;
  throw new PackageError(`A package may have at most ${LIMITS.files} files and ${LIMITS.bytes / 2 ** 20} MiB.`);
}

/** The standards' path rules, and beyond them whatever would make two paths one file, or no file, on some disk. */
export function checkPaths(paths: readonly string[]): void {
  const byFolded = new Map<string, string>();
  const refuseClash = (folded: string, path: string) => {
    const other = byFolded.get(folded);
    if (other === undefined) return;
    throw new PackageError(`The paths ${quote(other)} and ${quote(path)} would collide on a disk.`, {
      next: "Rename one. Paths must differ by more than letter case or accent encoding, and no file is also a folder.",
    });
  };

  for (const path of paths) {
    const fault = pathFault(path);
    if (fault !== undefined) throw new PackageError(`The path ${quote(path)} ${fault}.`);
    const folded = path.normalize().toLowerCase();
    refuseClash(folded, path);
    byFolded.set(folded, path);
  }
  for (const [folded, path] of byFolded) {
    for (const slash of folded.matchAll(/\//g)) refuseClash(folded.slice(0, slash.index), path);
  }
}

function pathFault(path: string): string | undefined {
  if (path.length > LIMITS.pathLength) return `is longer than ${LIMITS.pathLength} characters`;
  if (path.split("/").length > LIMITS.depth) return `is more than ${LIMITS.depth} levels deep`;
  if (/^(\/|[a-z]:)/i.test(path)) return "is not relative";
  if (path.includes("\\")) return "has a backslash";
  if (/[\p{Cc}\p{Cs}]/u.test(path)) return "has a control or broken character";
  if (path.split("/").some((segment) => /^\.{0,2}$/.test(segment))) return "has an empty, `.` or `..` segment";
  return undefined;
}
