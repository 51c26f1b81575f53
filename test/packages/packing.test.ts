import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { sharedKeyCipher } from "../../core/packages/cipher.ts";
import { filesOf, LIMITS, textOf } from "../../core/packages/files.ts";
import { readFolder } from "../../core/packages/folder.ts";
import { digestIn, digestOf, leafLink, rootLink } from "../../core/packages/objects.ts";
import { decodeSkillRoot, openSkill, packSkill, reviseSkill } from "../../core/packages/skill.ts";
import { openTask, packTask } from "../../core/packages/task.ts";
import { refusal, vectorCipher, withRoot } from "./support.ts";

const MANIFEST = {
  schemaVersion: "1.0",
  name: "greeter",
  skillVersion: "1.0.0",
  summary: "Greets.",
  entrypoint: "run.js",
};
const SKILL = { "SKILL.md": "# Greeter\n", "run.js": "greet()", "manifest.json": JSON.stringify(MANIFEST) };
const pack = (changes = {}, options = {}) => packSkill(filesOf({ ...SKILL, ...changes }), options);
const withManifest = (members) => pack({ "manifest.json": JSON.stringify({ ...MANIFEST, ...members }) });

function openEdited(skill, edit, cipher) {
  const { objects, hash } = withRoot(skill.objects, skill.packageHash, edit);
  return openSkill(objects, { ...skill, packageHash: hash }, cipher);
}

describe("a skill package", () => {
  it("opens to the files that were packed, whose order does not matter (8338-R42, 8338-R63)", async () => {
    const names = fc.oneof(
      fc.stringMatching(/^d\/[a-z0-9é]{1,30}$/),
      fc.constantFrom("__proto__", "constructor", "bytes", "10", "9"),
    );
    const roundTrips = fc.property(
      fc.uniqueArray(fc.tuple(names, fc.uint8Array()), { selector: ([path]) => path }),
      (extra) => {
        const files = new Map([...filesOf(SKILL), ...extra]);
        const skill = packSkill(files);
        assert.deepEqual(openSkill(skill.objects, skill).files, files);
        assert.equal(packSkill(new Map([...files].reverse())).packageHash, skill.packageHash);
      },
    );
    await fc.assert(roundTrips, { seed: 8338, numRuns: 60 });
  });

  it("hashes a BOM and CRLF as they are, and reads through them (8338-R28)", () => {
    const saved = { "SKILL.md": "\ufeff# Greeter\r\n", "manifest.json": `\ufeff${JSON.stringify(MANIFEST)}\r\n` };
    assert.equal(pack(saved).mdHash, digestOf(Buffer.from(saved["SKILL.md"])));
    assert.deepEqual(pack(saved).manifest, MANIFEST);
    assert.equal(packSkill(filesOf({ "SKILL.md": saved["SKILL.md"] }), { name: "a" }).manifest.summary, "Greeter");
  });

  it("needs a primary document in UTF-8, and finds it by the usual names (8338-R38, 8338-R39)", () => {
    const primaryOf = (...paths) =>
      packSkill(filesOf(Object.fromEntries(paths.map((path) => [path, "#"]))), { name: "a" }).primaryPath;
    assert.deepEqual(
      [primaryOf("README.md", "SKILL.md"), primaryOf("a.md", "README.md"), primaryOf("a.MARKDOWN", "d/b.md")],
      ["SKILL.md", "README.md", "a.MARKDOWN"],
    );
    assert.throws(() => primaryOf("a.md", "b.md"), refusal(/has no SKILL.md/));
    assert.throws(() => primaryOf("skill.md", "README.md"), refusal(/"skill.md" is not read as SKILL.md/));
    assert.throws(
      () => primaryOf("SKILL.md", "Manifest.json"),
      refusal(/"Manifest.json" is not read as manifest.json/),
    );
    assert.throws(() => pack({ "SKILL.md": Buffer.from("\ufeff#", "utf16le") }), refusal(/"SKILL.md" is not UTF-8/));
  });

  it("needs a whole manifest, and keeps members that it does not know (8338-R43, 8338-R45)", () => {
    assert.equal(withManifest({ "x-vendor/size": 1 }).manifest["x-vendor/size"], 1);
    assert.throws(() => withManifest({ summary: undefined }), refusal(/manifest.json is malformed: "summary/));
    assert.throws(() => withManifest({ entrypoint: "gone.js" }), refusal(/no file "gone.js"/));
    assert.throws(() => pack({ "manifest.json": "{" }), refusal(/manifest.json is not JSON/));
    assert.throws(() => packSkill(filesOf({ "SKILL.md": "#" })), refusal(/has no manifest.json/));
  });

  it("refuses paths that are legal but unsafe on a disk", () => {
    for (const path of [
      "a\0b",
      "a\nb",
      "C:/a",
      "\ud800",
      "a".repeat(LIMITS.pathLength + 1),
      `${"a/".repeat(LIMITS.depth)}a`,
    ]) {
      assert.throws(() => pack({ [path]: "" }), refusal(/^The path /));
    }
    for (const paths of [{ "RUN.js": "" }, { "run.js/a": "" }, { "\u00e9": "", "e\u0301": "" }]) {
      assert.throws(() => pack(paths), refusal(/would collide/));
    }
  });

  it("links each revision to the version before (8338-R40)", () => {
    const first = pack();
    const second = reviseSkill(first, { skillVersion: "1.1.0", files: { "SKILL.md": "# Better\n" } });
    const opened = openSkill(second.objects, { ...second, previous: first.packageHash });
    assert.deepEqual([opened.manifest.skillVersion, textOf(opened.files, "SKILL.md")], ["1.1.0", "# Better\n"]);
    assert.throws(() => openSkill(second.objects, { ...second, previous: second.mdHash }), refusal(/should follow/));
  });

  it("is refused when any object or either hash is wrong (8338-R56, 8338-R57, 8338-R60, 8338-R61)", () => {
    const skill = pack();
    for (const digest of skill.objects.keys()) {
      const objects = new Map(skill.objects).set(digest, Buffer.from("other"));
      assert.throws(() => openSkill(objects, skill), refusal(/does not hash to/));
    }
    assert.throws(() => openSkill(skill.objects, { ...skill, mdHash: skill.packageHash }), refusal(/primary document/));
  });

  it("is refused when its root misleads (8338-R33, 8338-R37, 8338-R44)", () => {
    const edits = [
      [(root) => (root.files["manifest.json"] = root.md.cid), /"manifest.json" and "manifest.json" would collide/],
      [(root) => (root.license = { cid: root.md.cid, path: "run.js" }), /would collide/],
      [(root) => (root.entry = { ...root.md, profile: "any" }), /manifest would run "run.js"/],
      [(root) => (root.manifest = rootLink(digestIn(root.manifest))), /expected a SHA-256 link to a file/],
      [(root) => (root.files["../up"] = root.md.cid), /^The path /],
      [(root) => (root.files = [root.md.cid]), /expected a map/],
    ];
    for (const [edit, fault] of edits) assert.throws(() => openEdited(pack(), edit), refusal(fault));
  });

  it("is refused past its limits, before its files are hashed", () => {
    const linking = (count, bytes) => (root, store) => {
      const link = leafLink(store(bytes));
      for (let index = 0; index < count; index++) root.files[`copy${index}`] = link;
    };
    assert.throws(
      () => openEdited(pack(), linking(257, Buffer.alloc(2 ** 20))),
      refusal(/at most 20000 files and 256 MiB/),
    );
    assert.throws(
      () => openEdited(pack(), linking(LIMITS.files, Buffer.alloc(1))),
      refusal(/expected at most 20000 files/),
    );
  });

  it("is accepted with an empty list of files, as some packers write it", () => {
    const skill = packSkill(filesOf({ "SKILL.md": "# A" }), { name: "a" });
    assert.deepEqual(openEdited(skill, (root) => (root.files = {})).files, skill.files);
  });
});

describe("a confidential package", () => {
  const cipher = sharedKeyCipher(Buffer.alloc(32, 1));
  const encrypt = { paths: ["SKILL.md", "run.js"], cipher };
  const skill = pack({}, { encrypt });

  it("publishes no plaintext, packs to the same hash again, and opens with the key (8338-R62, 8414-R109)", () => {
    const untitled = packSkill(filesOf({ "SKILL.md": "# Greeter\n" }), {
      name: "a",
      encrypt: { paths: ["SKILL.md"], cipher },
    });
    for (const bytes of [...skill.objects.values(), ...untitled.objects.values()]) {
      assert.doesNotMatch(Buffer.from(bytes).toString(), /Greeter|greet\(/);
    }
    assert.deepEqual([skill.mdHash, skill.packageHash], [pack().mdHash, pack({}, { encrypt }).packageHash]);
    assert.deepEqual(openSkill(skill.objects, skill, cipher).files, pack().files);
  });

  it("is not opened by another key, or under another profile (8338-R53, 8414-R113)", () => {
    assert.throws(
      () => openSkill(skill.objects, skill, sharedKeyCipher(Buffer.alloc(32, 2))),
      refusal(/key does not open/),
    );
    for (const other of [undefined, vectorCipher("01")]) {
      assert.throws(() => openSkill(skill.objects, skill, other), refusal(/for which no key is given/));
    }
    const weak = pack({}, { encrypt: { ...encrypt, cipher: vectorCipher("01") } });
    assert.throws(() => openSkill(weak.objects, weak, vectorCipher("02")), refusal(/does not decrypt to/));
  });

  it("keeps its manifest public, and its descriptor true to the root (8338-R49, 8338-R52, 8414-R110)", () => {
    assert.throws(() => pack({}, { encrypt: { paths: ["manifest.json"], cipher } }), refusal(/always public/));
    assert.throws(() => pack({}, { encrypt: { paths: ["run.ts"], cipher } }), refusal(/no file "run.ts"/));
    const swap = (root, store) => (root.md.cid = leafLink(store(cipher.encrypt(Buffer.from("# Other")))));
    assert.throws(() => openEdited(skill, swap, cipher), refusal(/disagree about "SKILL.md"/));
  });

  it("is never revised into plaintext by omission (8414-R111)", () => {
    const changes = { skillVersion: "2.0.0", files: {} };
    assert.throws(() => reviseSkill(skill, changes), refusal(/would be published in plaintext/));
    const next = reviseSkill(skill, {
      ...changes,
      encrypt: { ...encrypt, cipher: sharedKeyCipher(Buffer.alloc(32, 2)) },
    });
    assert.equal(decodeSkillRoot(next.objects, next).previous, skill.packageHash);
  });
});

describe("a task package", () => {
  const fulfillment = { schemaVersion: "1.0", mode: "replicated", maxCompletions: 3 };
  const FILES = {
    "TASK.md": "# Count\n",
    "TERMS.md": "Fair.",
    "check.py": "",
    "fulfillment.json": JSON.stringify(fulfillment),
  };
  const options = { name: "count", acceptance: { path: "check.py" } };
  const task = packTask(filesOf(FILES), options);
  const open = (changes) => openTask(task.objects, { ...task, maxCompletions: 3n, ...changes });

  it("opens to its spec, acceptance and fulfillment (8414-R96, 8414-R97, 8414-R102, 8414-R103, 8414-R106)", () => {
    const opened = open();
    assert.deepEqual(opened.files, task.files);
    assert.deepEqual(
      [opened.manifest.summary, opened.spec, opened.acceptance, opened.fulfillment],
      [
        "Count",
        { path: "TASK.md", profile: "llm-markdown-v1" },
        { path: "check.py", profile: "x-human-review-v1" },
        fulfillment,
      ],
    );
  });

  it("must agree with the tender's terms and version (8414-R101, 8414-R107)", () => {
    assert.throws(() => open({ maxCompletions: 1n }), refusal(/offers 3 completions, its tender 1/));
    assert.throws(() => open({ previous: task.tdHash }), refusal(/follows no version/));
  });

  it("is refused when its root misleads (8414-R94, 8414-R98, 8414-R99, 8414-R100, 8414-R103)", () => {
    const edits = [
      [(root) => (root.spec.extra = "x"), /Unrecognized key/],
      [(root) => (root.terms.path = "check.py"), /would collide/],
      [(root) => (root.spec.cid = root.terms.cid), /points at "TASK.md"/],
      [(root) => (root.acceptance = { ...root.terms, profile: "any" }), /points at "TERMS.md"/],
      [(root) => (root.acceptance = root.spec), /cannot be the primary document/],
      [(root) => (root.spec = root.acceptance), /manifest's spec is "TASK.md"/],
    ];
    for (const [edit, fault] of edits) {
      const { objects, hash } = withRoot(task.objects, task.taskHash, edit);
      assert.throws(() => openTask(objects, { ...task, taskHash: hash, maxCompletions: 3n }), refusal(fault));
    }
  });
});

describe("readFolder", () => {
  let folder;
  const write = (path, text = "") => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  };
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), "foga-package-"));
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  it("takes every file, hidden and nested ones too", async () => {
    const files = { ...SKILL, ".env.example": "KEY=", "a/b/.c": "c" };
    for (const [path, text] of Object.entries(files)) write(path, text);
    assert.deepEqual(await readFolder(folder), filesOf(files));
  });

  it("refuses what could publish a secret", async () => {
    for (const path of [".env", "app/.env.local", ".git/config", "wallet/operator.key", ".npmrc"]) {
      write(path);
      await assert.rejects(readFolder(folder), refusal(/is private/));
      rmSync(join(folder, path.split("/")[0]), { recursive: true });
    }
    write("file");
    symlinkSync(join(folder, "file"), join(folder, "link"));
    await assert.rejects(readFolder(folder), refusal(/"link" is a link/));
  });

  it("names a folder that is not there", async () => {
    await assert.rejects(readFolder(join(folder, "absent")), refusal(/Cannot read the package: ENOENT.*absent/));
  });
});
