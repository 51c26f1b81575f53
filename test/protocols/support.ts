import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as FirstStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as FirstHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { serveEntrances } from "../../features/entrances.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { output, post } from "../runtime/support.ts";
import { startCell } from "../support/cell.ts";
import { FOGA } from "../support/program.ts";
import { freePort } from "../support/project.ts";

export const SKILL = "finch-extract-verify";
export const INPUT = { document: "data:,Total%20assets:%203" };

const GRANTS = {
  agent: {},
  other: {},
  builder: { level: "build" },
  reader: { level: "read" },
  operator: { visibility: "operator" },
};

/** A served cell that offers one skill, with a key for each kind of caller. */
export async function serveCell() {
  const listen = `127.0.0.1:${await freePort()}`;
  const url = `http://${listen}`;
  const config = {
    policy: { budget: { dailyGasWei: "0.05 ETH" } },
    runtime: { http: { publicUrl: url, rateLimitPerMinute: 100_000 } },
  };
  const rig = await startCell({ config });
  await rig.chain.rpc("hardhat_setBalance", rig.keys.operator.address, "0xde0b6b3a7640000");
  const { packageHash } = await output(rig, "skill_mint", { skill: SKILL });
  const { answerHash } = await output(rig, "skill_run", { skill: SKILL, input: INPUT });

  const keys = {};
  for (const [id, grant] of Object.entries(GRANTS)) keys[id] = await apiKeys(rig.cell.store).create({ id, ...grant });

  /** Every call of the catalog passes through `served.intercept`, if a test has set it. */
  function serve() {
    const { catalog } = rig;
    const invoke = (...call) => served.intercept?.(call, () => catalog.invoke(...call)) ?? catalog.invoke(...call);
    return serveEntrances({ ...catalog, invoke }, { listen });
  }

  const served = {
    rig,
    url,
    packageHash,
    answerHash,
    headersOf: (who) => (who ? { authorization: `Bearer ${keys[who] ?? who}` } : {}),
    balance: async () => BigInt(await rig.chain.rpc("eth_getBalance", rig.cell.address, "latest")),

    /** A stranger posts a tender for the skill. Gives its id as it travels. */
    async post(offer) {
      const task = { skill: SKILL, packageHash, input: INPUT };
      const tokenId = await post(rig, { task, acceptance: { answerHash }, ...offer });
      await rig.cell.follower.catchUp();
      return String(tokenId);
    },

    /** Stops the node, lets `meanwhile` happen while it is stopping, and starts it on the same store and port. */
    async restart(meanwhile) {
      const closing = server.close();
      await meanwhile?.();
      await closing;
      served.intercept = undefined;
      await rig.reopen();
      server = await serve();
    },

    async close() {
      await server.close();
      await rig.close();
    },
  };
  let server = await serve();
  return served;
}

const INFO = { name: "test", version: "1.0.0" };
const second = (mode) => ({
  create: () => new Client(INFO, { versionNegotiation: { mode } }),
  Http: StreamableHTTPClientTransport,
  Stdio: StdioClientTransport,
});

export const MCP_CLIENTS = {
  pinned: { ...second({ pin: "2026-07-28" }), revision: "2026-07-28" },
  "auto-negotiating": { ...second("auto"), revision: "2026-07-28" },
  legacy: { ...second("legacy"), revision: "2025-11-25" },
  "first-generation": { create: () => new FirstClient(INFO), Http: FirstHttp, Stdio: FirstStdio },
};

export async function connectHttp(served, who, { create, Http } = MCP_CLIENTS.pinned) {
  const client = create();
  await client.connect(new Http(new URL(`${served.url}/mcp`), { requestInit: { headers: served.headersOf(who) } }));
  return client;
}

/** How to start the `foga` command on this cell. */
export const commandFor = ({ rig }, words, env = {}) => ({
  command: process.execPath,
  args: [FOGA, ...words, "--cell", rig.configPath],
  cwd: rig.dir,
  env: { PATH: process.env.PATH, FOGA_HOME: rig.dir, ...env },
  stderr: "ignore",
});

/** A tool's structured result, which must be a success and be repeated as text. */
export async function call(client, name, input = {}) {
  const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
  assert.ok(!isError, content[0].text);
  assert.deepEqual(JSON.parse(content[0].text), structuredContent);
  return structuredContent;
}
