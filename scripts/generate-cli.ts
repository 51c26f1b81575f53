// Writes what follows from the catalog and is needed without loading it: the command line's options, and its manual.
import { writeFile } from "node:fs/promises";
import { generatedFiles } from "./cli/files.ts";

for (const [path, text] of await generatedFiles()) await writeFile(path, text);
