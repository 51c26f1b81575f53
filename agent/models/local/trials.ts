/** A small repository with a fault, what is asked of the model, and the test that it may read but not change. */
export type Trial = { name: string; goal: string; files: Record<string, string>; test: string };

export const TEST_FILE = "test.mjs";

const testOf = (imports: string, body: string) => `import assert from "node:assert/strict";\n${imports}\n\n${body}\n`;

/** Each needs one more of the tools than the last: a patch, a search, a new file, and a change across files. */
export const TRIALS: readonly Trial[] = [
  {
    name: "mend-a-line",
    goal: "lastPage in pages.mjs is wrong when the items fill their pages exactly. Fix it.",
    files: { "pages.mjs": "export const lastPage = (items, perPage) => Math.floor(items / perPage) + 1;\n" },
    test: testOf(
      'import { lastPage } from "./pages.mjs";',
      "assert.deepEqual([0, 1, 10, 11, 30].map((items) => lastPage(items, 10)), [1, 1, 1, 2, 3]);",
    ),
  },
  {
    name: "find-the-cause",
    goal: "A receipt for 1205 cents says $12.5, and should say $12.05. Find the cause and fix it.",
    files: {
      "receipt.mjs": 'import { line } from "./lib/line.mjs";\n\nexport const receipt = (items) => items.map(line);\n',
      "lib/line.mjs":
        'import { dollars } from "./money.mjs";\n\nexport const line = ({ name, cents }) => name + " " + dollars(cents);\n',
      "lib/money.mjs": 'export const dollars = (cents) => "$" + Math.floor(cents / 100) + "." + (cents % 100);\n',
    },
    test: testOf(
      'import { receipt } from "./receipt.mjs";',
      'const items = [{ name: "tea", cents: 1205 }, { name: "jam", cents: 300 }];\n' +
        'assert.deepEqual(receipt(items), ["tea $12.05", "jam $3.00"]);',
    ),
  },
  {
    name: "add-a-module",
    goal: "Add slug.mjs, which exports slug(title): the title's words in lower case, joined by hyphens.",
    files: { "README.md": "A word is a run of ASCII letters and digits.\n" },
    test: testOf(
      'import { slug } from "./slug.mjs";',
      'assert.deepEqual(["Hello, World!", " Top 10  tips ", "?"].map(slug), ["hello-world", "top-10-tips", ""]);',
    ),
  },
  {
    name: "rename-across-files",
    goal: "Rename the function calc to area wherever it is defined or used.",
    files: {
      "shape.mjs": "export const calc = ({ width, height }) => width * height;\n",
      "floor.mjs":
        'import { calc } from "./shape.mjs";\n\nexport const total = (rooms) => rooms.reduce((sum, room) => sum + calc(room), 0);\n',
    },
    test: testOf(
      'import { total } from "./floor.mjs";\nimport * as shape from "./shape.mjs";',
      'assert.deepEqual(Object.keys(shape), ["area"]);\n' +
        "assert.equal(total([{ width: 2, height: 3 }, { width: 1, height: 4 }]), 10);",
    ),
  },
];
