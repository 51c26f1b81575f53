import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");

const textOf = (page) => readFileSync(join(ROOT, page), "utf8");

export const PAGES = globSync(["*.md", "llms.txt", "docs/**/*.md"], { cwd: ROOT }).sort();

const FENCE = /^(?<indent> *)```(?<language>.*)\n(?<body>[\s\S]*?)^\k<indent>```$/gm;

/** Each fenced block, with the heading that it stands under and the prose since the block before it. */
export function blocksOf(page) {
  const text = textOf(page);
  let [end, heading] = [0, ""];
  return [...text.matchAll(FENCE)].map(({ 0: whole, index, groups: { language, body } }) => {
    const prose = text.slice(end, index);
    heading = [...prose.matchAll(/^#+ (.*)/gm)].at(-1)?.[1] ?? heading;
    end = index + whole.length;
    return { heading, prose, language, body };
  });
}

/** A page without its fenced blocks. */
export const proseOf = (page) => textOf(page).replace(FENCE, "");

/** What stands between backticks in the prose, each on one line. */
export const spansOf = (page) => [...proseOf(page).matchAll(/`([^`]+)`/g)].map(([, span]) => span.replace(/\s+/g, " "));

/** A command ends with its line, unless a quote is open or a backslash carries it on. */
const COMMAND = /(?=\S)(?:'[^']*'|"(?:\\.|[^"\\])*"|\\[\s\S]|(?<!\S)#.*|[^\n'"\\])+/g;

/** The commands of a shell block, each as it would be typed, with its comment. */
export const commandsIn = (body) => (body.match(COMMAND) ?? []).filter((command) => !command.startsWith("#"));

/** The commands that a page shows between this heading and the next, or all of them. */
export function commandsOf(page, heading) {
  const blocks = blocksOf(page).filter(
    (block) => block.language === "sh" && block.heading === (heading ?? block.heading),
  );
  assert.ok(heading === undefined || blocks.length > 0, `${page} shows no command under "${heading}"`);
  return blocks.flatMap(({ body }) => commandsIn(body));
}
