import { namesIn } from "./git.ts";
import type { Repository } from "./repository.ts";
import { scriptsOf, settingsOf } from "./runners.ts";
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
  "**/*.t.sol",
];

/** A file at the top, what it must hold, and the check that follows. `recipes` finds the lines that this check runs. */
const KINDS: { file: string; holds?: RegExp; check: string; recipes?: RegExp }[] = [
  {
    file: "package.json",
    holds: /"test"\s*:\s*"(?!echo \\"Error: no test)/,
    check: "npm test",
    recipes: /"(?:pre|post)?test[^"]*"\s*:\s*"((?:\\.|[^"\\])*)"/g,
  },
  { file: "Cargo.toml", check: "cargo test --offline" },
  { file: "go.mod", check: "go test ./..." },
  { file: "foundry.toml", check: "forge test --offline" },
  ...["pytest.ini", "pyproject.toml"].map((file) => ({ file, holds: /pytest/, check: "pytest" })),
  { file: "Makefile", holds: /^test\s*:/m, check: "make test", recipes: /^test\s*:.*((?:\r?\n\t.*)+)/gm },
];

/** For a repository without tests. It fails only on conflict markers, so all else rests on the authority. */
export const BARE_CHECK = "git -c core.whitespace=-trailing-space,-space-before-tab diff --cached --check";

/** The checks that a commit's own files suggest, unless some are `given`, and the paths to protect for them. */
export async function usualTerms({ git }: Repository, base: string, given?: string[]): Promise<Terms> {
  const names = namesIn(await git(["ls-tree", "--name-only", "-z", base]));
  for (const { file, holds, check, recipes } of KINDS) {
    if (!names.includes(file)) continue;
    const text = holds ? (await git(["cat-file", "-p", `${base}:${file}`])).toString() : "";
    if (holds && !holds.test(text)) continue;
    return termsOf(given ?? [check], recipes ? [...text.matchAll(recipes)].flatMap(([, lines]) => lines ?? []) : []);
  }
  return termsOf(given ?? [BARE_CHECK], []);
}

const termsOf = (checks: string[], recipes: string[]): Terms => ({
  checks,
  protected: [...TESTS, ...scriptsOf([...checks, ...recipes]), ...settingsOf(recipes)],
});
