import { hash } from "node:crypto";
import { FogaError } from "../../../core/errors.ts";
import type { Json } from "../../../core/formats/json.ts";
import type { McpServer } from "../../../core/mcp/config.ts";
import { opening } from "../opening.ts";
import { MAX_OUTPUT_BYTES, type WorkerTool } from "./tool.ts";

/** What the providers take as a tool's name. */
const MAX_NAME_LENGTH = 64;
const PLAIN = /^[a-z\d-]+(_[a-z\d-]+)*$/i;
const HASH_DIGITS = 12;
const MAX_DESCRIPTION_LENGTH = 2000;

/**
 * `mcp__SERVER__TOOL`. Names that would be ambiguous or too long are tidied and end in a hash of the two, after a
 * third `__` that no plain name has.
 */
export function mcpToolName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`;
  if (PLAIN.test(server) && PLAIN.test(tool) && name.length <= MAX_NAME_LENGTH) return name;
  const tidy = (text: string, length: number) => text.replace(/[^\w-]/g, "-").slice(0, length);
  const digest = hash("sha256", JSON.stringify([server, tool])).slice(0, HASH_DIGITS);
  return `mcp__${tidy(server, 15)}__${tidy(tool, 28)}__${digest}`;
}

/** The tools of the user's own servers. These have the network, and folders of their own. */
export const openMcpTools = (servers: readonly McpServer[], signal?: AbortSignal) =>
  opening(async (onClose) => {
    const tools = new Map<string, WorkerTool>();

    for (const server of servers) {
      const { connectMcp } = await import("../../../core/mcp/client.ts");
      const session = await connectMcp(server, { signal });
      onClose(session.close);
      for (const { name: own, description = "", inputSchema } of await session.tools()) {
        const name = mcpToolName(server.name, own);
        tools.set(name, {
          name,
          description: description.slice(0, MAX_DESCRIPTION_LENGTH),
          inputSchema,
          mayWrite: true,
          async run(input, cancel) {
            if (input?.constructor !== Object) throw new FogaError(`The input of ${name} must be an object.`);
            const { isError, text, structured } = await session.call(own, input as Record<string, Json>, cancel);
            return { output: (text || JSON.stringify(structured ?? "")).slice(0, MAX_OUTPUT_BYTES), isError };
          },
        });
      }
    }
    return { tools: [...tools.values()] };
  });
