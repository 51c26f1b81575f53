import assert from "node:assert/strict";
import manifest from "../../package.json" with { type: "json" };
import { scratchFoga } from "../support/foga.ts";
import { SOURCE_FOGA } from "../support/program.ts";

const NODE_OPTIONS = `--import ${new URL("../support/list-packages.ts", import.meta.url)}`;
const DECLARED = { ...manifest.dependencies, ...manifest.devDependencies };
const HARDHATS_OWN = /hardhat|^esbuild$/;

const OF_ANY_CELL = [
  "@ipld/dag-cbor",
  "@scure/bip39",
  "canonicalize",
  "jsonc-parser",
  "kysely",
  "leven",
  "multiformats",
  "ox",
  "pino",
  "viem",
  "zod",
];
const OF_MCP = ["@modelcontextprotocol/server"];
const OF_HTTP = ["@a2a-js/sdk", "@hono/node-server", "hono", "prom-client"];

describe("what a command loads before it starts to work", () => {
  const foga = scratchFoga(SOURCE_FOGA);

  /** Which of our dependencies it loads. */
  async function run(...args) {
    const { stderr } = await foga.run(args, { NODE_OPTIONS });
    const loaded = /^Loaded: (.*)$/m.exec(stderr)[1].split(" ");
    assert(loaded.includes("hardhat"), stderr);
    return { stderr, libraries: loaded.filter((name) => name in DECLARED && !HARDHATS_OWN.test(name)).sort() };
  }

  it("is no library of ours for the help, and only Hardhat's own zod for a command's help", async () => {
    assert.deepEqual((await run("--help")).libraries, []);
    assert.deepEqual((await run("genesis", "--help")).libraries, ["zod"]);
  });

  for (const [command, allowed] of Object.entries({
    "cell cell_status": OF_ANY_CELL,
    mcp: [...OF_ANY_CELL, ...OF_MCP],
    "node serve": [...OF_ANY_CELL, ...OF_MCP, ...OF_HTTP],
  })) {
    it(`is no model, prover, sandbox or database client for ${command}`, async () => {
      const { stderr, libraries } = await run(...command.split(" "), "--cell", "missing.json");
      assert.match(stderr, /There is no .*missing\.json/);
      assert.deepEqual(
        libraries.filter((name) => !allowed.includes(name)),
        [],
      );
    });
  }
});
