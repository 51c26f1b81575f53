import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { editFile } from "../support/cell.ts";
import { blocksOf, commandsIn } from "./pages.ts";

/** A tutorial's blocks, each with the lines of the `text` block that follows it, which its command must print. */
export function stepsOf(page) {
  const blocks = blocksOf(page);
  const shownBy = (block) => (block?.language === "text" ? block.body.trim().split("\n") : []);
  return blocks
    .map((block, index) => ({ ...block, shown: shownBy(blocks[index + 1]) }))
    .filter(({ language }) => language !== "text");
}

/** Does what a step says: writes a file in this folder, or runs commands. Gives the last one's output, or its process. */
export async function takeStep(terminal, folder, { prose, language, body, shown }) {
  if (language !== "sh") return writeAsTold(folder, prose, terminal.filled(body));
  if (body.includes("# keeps running")) return terminal.start(body, terminal.filled(shown[0]));

  let printed;
  for (const command of commandsIn(body)) printed = await terminal.run(command);
  for (const line of shown) assert.ok(printed.includes(line), `expected ${line} in:\n${printed}`);
  return printed;
}

function writeAsTold(folder, prose, text) {
  const [, verb, name] = /(put this in|add this to)\s+`([^`]+)`/i.exec(prose);
  const path = join(folder, name);
  if (/^add/i.test(verb)) return editFile(path, JSON.parse(text));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
