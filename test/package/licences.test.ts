import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { licencesOf } from "../../scripts/package/licences.ts";
import { scratchDir } from "../support/files.ts";

/** The licences of a build that links one library, which has these files. */
function licencesWith(license, files = {}) {
  const folder = join(scratchDir(), "node_modules/lib");
  const manifest = JSON.stringify({ name: "lib", version: "1.0.0", license });
  for (const [name, text] of Object.entries({ ...files, "package.json": manifest })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return licencesOf([join(folder, "index.js")]);
}

describe("the licences of linked libraries", () => {
  it("include those of code that a library took in, but not those of its own dependencies", () => {
    const files = { LICENSE: "its own", "src/taken/LICENSE.md": "another's", "node_modules/unused/LICENSE": "unused" };
    const entry = "lib 1.0.0 (MIT)\n\nLICENSE:\n\nits own\n\nsrc/taken/LICENSE.md:\n\nanother's";
    assert.equal(licencesWith("MIT", files).split("---\n\n").at(-1), entry);
  });

  it("refer to our own copy of Apache-2.0 for a library that ships none", () => {
    assert.match(
      licencesWith("Apache-2.0 OR MIT"),
      /the file LICENSE at the root.*lib 1\.0\.0 \(Apache-2\.0 OR MIT\)$/s,
    );
  });

  it("stop the build if a notice that must go along is missing, or a library is under the GPL", () => {
    assert.throws(() => licencesWith("MIT"), {
      message: "lib has no text of its licence, MIT, which must go with any copy of it.",
    });
    assert.throws(() => licencesWith("GPL-3.0", { LICENSE: "text" }), {
      message: "lib is under GPL-3.0, so it must not be linked into the package.",
    });
  });
});
