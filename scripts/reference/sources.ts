import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");

/** The named groups of each match in the product's TypeScript, for what no module lists. */
export function foundIn(folders: string[], pattern: RegExp): Record<string, string | undefined>[] {
  const files = globSync(
    folders.map((folder) => `${folder}/**/*.ts`),
    { cwd: ROOT, exclude: ["core/generated"] },
  );
  return files.flatMap((file) =>
    [...readFileSync(join(ROOT, file), "utf8").matchAll(pattern)].map(({ groups }) => ({ ...groups, file })),
  );
}

/** Refuses a table of meanings that lacks something which the code has, or explains something that is gone. */
export function requireExplained(what: string, inCode: (string | undefined)[], explained: string[]): void {
  const [had, told] = [new Set(inCode), new Set<string | undefined>(explained)];
  const faults = [
    ...[...had.difference(told)].map((name) => `add ${name}`),
    ...[...told.difference(had)].map((name) => `remove ${name}`),
  ];
  if (faults.length > 0) throw new Error(`The ${what} in scripts/reference/ are stale: ${faults.join(", ")}.`);
}
