import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { FogaError } from "../../../core/errors.ts";
import { apiKeys } from "../../access/keys.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { DEFAULT_LISTEN } from "../../config.ts";
import type { Documents } from "./about.ts";
import { type AppOptions, createApp, type Timeouts } from "./app.ts";
import { bodyRoom } from "./body-room.ts";
import { type Answerer, routeToCells } from "./cells.ts";
import { boundConnections } from "./connections.ts";
import type { Contents } from "./content.ts";
import { type Hosted, hostFront } from "./front.ts";
import type { Mount } from "./mount.ts";
import { isLoopback, localUrl, parseListen } from "./sites.ts";

type ServeOptions = {
  /** `host:port`, or a port on loopback. Port 0 takes a free one. By default, what the cell's file says. */
  listen?: string;
  mounts?: readonly Mount[];
  documents?: Documents;
  content?: Contents;
  timeouts?: Partial<Timeouts>;
};

type HostedCell = Pick<AppOptions, "mounts" | "documents" | "content"> & { name: string; catalog: Catalog };

export type HostOptions = Omit<Hosted, "cells"> & { listen?: string };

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
  const timeouts = { ...TIMEOUTS, ...options.timeouts };
  const keys = (await apiKeys(store).list()).length;

  const app = createApp(catalog, { mounts, documents, content, timeouts, isExposed: isExposed(listen), isAlone: true });
  const server = await listenAt(listen, app.fetch, timeouts, mounts);
  log.info({ url: server.url, keys }, "Listening");
  return server;
}

/** Serves many catalogs at one address, each under its prefix or its own host name. */
export function serveHost(hosted: readonly HostedCell[], { listen = DEFAULT_LISTEN, ...host }: HostOptions) {
  const placing = { timeouts: TIMEOUTS, isExposed: isExposed(listen), isAlone: false };
  const sites = hosted.map(({ name, catalog, ...parts }) => ({
    name,
    config: catalog.cell.config,
    answer: createApp(catalog, { ...parts, ...placing }).fetch,
  }));
  const cells = new Map(hosted.map(({ name, catalog }) => [name, catalog.cell]));
  const answer = routeToCells(sites, hostFront({ ...host, cells }, TIMEOUTS.healthMs));
  return listenAt(
    listen,
    answer,
    TIMEOUTS,
    hosted.flatMap(({ mounts }) => mounts),
  );
}

const isExposed = (listen: string) => !isLoopback(parseListen(listen).host);

async function listenAt(
  listen: string,
  respond: Answerer,
  timeouts: Timeouts,
  mounts: readonly Mount[],
): Promise<HttpServer> {
  const { host, port } = parseListen(listen);
  const answer = getRequestListener((request, bindings) => respond(request, bindings as HttpBindings));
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
