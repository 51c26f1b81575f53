import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { FEATURES } from "../../features/index.ts";
import { assertRefusal, outputOf } from "../gates/market.ts";
import { startCell } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { blocksOf } from "./pages.ts";

describe("the capability that the manual has its reader add", () => {
  it("sets the window, also back to an earlier one, and refuses one that is too long", async () => {
    // It is written for a folder two below the root, as this one is.
    const [{ body }] = blocksOf("docs/extending.md");
    const path = join(scratchDir(), "feature.mts");
    writeFileSync(
      path,
      body.replace(/from "(.*)"/g, (_, module) => `from "${import.meta.resolve(module)}"`),
    );
    const { windowFeature } = await import(pathToFileURL(path));

    const rig = await startCell({ features: [...FEATURES, windowFeature] });
    for (const days of [30, 10, 30]) {
      outputOf(await rig.invoke("window_set", { days }));
      const [{ windowSeconds }] = outputOf(await rig.invoke("cell_status", {})).liveness;
      assert.equal(Number(windowSeconds), days * 86_400);
    }
    assertRefusal(await rig.invoke("window_set", { days: 366 }), "input", /^The registry allows 365 days at most\.$/);
    await rig.close();
  });
});
