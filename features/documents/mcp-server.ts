import { VERSION } from "../../core/version.ts";
import type { CellConfig } from "../../node/config.ts";
import { endpointsOf } from "./profile.ts";

/** The registry takes this many characters of a title or a description. */
const LONGEST = 100;

function shortened(text: string): string {
  const characters = [...text];
  return characters.length <= LONGEST ? text : `${characters.slice(0, LONGEST - 1).join("")}…`;
}

/** The cell's entry for the MCP registry, which wants it named under the reversed domain that serves it. */
export function mcpServerOf(config: CellConfig) {
  const { name, description, homepage } = config.presence;
  const endpoints = endpointsOf(config);
  const labels = (endpoints ? new URL(endpoints.base).hostname : "foga.local").match(/[a-z0-9-]+/g) ?? [];
  const key = { name: "Authorization", description: "Bearer and an API key. Reads need none.", isSecret: true };
  return {
    $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
    name: `${labels.toReversed().join(".")}/${config.name}`,
    title: shortened(name),
    description: shortened(description),
    version: VERSION,
    websiteUrl: homepage,
    remotes: endpoints ? [{ type: "streamable-http", url: endpoints.mcp, headers: [key] }] : [],
  };
}
