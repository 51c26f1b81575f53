import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import type { Hex } from "viem";
import type { Provider } from "../../core/chain/endpoints.ts";
import { HOST } from "../world/serve.ts";

export type Relay = Awaited<ReturnType<typeof openRelay>>;

/** Hardhat would sign these with the network's own accounts. */
const SIGNING = /^(eth_sign|eth_sendTransaction|personal_)/;

/**
 * The chain as the other processes reach it, so that none of them learns the endpoint's URL. It also makes the kill
 * exact: `afterBroadcast` runs once the chain has a transaction, and before its sender hears so.
 */
export async function openRelay(provider: Provider) {
  const path = `/${randomUUID()}`;
  const hooks: { afterBroadcast?(hash: Hex): Promise<void> } = {};

  const app = new Hono().post(path, async (exchange) => {
    const { id, method, params = [] } = await exchange.req.json();
    const respond = (answer: object) => exchange.json({ jsonrpc: "2.0", id, ...answer });
    if (SIGNING.test(method)) return respond({ error: { code: -32601, message: "The relay signs nothing." } });

    return provider.request({ method, params }).then(
      async (result) => {
        if (method === "eth_sendRawTransaction") await hooks.afterBroadcast?.(result as Hex);
        return respond({ result });
      },
      ({ code = -32000, message, data }) => respond({ error: { code, message, data } }),
    );
  });
  const server = serve({ fetch: app.fetch, hostname: HOST, port: 0, overrideGlobalObjects: false }) as Server;
  await once(server, "listening");

  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}${path}`,
    hooks,
    close: () => server.close().closeAllConnections(),
  };
}
