import { namesIn } from "./git.ts";
import type { Repository } from "./repository.ts";
import type { Task } from "./task.ts";

type Terms = Pick<Task, "checks" | "protected">;

const TESTS = [
  "**/test",
  "**/tests",
  "**/__tests__",
  "**/spec",
  "**/*.test.*",
  "**/*.spec.*",
  "**/*_test.*",
  "**/test_*",
  "test.*",
];

/** A file at the top, what it must hold, the check that follows, and the files that decide what that check runs. */
const KINDS: { file: string; holds?: RegExp; check: string; settings: string[] }[] = [
  {
    file: "package.json",
    holds: /"test"\s*:\s*"(?!echo \\"Error: no test)/,
    check: "npm test",
    settings: ["**/package.json", ".npmrc", ".mocharc*", "jest.config.*", "vitest.config.*"],
  },
  { file: "Cargo.toml", check: "cargo test --offline", settings: ["**/Cargo.toml", ".cargo"] },
  { file: "go.mod", check: "go test ./...", settings: ["go.mod"] },
  { file: "foundry.toml", check: "forge test --offline", settings: ["foundry.toml"] },
  ...["pytest.ini", "pyproject.toml"].map((file) => ({
    file,
    holds: /pytest/,
    check: "pytest",
    settings: ["*pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "**/conftest.py"],
  })),
  { file: "Makefile", holds: /^test\s*:/m, check: "make test", settings: ["*Makefile"] },
];

/** For a repository without tests. It fails only on conflict markers, so all else rests on the authority. */
export const BARE_CHECK = "git -c core.whitespace=-trailing-space,-space-before-tab diff --cached --check";

/** The checks and protected paths that a commit's own files suggest. */
export async function usualTerms({ git }: Repository, base: string): Promise<Terms> {
  const names = namesIn(await git(["ls-tree", "--name-only", "-z", base]));
  for (const { file, holds, check, settings } of KINDS) {
    if (!names.includes(file)) continue;
    if (holds && !holds.test((await git(["cat-file", "-p", `${base}:${file}`])).toString())) continue;
    return { checks: [check], protected: [...TESTS, ...settings] };
  }
  return { checks: [BARE_CHECK], protected: TESTS };
}
