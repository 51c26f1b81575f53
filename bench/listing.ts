import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, open, readFile, rm } from "node:fs/promises";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import type { Servers } from "./listing-servers.ts";
import { median, type Row, ratioOf } from "./rows.ts";

const CLIENTS = 32;
const REQUESTS = 1000;
const ROUNDS = 5;
const TARGET = 0.5;

const REVISION = "2026-07-28";

type Probe = { name: string; path: string; method: string; headers: Record<string, string>; body?: string };

const PROBES: Probe[] = [
  { name: "HTTP", path: "/api/tender_list", method: "GET", headers: {} },
  {
    name: "MCP",
    path: "/mcp",
    method: "POST",
    headers: {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": REVISION,
      "mcp-method": "tools/call",
      "mcp-name": "tender_list",
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: {
        name: "tender_list",
        arguments: {},
        _meta: {
          "io.modelcontextprotocol/protocolVersion": REVISION,
          "io.modelcontextprotocol/clientInfo": { name: "bench", version: "1" },
          "io.modelcontextprotocol/clientCapabilities": {},
        },
      },
    }),
  },
];

/** S6: `tender_list` from a running node, with a key and its log on, against a bare server. Medians count. */
export async function measureListing(progress: (message: string) => void): Promise<Row[]> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const logPath = join(scratch, "node.log");
  const log = await open(logPath, "w");
  const child = fork(new URL("listing-servers.ts", import.meta.url), [scratch], {
    stdio: ["ignore", log.fd, log.fd, "ipc"],
  });
  const exited = once(child, "exit");

  try {
    const [servers] = await Promise.race([once(child, "message"), exited.then(() => [])]);
    if (servers === undefined) throw new Error(`The servers did not start:\n${await readFile(logPath, "utf8")}`);

    const rows = [];
    for (const probe of PROBES) rows.push(await compare(servers, probe, progress));
    return rows;
  } finally {
    if (child.connected) child.disconnect();
    await exited;
    await log.close();
    await rm(scratch, { recursive: true });
  }
}

async function compare(servers: Servers, probe: Probe, progress: (message: string) => void): Promise<Row> {
  const headers = { ...probe.headers, authorization: `Bearer ${servers.key}` };

  async function ask(url: string, agent: Agent | false = false): Promise<Buffer> {
    const outgoing = request(url + probe.path, { agent, method: probe.method, headers });
    const [response] = await once(outgoing.end(probe.body), "response");
    return buffer(response);
  }

  /** Requests a second. Each answer is as long as the one that was checked, so no refusal is counted. */
  async function rateOf(url: string, { length }: Buffer): Promise<number> {
    const agent = new Agent({ keepAlive: true });
    let left = REQUESTS;
    async function client() {
      while (left-- > 0) if ((await ask(url, agent)).length !== length) throw new Error(`${url} changed its answer.`);
    }
    const start = performance.now();
    await Promise.all(Array.from({ length: CLIENTS }, client));
    const seconds = (performance.now() - start) / 1000;
    agent.destroy();
    return Math.round(REQUESTS / seconds);
  }

  const [nodes, floors] = [await ask(servers.node), await ask(servers.floor)];
  if (
    listingIn(nodes)?.tenders?.length !== servers.tenders ||
    !isDeepStrictEqual(listingIn(nodes), listingIn(floors))
  ) {
    throw new Error(`Over ${probe.name}, the two servers do not give the same full listing:\n${nodes}\n${floors}`);
  }

  const [node, floor]: [number[], number[]] = [[], []];
  // The first round warms both, and does not count.
  for (let round = 0; round <= ROUNDS; round++) {
    node.push(await rateOf(servers.node, nodes));
    floor.push(await rateOf(servers.floor, floors));
    progress(`${probe.name}: the node ${node.at(-1)} a second; the bare server ${floor.at(-1)}`);
  }

  const [figure, baseline] = [median(node.slice(1)), median(floor.slice(1))];
  const ratio = ratioOf(figure, baseline);
  const work = `listing ${servers.tenders} tenders over ${probe.name}`;
  return { id: "S6", work, unit: "/s", figure, baseline, ratio, target: TARGET, met: ratio >= TARGET };
}

function listingIn(answer: Buffer) {
  const { output, result } = JSON.parse(answer.toString());
  return output ?? result?.structuredContent;
}
