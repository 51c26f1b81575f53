import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchDir } from "../support/files.ts";

export const BUGGY = "export const add = (a, b) => a - b;\n";

export const FILES = {
  "package.json": '{ "type": "module", "scripts": { "test": "node test/add.js" } }\n',
  ".gitignore": ".env\nnode_modules/\n",
  "add.js": BUGGY,
  "test/add.js": 'import { add } from "../add.js";\nif (add(2, 3) !== 5) throw new Error("2 + 3 gave " + add(2, 3));\n',
};

/** A repository with one commit, in which `add` subtracts. */
export function buggyRepository(files = FILES) {
  const root = scratchDir();
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd: root, env })
      .toString()
      .trim();
  function write(path, content, options) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, options);
  }
  function commit() {
    git("add", "-A");
    git("commit", "-qm", "Work");
    return git("rev-parse", "HEAD");
  }
  git("init", "-qb", "main");
  for (const [path, content] of Object.entries(files)) write(path, content);
  return { root, git, write, commit, base: commit() };
}

/** The patch that turns `add`'s operator from one into another. */
export const patchOf = (from, to) =>
  `--- a/add.js\n+++ b/add.js\n@@ -1 +1 @@\n-${BUGGY.replace("-", from)}+${BUGGY.replace("-", to)}`;

let serial = 0;

/** Replies for `serveModel`'s script. Each call is `[name, input]`. */
export const calls = (...list) => ({
  blocks: list.map(([name, input]) => ({ type: "tool-use", id: `call_${++serial}`, name, input })),
});
export const says = (text = "Done.") => ({ blocks: [{ type: "text", text }] });
export const sh = (line) => ["shell", { argv: ["sh", "-c", line] }];
export const edit = (from, to) => ["apply_patch", { patch: patchOf(from, to) }];

/** A worker that is wrong once, and then right. */
export const fixAfterOneFailure = () => [
  calls(["read_file", { path: "add.js" }], edit("-", "*")),
  says(),
  calls(edit("*", "+")),
  says(),
];
