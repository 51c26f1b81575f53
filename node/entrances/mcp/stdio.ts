import type { Readable, Writable } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Caller } from "../../caller.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { mcpServers } from "./server.ts";

/** Clients give up on a call after a minute, and `pending` tells them more than a timeout does. */
const PATIENCE_MS = 45_000;

/** Whoever starts the process can read its store. With the operator's key they can act, too. */
const OPERATOR: Caller = { id: "operator", entrance: "mcp", level: "act", visibility: "operator" };
const LOCAL_USER: Caller = { id: "local", entrance: "mcp", level: "build", visibility: "operator" };

/** Serves one client of either era on a pair of streams. `ended` resolves when the client has gone. */
export function serveMcpStdio(catalog: Catalog, { input, output }: { input: Readable; output: Writable }) {
  const { keys, log } = catalog.cell;
  const visit = { caller: keys.operator ? OPERATOR : LOCAL_USER, patienceMs: PATIENCE_MS };
  const serverFor = mcpServers(catalog);

  const transport = new StdioServerTransport(input, output);
  const { close } = serveStdio(() => serverFor(visit), {
    transport,
    onerror: ({ message }) => log.warn({ reason: message }, "An MCP message was not understood"),
  });

  const { onclose } = transport;
  const ended = new Promise<void>((resolve) => {
    transport.onclose = () => resolve(onclose?.());
  });
  return { ended, close };
}
