import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Holds a folder for each skill that comes with FOGA. */
export const SHIPPED_SKILLS_DIR = fileURLToPath(new URL("../../skills", import.meta.url));

/** An input folder with a document for `finch-extract-verify`. */
export const SHIPPED_INPUTS_DIR = join(SHIPPED_SKILLS_DIR, "inputs");
export const SAMPLE_FILING = "sample-filing.txt";
