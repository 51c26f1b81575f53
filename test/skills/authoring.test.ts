import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { filesOf } from "../../core/packages/files.ts";
import { readFolder, writeFolder } from "../../core/packages/folder.ts";
import { packSkill } from "../../core/packages/skill.ts";
import { reviewSkill } from "../../features/skills/review.ts";
import { template } from "../../tasks/skill/templates.ts";
import { assertFault, executor, reportOf, skillOf } from "../sandbox/support.ts";
import { scratchDir } from "../support/files.ts";
import { scratchFoga } from "../support/foga.ts";

describe("writing a skill", () => {
  describe("front matter", () => {
    const review = (document) => reviewSkill(packSkill(filesOf({ "SKILL.md": document }), { name: "notes" }));

    for (const [form, head, summary] of [
      ["a colon (F22)", "description: Use for reports: weekly or monthly", "Use for reports: weekly or monthly"],
      ["a hash and an apostrophe", "description: It's for C# and bus #4", "It's for C# and bus #4"],
      ["a second line", "description: One: two\n  three\nlicense: MIT", "One: two three"],
      ["a second paragraph", "description: One\n\n  two", "One two"],
      ["a marker of its own", "---\ndescription:\u00a0Pasted", "Pasted"],
      ["quotes", 'description: "A \\"quote\\""', 'A "quote"'],
      ["a folded block", "description: >\n  One\n  two", "One two"],
      ["another letter case", "Description: Plain", "Plain"],
      ["no description", "name: notes", "notes"],
    ]) {
      it(`is read with ${form}, however the file is saved`, async () => {
        const document = `---\n${head}\n---\n# Notes\n`;
        for (const saved of [document, `\ufeff${document.replaceAll("\n", " \r\n")}`, `\n${document}`]) {
          assert.deepEqual(await review(saved), { summary, warnings: [] });
        }
      });
    }

    for (const [what, document, message] of [
      ["no end", "---\nname: notes\n", /does not end/],
      ["a repeated field", "---\nname: a\nname: b\n---\n", /is not YAML at line 3: "Map keys must be unique"/],
      ["a list", "---\n- a\n---\n", /is not a list of fields/],
      ["a stray alias", "---\nname: *a\n---\n", /has an alias that cannot be resolved/],
    ]) {
      it(`is refused with ${what}`, () => assert.rejects(review(document), { name: "PackageError", message }));
    }
  });

  describe("a manifest", () => {
    const schema = (value) => ({ "x-foga/input-schema": value });

    for (const [manifest, message] of [
      [{ "x-foga/inputSchema": {} }, /"x-foga\/inputSchema" is unknown \(the nearest is x-foga\/input-schema\)/],
      [{ permissions: ["chain"] }, /"permissions" is unknown \(the nearest is x-foga\/permissions\)/],
      [schema({ properties: { a: { maxlength: 3 } } }), /"maxlength" is unknown \(the nearest is maxLength\)/],
      [schema({ type: "String" }), /the type "String" is unknown \(the nearest is string\)/],
      [schema({ maximum: "3" }), /maximum must be a number/],
      [schema({ properties: { a: "string" } }), /stands where a schema should/],
      [{ "x-foga/permissions": ["http"] }, /the permission http and a list of hosts go together/],
      [{ "x-foga/permissions": ["http"], "x-foga/hosts": ["a.example/v1"] }, /must be one host/],
    ]) {
      it(`is refused for ${JSON.stringify(manifest)}`, () =>
        assert.rejects(reviewSkill(skillOf("", { manifest })), { name: "PackageError", message }));
    }

    it("may have members of others (8338-R45)", async () => {
      const skill = skillOf("return 1;", { manifest: { "x-acme/price": 3, scopes: [] } });
      assert.deepEqual([(await reviewSkill(skill)).warnings, await reportOf(skill)], [[], 1]);
    });
  });

  describe("TypeScript", () => {
    const run = (source) =>
      reportOf(skillOf('return (await import("./lib.ts")).default;', { files: { "lib.ts": source } }));

    it("runs with its types stripped, and its lines kept", async () => {
      assert.equal(await run("const n: number = 7;\nexport default n satisfies number;"), 7);
      await assertFault(run('type A = 1;\nthrow new Error("no");'), "failed", /Error: no \(lib.ts:2\)/);
    });

    it("is refused where it is more than types", () =>
      assertFault(run("\nenum A { b }"), "failed", /lib.ts:2: TypeScript enum is not supported/));
  });

  it("checks a value off the node's thread, and names a schema that cannot be applied", async () => {
    await assertFault(executor.misfit({ $ref: "#" }, 1), "unsupported", /schema cannot be applied: "RangeError/);
    await assertFault(executor.misfit({ pattern: "(" }, ""), "unsupported", /schema cannot be applied: "SyntaxError/);
  });

  it("saves a package over nothing, and never a repository in it", async () => {
    const dir = scratchDir();
    await assert.rejects(writeFolder(dir, filesOf({ a: "", ".GIT/config": "" })), /which is not safe to save/);
    assert.equal(existsSync(join(dir, "a")), false);
    writeFileSync(join(dir, "mine"), "");
    await assert.rejects(writeFolder(dir, filesOf({ a: "" })), /is not empty, and nothing is overwritten/);
  });

  describe("on the command line", () => {
    const foga = scratchFoga();
    const dir = join(foga.cwd, "words");
    before(() => writeFolder(dir, template("words", "code")));

    it("prints the hashes of a next version", async () => {
      const previous = `0x${"ab".repeat(32)}`;
      const { mdHash, packageHash } = JSON.parse(
        (await foga.run(["skill", "pack", "words", "--prev", previous, "--json"])).stdout,
      );
      const packed = packSkill(await readFolder(dir), { previous });
      assert.deepEqual([mdHash, packageHash], [packed.mdHash, packed.packageHash]);
    });

    it("fails an example whose answer or refusal is not the expected one", async () => {
      const file = JSON.parse(readFileSync(join(dir, "examples.json"), "utf8"));
      const more = [
        { input: { text: "a" }, output: { words: 2 } },
        { input: {}, error: "does not fit" },
        { input: { text: "" }, error: "empty" },
      ];
      writeFileSync(join(dir, "examples.json"), JSON.stringify({ ...file, examples: [...file.examples, ...more] }));

      const { code, stdout } = await foga.run(["skill", "test", "words", "--json"]);
      assert.deepEqual([code, JSON.parse(stdout).results.map(({ ok }) => ok)], [3, [true, false, true, false]]);
    });
  });
});
