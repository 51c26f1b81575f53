// The least that a program on our libraries does to give one answer from a store and a chain: `read`, `mcp` or `serve`.
// Plain JavaScript, since stripping types is no part of a floor.
import { enableCompileCache } from "node:module";

const [way, url] = process.argv.slice(2);
enableCompileCache();

const { DatabaseSync } = await import("node:sqlite");
const [{ createPublicClient, http }] = await Promise.all([import("viem"), import("kysely"), import("zod")]);

async function answer() {
  const row = new DatabaseSync(":memory:").prepare("select 1 as one").get();
  return JSON.stringify({ row, chainId: await createPublicClient({ transport: http(url) }).getChainId() });
}

if (way === "mcp") {
  const { McpServer } = await import("@modelcontextprotocol/server");
  const { StdioServerTransport } = await import("@modelcontextprotocol/server/stdio");
  const server = new McpServer({ name: "floor", version: "0" });
  server.registerTool("cell_status", {}, async () => ({ content: [{ type: "text", text: await answer() }] }));
  await server.connect(new StdioServerTransport());
} else if (way === "serve") {
  const [{ Hono }, { serve }] = await Promise.all([import("hono"), import("@hono/node-server")]);
  const { fetch } = new Hono().get("*", async (context) => context.text(await answer()));
  serve({ fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
    console.log(JSON.stringify({ url: `http://127.0.0.1:${port}` })),
  );
} else {
  console.log(await answer());
}
