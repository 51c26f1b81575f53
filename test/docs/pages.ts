import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");

export const textOf = (page) => readFileSync(join(ROOT, page), "utf8");

export const PAGES = globSync(["*.md", "llms.txt", "docs/**/*.md"], { cwd: ROOT }).sort();

const FENCE = /^(?<indent> *)```(?<language>.*)\n(?<body>[\s\S]*?)^\k<indent>```$/gm;

export const blocksOf = (page) => [...textOf(page).matchAll(FENCE)].map(({ groups }) => groups);

/** A page without its fenced blocks. */
export const proseOf = (page) => textOf(page).replace(FENCE, "");

/** What stands between backticks in the prose, each on one line. */
export const spansOf = (page) => [...proseOf(page).matchAll(/`([^`]+)`/g)].map(([, span]) => span.replace(/\s+/g, " "));
