import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { generatedFiles } from "../../scripts/reference/files.ts";
import { requireExplained } from "../../scripts/reference/sources.ts";

describe("the reference pages and the capabilities' options", () => {
  it("are generated from this code; if not, run `node scripts/generate.ts` (NODE-46)", async () => {
    for (const [path, text] of await generatedFiles())
      assert.ok(readFileSync(path, "utf8") === text, `${path} is stale`);
  });

  it("are not written while a meaning is missing or left over", () => {
    assert.throws(() => requireExplained("gates", ["scan", "tariff"], ["scan", "curfew"]), {
      message: "The gates in scripts/reference/ are stale: add tariff, remove curfew.",
    });
  });
});
