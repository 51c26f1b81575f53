import type { Resource } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Json } from "../../../core/formats/json.ts";
import type { Offer } from "../../catalog/permission.ts";

/** A read of the catalog, with its input fixed. */
type CatalogResource = {
  definition: Resource;
  capability: string;
  input: Json;
  contentOf(output: Json): { mimeType: string; text: string };
};

const JSON_TYPE = "application/json";

const shippedText = z
  .object({ mediaType: z.string(), text: z.string() })
  .transform(({ mediaType, text }) => ({ mimeType: mediaType, text }));

const live = (path: string, title: string, capability: string): CatalogResource => ({
  definition: { uri: `foga://${path}`, name: path, title, mimeType: JSON_TYPE },
  capability,
  input: {},
  contentOf: (output) => ({ mimeType: JSON_TYPE, text: JSON.stringify(output, null, 2) }),
});

const shipped = (path: string, title: string, name: string): CatalogResource => ({
  definition: { uri: `foga://${path}`, name: path, title },
  capability: "spec_read",
  input: { name },
  contentOf: (output) => shippedText.parse(output),
});

const RESOURCES = [
  live("world", "The world's chain and contracts", "world_describe"),
  live("cell/status", "This cell's status", "cell_status"),
  shipped("policy", "What the cell may take on and spend", "policy"),
  shipped("spec/foga-cell-v1", "The safety specification that binds a cell", "foga-cell-v1"),
  shipped("docs/compatibility-matrix", "How the standards fit together", "compatibility-matrix"),
  shipped("docs/quickstart", "How to try a cell on a local chain", "quickstart"),
  live("docs/join", "This cell's manifest, with the way to start a cell in its world", "cell_manifest"),
];

/** The resources whose reads are among these offers. */
export const resourcesOf = (offers: readonly Offer[]) =>
  RESOURCES.filter(({ capability: name, input }) =>
    offers.some(({ capability }) => capability.name === name && capability.input.safeParse(input).success),
  );
