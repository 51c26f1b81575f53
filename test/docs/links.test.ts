import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { PAGES, proseOf, ROOT, spansOf } from "./pages.ts";

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function linksOf(page) {
  const targets = proseOf(page)
    .replace(/`[^`]+`/g, "")
    .matchAll(/\]\(([^)]+)\)|src="([^"]+)"/g);
  return [...targets]
    .map(([, link, image]) => (link ?? image).split("#"))
    .filter(([path]) => !/^https?:/.test(path))
    .map(([path, anchor]) => ({ page, file: path ? join(dirname(page), path) : page, anchor }));
}

/** The reader makes these. */
const EXAMPLES = [
  "features/window/feature.ts",
  "features/notes/page/list.ts",
  "contracts/Board.sol",
  "scripts/world.ts",
];

describe("the manual's links", () => {
  const links = PAGES.flatMap(linksOf);

  it("lead to files and headings that exist", () => {
    const isBroken = ({ file, anchor }) =>
      !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor));
    assert.ok(links.some(({ anchor }) => anchor));
    assert.deepEqual(links.filter(isBroken), []);
  });

  for (const index of ["README.md", "llms.txt"]) {
    it(`reach every page from ${index}`, () => {
      const reached = [index, "docs/compatibility.md"].flatMap(linksOf).map(({ file }) => file);
      assert.deepEqual(
        PAGES.filter((page) => page.startsWith("docs") && !reached.includes(page)),
        [],
      );
    });
  }

  it("name only source files that exist", () => {
    const SOURCE = /^(agent|bench|circuits|contracts|core|docs|features|library|node|scripts|tasks|test)\/[\w./-]+$/;
    const named = PAGES.flatMap(spansOf).filter((span) => SOURCE.test(span) && !EXAMPLES.includes(span));
    assert.ok(named.includes("core/generated/"));
    assert.deepEqual(
      named.filter((path) => !existsSync(join(ROOT, path))),
      [],
    );
  });
});
