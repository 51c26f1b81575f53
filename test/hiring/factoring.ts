import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// Work that is harder to do than to check: a number's factors. `padding` makes an answer as long as a test needs.

export const SKILL = "factor";

export const CHECKER = `export default ({ input, answer }) =>
  (answer.factors.length > 1 && answer.factors.every((each) => Number.isInteger(each) && each > 1) &&
    answer.factors.reduce((a, b) => a * b) === input.number) || "these are not its factors";`;

const MAIN = `export default function ({ number, padding = 0 }) {
  const factors = [];
  for (let divisor = 2; number > 1; divisor++) for (; number % divisor === 0; number /= divisor) factors.push(divisor);
  return { factors, notes: "x".repeat(padding) };
}`;

export function writeFolder(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}

export const writeSkill = (skillsDir, { name = SKILL, isDeterministic = true } = {}) =>
  writeFolder(join(skillsDir, name), {
    "SKILL.md": "# Factor\n\nGives a number's prime factors.\n",
    "main.js": MAIN,
    "manifest.json": {
      schemaVersion: "1.0",
      name,
      skillVersion: "1.0.0",
      summary: "Gives a number's prime factors.",
      entrypoint: "main.js",
      "x-entry-profile": "foga-quickjs-v1",
      "x-foga/deterministic": isDeterministic,
    },
  });
