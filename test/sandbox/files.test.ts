import assert from "node:assert/strict";
import { mkdir, mkdtemp, rm, symlink, truncate, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { assertFault, reportOf, skillOf } from "./support.ts";

describe("a skill's files", () => {
  const reader = skillOf("return host.readInput(input);", { permissions: ["input-files"] });
  let root, inputDir;
  const read = (input) => reportOf(reader, { input, grants: { inputDir } });

  before(async () => {
    root = await mkdtemp(join(tmpdir(), "foga-inputs-"));
    inputDir = join(root, "inputs");
    await mkdir(join(inputDir, "folder"), { recursive: true });
    await writeFile(join(root, "outside.txt"), "outside");
    await writeFile(join(inputDir, ".hidden"), "hidden");
    await writeFile(join(inputDir, "my notes.txt"), "\ufeffnotes\r\n");
    await writeFile(join(inputDir, "wide.txt"), "\ufeffnotes", "utf16le");
    await writeFile(join(inputDir, "huge.txt"), "");
    await truncate(join(inputDir, "huge.txt"), 2 ** 23 + 1);
    await symlink("my notes.txt", join(inputDir, "near.txt"));
    await symlink("../outside.txt", join(inputDir, "far.txt"));
  });
  after(() => rm(root, { recursive: true }));

  it("reads a file of the input folder exactly as it is (TX-42)", async () => {
    assert.equal(await read("my notes.txt"), "\ufeffnotes\r\n");
    assert.equal(await read("near.txt"), "\ufeffnotes\r\n");
  });

  it("reads a data: URI without any grant, and a file only with one (TX-42)", async () => {
    assert.equal(await reportOf(reader, { input: "data:,caf%C3%A9" }), "café");
    await assertFault(reportOf(reader, { input: "my notes.txt" }), "refused", /granted no input folder/);
  });

  it("judges a file by its real path (TX-42)", async () => {
    await assertFault(read("far.txt"), "refused", 'The input "far.txt" is a link that leads out of the input folder.');
    for (const name of [
      "../outside.txt",
      join(root, "outside.txt"),
      "..",
      ".hidden",
      `file://${root}/outside.txt`,
      "",
    ]) {
      await assertFault(read(name), "refused", /is a path, a URL or a hidden file/);
    }
  });

  it("says what is wrong with a file that it cannot use, without naming the folder", async () => {
    await assertFault(read("absent.txt"), "refused", 'The input "absent.txt" is not in the input folder.');
    await assertFault(read("folder"), "refused", 'The input "folder" is not a regular file.');
    await assertFault(read("wide.txt"), "refused", 'The input "wide.txt" is not UTF-8 text.');
    await assertFault(read("huge.txt"), "limit", 'The input "huge.txt" is larger than 8 MiB.');
  });

  it("reads its own package from the bytes that were hashed (TX-42)", async () => {
    const skill = skillOf("return host.readPackageFile(input);", { permissions: ["package-files"] });
    assert.equal(await reportOf(skill, { input: "SKILL.md" }), "# Trial");
    await assert.rejects(reportOf(skill, { input: "../outside.txt" }), {
      message: 'The package has no file "../outside.txt".',
    });
  });
});
