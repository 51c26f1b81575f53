import type { Tool, ToolAnnotations } from "@modelcontextprotocol/server";
import type { Capability, Mode } from "../../capability.ts";
import type { Offer } from "../../catalog/permission.ts";
import { type Results, resultsOf } from "./results.ts";
import { inputSchemaOf } from "./schemas.ts";

/** A capability in one mode, as a model meets it. */
type CatalogTool = { capability: string; mode?: Mode; definition: Tool; resultOf: Results["resultOf"] };

/** Acts that cost the cell nothing but gas and commit it to nothing. */
const HARMLESS = ["tender_precheck", "aid_heartbeat"];

/** What sets a write's tools apart. `omitted` are the fields that mean nothing in that mode. */
const VARIANTS = {
  act: { suffix: "", label: "", purpose: "", omitted: ["as"] },
  simulate: {
    suffix: "_simulate",
    label: " (dry run)",
    purpose: "Asks every gate and tries it, but does nothing.",
    omitted: ["jobId"],
  },
  build: {
    suffix: "_build",
    label: " (unsigned calls)",
    purpose: "Gives its unsigned calls for you to sign, and sends nothing.",
    omitted: ["jobId"],
  },
} satisfies Record<Mode, unknown>;

const MODES: Mode[] = ["act", "simulate", "build"];

export const toolsOf = (offer: Offer): CatalogTool[] =>
  offer.capability.action === "read" ? [toolOf(offer.capability)] : writeTools(offer);

/** A list is read by a model, so only a write's first tool describes it. The others point there. */
function writeTools({ capability, modes }: Offer): CatalogTool[] {
  const tools: CatalogTool[] = [];
  for (const mode of MODES.filter((each) => modes.includes(each))) {
    const { suffix, label, purpose, omitted } = VARIANTS[mode];
    const first = tools[0]?.definition;
    const explained = Object.keys(first?.inputSchema.properties ?? {});
    const tool = toolOf(capability, mode, {
      name: capability.name + suffix,
      title: capability.title + label,
      description: first ? `Like ${first.name}. ${purpose}` : `${capability.description} ${purpose}`.trim(),
      inputSchema: inputSchemaOf(capability, { omitted, explained }),
    });
    tools.push(tool);
  }
  return tools;
}

function toolOf(capability: Capability, mode?: Mode, variant?: Tool): CatalogTool {
  const { name, title, description } = capability;
  const { schema, resultOf } = resultsOf(capability, mode);
  const named = variant ?? { name, title, description, inputSchema: inputSchemaOf(capability) };
  const definition = { ...named, outputSchema: schema, annotations: annotationsOf(name, mode) };
  return { capability: name, mode, definition, resultOf };
}

function annotationsOf(name: string, mode?: Mode): ToolAnnotations {
  if (mode === undefined) return { readOnlyHint: true, idempotentHint: true, openWorldHint: true };
  if (mode === "build") return { readOnlyHint: true, openWorldHint: false };
  return { readOnlyHint: false, destructiveHint: mode === "act" && !HARMLESS.includes(name) };
}
