import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const root = mkdtempSync(join(tmpdir(), "foga-test-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

/** A new empty folder, removed when the tests end. */
export const scratchDir = () => mkdtempSync(join(root, "scratch "));
