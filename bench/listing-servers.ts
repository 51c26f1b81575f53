// The two servers that `listing.ts` compares, in a process of their own, so that the clients do not share their thread.

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import hre from "hardhat";
import { Hono } from "hono";
import { numberToHex, parseEther, zeroHash } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { z } from "zod";
import { bareActor } from "../core/chain/actor.ts";
import { openChain } from "../core/chain/chain.ts";
import { saveJson } from "../core/files.ts";
import { runFlow } from "../core/flows/flow.ts";
import { postTender } from "../core/flows/post-tender.ts";
import { sha256Text } from "../core/formats/json.ts";
import { bearCell } from "../features/birth/birth.ts";
import { newCell } from "../features/birth/new-cell.ts";
import { FEATURES } from "../features/index.ts";
import { tenderList } from "../features/market/reads.ts";
import { apiKeys } from "../node/access/keys.ts";
import type { Context } from "../node/capability.ts";
import { type Catalog, createCatalog } from "../node/catalog/catalog.ts";
import type { Cell } from "../node/cell.ts";
import { byRole } from "../node/keys/roles.ts";
import { openCell } from "../node/open.ts";
import { createLog } from "../tasks/node/log.ts";
import { serveCell } from "../tasks/node/serve.ts";
import { endpointOf, networkOf } from "../tasks/world/network.ts";
import { deployWorld } from "../tasks/world/provide.ts";

export type Servers = { node: string; floor: string; key: string; tenders: number };

/** The fewer there are, the more of an answer's time is the entrance's own, so a short page is the harder test. */
const TENDERS = 10;

process.once("disconnect", () => process.exit());

const cell = await bornCell(String(process.argv[2]));
const catalog = createCatalog(cell, FEATURES);
const { url } = await serveCell(catalog, { listen: "127.0.0.1:0" });
const key = await apiKeys(cell.store).create({ id: "bench" });
process.send?.({ node: String(url), floor: await serveFloor(catalog), key, tenders: TENDERS } satisfies Servers);

async function bornCell(dir: string): Promise<Cell> {
  const connection = await hre.network.create();
  const endpoints = [endpointOf(connection)] as const;
  const chain = await openChain({ endpoints });
  const world = join(dir, "world.json");
  await saveJson(world, await deployWorld(hre, connection, chain, networkOf(hre)));

  const newKey = () => privateKeyToAccount(generatePrivateKey());
  const [keys, demander] = [byRole(newKey), newKey()];
  const configPath = join(dir, "cell.config.json");
  const overrides = { runtime: { http: { rateLimitPerMinute: 1e9 } } };
  await newCell({ configPath, name: "bench", world, roles: byRole((role) => keys[role].address), overrides });
  for (const { address } of [keys.owner, demander]) {
    await chain.request("hardhat_setBalance", address, numberToHex(parseEther("100")));
  }
  await bearCell({ configPath, keys, endpoints });

  const { operator } = keys;
  const opened = await openCell({ configPath, keys: { operator }, features: FEATURES, endpoints, log: createLog() });
  const by = bareActor(opened.sender.signer(demander));
  const settleBy = (await chain.now()) + 86_400n;
  for (let serial = 0; serial < TENDERS; serial++) {
    const task = { skill: "echo", packageHash: zeroHash, input: { serial } };
    const offer = {
      task,
      acceptance: { answerHash: sha256Text(String(serial)) },
      reward: parseEther("0.001"),
      settleBy,
    };
    await runFlow(`tender.${serial}`, postTender(by, opened.world, offer));
  }
  return opened;
}

/** The same libraries, query and schemas, with no guard, credential, catalog, log or metric. */
async function serveFloor(catalog: Catalog): Promise<string> {
  const caller = { id: "floor", entrance: "http", level: "read", visibility: "public" } as const;
  const context: Context = { cell: catalog.cell, catalog, caller };
  const { input, output, read } = tenderList;
  const list = async (given: unknown) => z.encode(output, await read(input.parse(given), context)) as object;

  const mcp = createMcpHandler(() => {
    const server = new Server({ name: "floor", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/call", async ({ params }) => {
      const structuredContent = await list(params.arguments);
      return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent };
    });
    return server;
  });

  const app = new Hono()
    .get("/api/tender_list", async ({ req, json }) => json({ ok: true, output: await list(req.query()) }))
    .post("/mcp", async ({ req }) => mcp.fetch(req.raw, { parsedBody: await req.json() }));
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 });
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
