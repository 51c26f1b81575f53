import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { FogaError } from "../../../core/errors.ts";
import { apiKeys } from "../../access/keys.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Documents } from "./about.ts";
import { createApp, type Timeouts } from "./app.ts";
import { bodyRoom } from "./body-room.ts";
import { boundConnections } from "./connections.ts";
import type { Contents } from "./content.ts";
import type { Mount } from "./mount.ts";
import { isLoopback, localUrl, parseListen } from "./sites.ts";

export type ServeOptions = {
  /** `host:port`, or a port on loopback. Port 0 takes a free one. By default, what the cell's file says. */
  listen?: string;
  mounts?: readonly Mount[];
  documents?: Documents;
  content?: Contents;
  timeouts?: Partial<Timeouts>;
};

export type HttpServer = {
  url: string;
  /** Stops listening, and gives open requests a few seconds to finish. Their jobs go on regardless. */
  close(): Promise<void>;
};

const TIMEOUTS: Timeouts = { headersMs: 15_000, requestMs: 60_000, patienceMs: 45_000, healthMs: 5000 };
const GRACE_MS = 5000;
const MAX_CONNECTIONS = 2000;

/**
 * Serves a catalog over HTTP.
 *
 * @example
 * const { url, close } = await serveHttp(catalog, { listen: "127.0.0.1:0" });
 */
export async function serveHttp(catalog: Catalog, options: ServeOptions = {}): Promise<HttpServer> {
  const { config, store, log } = catalog.cell;
  const { listen = config.runtime.http.listen, mounts = [], documents, content } = options;
  const { host, port } = parseListen(listen);
  const timeouts = { ...TIMEOUTS, ...options.timeouts };
  const keys = (await apiKeys(store).list()).length;

  const app = createApp(catalog, { mounts, documents, content, timeouts, isExposed: !isLoopback(host) });
  const answer = getRequestListener(app.fetch);
  const limits = {
    headersTimeout: timeouts.headersMs,
    requestTimeout: timeouts.requestMs,
    connectionsCheckingInterval: Math.ceil(timeouts.headersMs / 15),
  };
  const server = createServer(limits, (incoming, outgoing) => {
    outgoing.setHeader("cache-control", "no-store").setHeader("x-content-type-options", "nosniff");
    bodyRoom.enter(incoming);
    answer(incoming, outgoing).finally(() => bodyRoom.leave(incoming));
  });
  boundConnections(server, MAX_CONNECTIONS);

  await once(server.listen(port, host.replace(/^\[|\]$/g, "")), "listening").catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EADDRINUSE" ? "something else is listening there" : cause.code;
    throw new FogaError(`Cannot listen on ${host}:${port} (${why}).`, {
      next: "Choose another address with --listen, or runtime.http.listen in the cell's file.",
      cause,
    });
  });

  const url = localUrl({ host, port: (server.address() as AddressInfo).port });
  log.info({ url, keys }, "Listening");

  let closing: Promise<void> | undefined;
  return { url, close: () => (closing ??= close(server, mounts)) };
}

async function close(server: Server, mounts: readonly Mount[]): Promise<void> {
  const closed = once(server.close(), "close");
  const sweep = setInterval(() => server.closeIdleConnections(), 20);
  await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
  clearInterval(sweep);

  server.closeAllConnections();
  await Promise.all([closed, ...mounts.map((mount) => mount.close?.())]);
}
