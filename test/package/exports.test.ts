import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { basename } from "node:path";

const ROOT = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), "utf8");
const filesLike = (pattern) => globSync(pattern, { cwd: ROOT }).sort();

/** Each entry of the library, with the names that it exports. */
async function entries() {
  const { exports } = JSON.parse(read("package.json"));
  const found = {};
  for (const [subpath, built] of Object.entries(exports)) {
    if (!built.endsWith(".js") || ["./plugin", "./world"].includes(subpath)) continue;
    for (const source of filesLike(built.replace("./dist/", "").replace(/js$/, "ts"))) {
      const name = subpath.includes("*") ? `foga/${basename(source, ".ts")}` : `foga${subpath.slice(1)}`;
      found[name] = Object.keys(await import(new URL(source, ROOT).href));
    }
  }
  return found;
}

describe("the library", () => {
  it("exports these names and no more", async () => {
    assert.deepEqual(await entries(), JSON.parse(read("test/package/exports.json")));
  });

  it("exports every function that a standard's page calls in an example", async () => {
    const exported = new Set(Object.values(await entries()).flat());
    const ours = new Set(
      filesLike("core/**/*.ts").flatMap(
        (file) => read(file).match(/(?<=^export (?:async )?(?:function\*?|const) )\w+/gm) ?? [],
      ),
    );
    const called = filesLike("docs/standards/*.md")
      .flatMap((page) => read(page).match(/```ts.*?```/gs) ?? [])
      .flatMap((example) => example.match(/(?<![.\w])\w+(?=\()/g) ?? []);

    assert(called.includes("councilPolicy"));
    assert.deepEqual(
      called.filter((name) => ours.has(name) && !exported.has(name)),
      [],
    );
  });
});
