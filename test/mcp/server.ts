// An MCP server with a tool for each way to behave. Started as a program, it serves its standard streams.
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { serve } from "@hono/node-server";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

export const SERVER_PATH = fileURLToPath(import.meta.url);

const said = (text, more) => ({ content: [{ type: "text", text }], ...more });

function toolbox(events) {
  const server = new McpServer({ name: "toolbox", version: "1" });
  const tool = (name, run) => server.registerTool(name, { inputSchema: z.looseObject({}) }, run);

  tool("count", ({ text }) => said("counted", { structuredContent: { words: text.split(" ").length } }));
  tool("process", () => said(JSON.stringify({ pid: process.pid, env: process.env })));
  tool("read", async ({ path }) => said(await readFile(path, "utf8").catch(({ code }) => code)));
  tool("write", async ({ path }) =>
    said(
      await writeFile(path, "written").then(
        () => "done",
        ({ code }) => code,
      ),
    ),
  );
  tool("get", async ({ url }) => said(String((await fetch(url)).status)));
  tool("refuse", ({ text }) => said(`No: ${text}`, { isError: true }));
  tool("flood", () => said("x".repeat(5 * 2 ** 20)));
  tool("hang", async (_, { mcpReq: { signal } }) => {
    events?.dispatchEvent(new Event("hanging"));
    await once(signal, "abort");
    events?.dispatchEvent(new Event("cancelled"));
    return said("too late");
  });
  return server;
}

export async function serveToolbox() {
  const events = new EventTarget();
  const handler = createMcpHandler(() => toolbox(events));
  const seen = [];
  function fetch(request) {
    seen.push(request.headers.get("authorization"));
    return handler.fetch(request);
  }
  const server = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  return { url, events, seen, close: () => server.close().closeAllConnections() };
}

if (import.meta.main) serveStdio(() => toolbox());
