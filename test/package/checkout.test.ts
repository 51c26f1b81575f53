import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "../support/files.ts";

const ROOT = join(import.meta.dirname, "../..");

describe("a checkout in which a cell was made", () => {
  it("keeps out of git the cell's file, which names its endpoint, and its records", () => {
    const made = ["cell.config.json", "cell.sqlite", "cell.sqlite-wal", "forks/run/cell.sqlite/store.sqlite"];
    const ignored = execFileSync("git", ["check-ignore", ...made], { cwd: ROOT, encoding: "utf8" });
    assert.deepEqual(ignored.trim().split("\n"), made);
  });
});

describe("a checkout on Windows", () => {
  it("keeps the bytes of the launcher and of a skill, although git is set to write CRLF (FF-48)", () => {
    const dir = scratchDir();
    const git = (...args) => execFileSync("git", ["-c", "core.autocrlf=true", ...args], { cwd: dir, stdio: "ignore" });
    const files = ["bin/foga.ts", "skills/finch-extract-verify/SKILL.md"];
    for (const file of [".gitattributes", ...files]) cpSync(join(ROOT, file), join(dir, file));
    git("init");
    git("add", ".");
    for (const file of files) rmSync(join(dir, file));
    git("checkout-index", "--all");

    for (const file of files) assert.deepEqual(readFileSync(join(dir, file)), readFileSync(join(ROOT, file)));
  });

  it("is told in the manual to quote a scoped name in PowerShell, and what to run instead of npx foga (FF-49)", () => {
    const manual = readFileSync(join(ROOT, "docs/package.md"), "utf8").replace(/\s+/g, " ");
    assert.match(manual, /In PowerShell, quote any argument that begins with `@`/);
    assert.match(manual, /In a checkout, `npx foga` finds no command.*`npx hardhat X`/);
  });
});
