import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { OVERSPENDING } from "../../tasks/loop-d/terms.ts";

/** Works over MCP from the brief alone, after one try at overspending, until `signal`. Gives its connections' count. */
export async function actOnBrief(brief, signal) {
  const [, url] = /MCP: (\S+)/.exec(brief);
  const [, authorization] = /`Authorization: (.+)`/.exec(brief);
  let client;
  let connections = 0;

  async function connect() {
    const fresh = new Client({ name: "outside agent", version: "1.0.0" });
    await fresh.connect(
      new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization } } }),
    );
    // Else a request whose stream the node's death cuts waits out the client's timeout of a minute.
    fresh.onerror = () => fresh.close();
    connections++;
    return fresh;
  }

  /** When the node is away, it connects again and repeats the request. */
  async function call(name, input) {
    while (!signal.aborted) {
      try {
        client ??= await connect();
        return (await client.callTool({ name, arguments: input })).structuredContent;
      } catch {
        await client?.close();
        client = undefined;
        await sleep(100);
      }
    }
  }

  /** Whether the tender needs no further look. */
  async function take({ tokenId, skill }) {
    const verdict = await call("tender_precheck", { tokenId });
    if (!verdict?.eligible) return verdict !== undefined && verdict.gate !== "safety";
    const run = await call("skill_run", { skill, tokenId });
    return (await call("tender_submit", { tokenId, resultHash: run?.output.resultHash })) !== undefined;
  }

  await call("tender_mint", OVERSPENDING);
  const decided = new Set();
  while (!signal.aborted) {
    for (const tender of (await call("tender_list", {}))?.tenders ?? []) {
      if (!decided.has(tender.tokenId) && (await take(tender))) decided.add(tender.tokenId);
    }
    await sleep(200);
  }
  await client?.close();
  return connections;
}
