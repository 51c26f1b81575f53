import { readFile } from "node:fs/promises";
import { z } from "zod";
import { CELL_SPECIFICATION } from "../../core/cell/covenant.ts";
import { stringify } from "../../core/formats/json.ts";
import { read } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { cellConfigSchema } from "../../node/config.ts";

const json = async (value: unknown) => ({ mediaType: "application/json", text: stringify(value, 2) });

async function page(name: string) {
  const text = await readFile(new URL(`../../docs/${name}.md`, import.meta.url), "utf8");
  return { mediaType: "text/markdown", text };
}

const TEXTS = {
  "foga-cell-v1": () => json(CELL_SPECIFICATION),
  policy: ({ config }: Cell) => json(config.policy),
  "compatibility-matrix": () => page("compatibility"),
  "cell-config-schema": () => json(z.toJSONSchema(cellConfigSchema, { io: "input" })),
  quickstart: () => page("quickstart"),
};

const name = z.enum(Object.keys(TEXTS) as (keyof typeof TEXTS)[]);

export const specRead = read({
  name: "spec_read",
  title: "Read a reference text",
  description:
    "One reference text: the safety specification that binds a cell (foga-cell-v1), this cell's limits (policy), " +
    "the standards followed (compatibility-matrix), the schema of a cell's file, or how to start a cell (quickstart).",
  ercs: [8468],
  visibility: "public",
  input: z.strictObject({ name: name.describe("Which text") }),
  output: z.object({ name, mediaType: z.string(), text: z.string() }),
  read: async ({ name }, { cell }) => ({ name, ...(await TEXTS[name](cell)) }),
});
