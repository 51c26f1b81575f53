import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import type { Endpoint } from "../core/chain/endpoints.ts";

/** Puts an in-process chain on a loopback port, for other processes. */
export async function serveChain(endpoint: Endpoint) {
  async function answer(request: Request) {
    const { id, method, params } = Object(await request.json());
    const outcome = await endpoint.request({ method, params }).then(
      (result) => ({ result }),
      ({ code = -32000, message, data }) => ({ error: { code, message, data } }),
    );
    return Response.json({ jsonrpc: "2.0", id, ...outcome });
  }
  const server = serve({ fetch: answer, hostname: "127.0.0.1", port: 0 });
  await once(server, "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}
