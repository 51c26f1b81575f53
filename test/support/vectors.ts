import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The standards' published ABIs and test vectors. They are not ours, so they live outside the repository. */
const STANDARDS = process.env.FOGA_STANDARDS ?? fileURLToPath(new URL("../../../shared/standards", import.meta.url));

export const publishedPath = (erc, ...path) => join(STANDARDS, `erc-${erc}`, ...path);
export const published = (erc, ...path) => JSON.parse(readFileSync(publishedPath(erc, ...path), "utf8"));

/** A suite that reads published files. Without them it is reported as pending, with the reason. */
export function describePublished(title, suite) {
  if (existsSync(STANDARDS)) describe(title, suite);
  else it(`${title}: skipped, because the published vectors are absent (set FOGA_STANDARDS to their folder)`);
}
