// Writes what follows from the code: the capabilities' options on the command line, and the manual's reference pages.
import { writeFile } from "node:fs/promises";
import { generatedFiles } from "./reference/files.ts";

for (const [path, text] of await generatedFiles()) await writeFile(path, text);
