import { stringify } from "../core/formats/json.ts";
import { connectMcp } from "../core/mcp/client.ts";
import { apiKeys } from "../node/access/keys.ts";
import type { Catalog } from "../node/catalog/catalog.ts";
import { callerOf } from "../tasks/capabilities/caller.ts";
import type { Born } from "./cell.ts";
import { foga } from "./command.ts";

export const ENTRANCES = ["HTTP", "MCP", "CLI"] as const;

export type Entrance = (typeof ENTRANCES)[number];

/** Calls a capability and gives its output. A refusal ends the benchmark. */
export type Invoke = (name: string, input: object) => Promise<Record<string, unknown>>;

function outputOf(name: string, answer: unknown): Record<string, unknown> {
  const { ok, output } = Object(answer);
  if (ok !== true) throw new Error(`${name} was refused: ${stringify(answer)}`);
  return Object(output);
}

/** With no entrance in between, for setting up. */
export const directly =
  (catalog: Catalog): Invoke =>
  async (name, input) =>
    outputOf(name, await catalog.invoke(name, input, callerOf({})));

/** A client of each entrance of a cell that is served at `url`. The command line needs `shareChain` first. */
export async function openEntrances(born: Born, url: string) {
  const key = await apiKeys(born.cell.store).create({ id: "bench", level: "act", visibility: "operator" });
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const mcp = await connectMcp({ name: "bench", url: `${url}/mcp`, headers }, { maxBytes: 2 ** 25 });

  const through: Record<Entrance, Invoke> = {
    async HTTP(name, input) {
      const response = await fetch(`${url}/api/${name}`, { method: "POST", headers, body: stringify(input) });
      return outputOf(name, await response.json());
    },
    async MCP(name, input) {
      // A read's result is its bare output, and an act's is the whole answer.
      const { isError, text, structured } = await mcp.call(name, JSON.parse(stringify(input)));
      return outputOf(name, isError ? text : { ok: true, output: structured, ...Object(structured) });
    },
    async CLI(name, input) {
      const { stdout } = await foga(born, ["cell", name, "--json", "--args", stringify(input)]);
      return outputOf(name, JSON.parse(stdout));
    },
  };
  return { through, close: mcp.close };
}
