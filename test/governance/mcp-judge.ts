// An outside judge that speaks MCP on its standard streams, and voids whatever it is asked about.
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

serveStdio(() => {
  const server = new Server({ name: "judge", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/call", ({ params }) => ({
    content: [{ type: "text", text: JSON.stringify({ verdict: "void", reason: `no ${params.arguments.capability}` }) }],
  }));
  return server;
});
