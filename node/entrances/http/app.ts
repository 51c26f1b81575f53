import { type Handler, Hono, type MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { routePath } from "hono/route";
import { timeout } from "hono/timeout";
import type { Logger } from "pino";
import { EndpointError } from "../../../core/chain/endpoints.ts";
import { StoreUnavailable } from "../../../core/store/engine.ts";
import { Rejection } from "../../access/rejection.ts";
import { sees } from "../../caller.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { STORE_UNAVAILABLE, UNAVAILABLE } from "../../catalog/refusals.ts";
import { aboutRoutes, type Documents } from "./about.ts";
import { apiRoutes } from "./api.ts";
import { NotJson } from "./body.ts";
import { type Contents, download } from "./content.ts";
import { type Admit, baseOf, createAdmitter, type Env, type Exchange } from "./exchange.ts";
import { guards } from "./guards.ts";
import { health } from "./health.ts";
import { createMetrics, type Metrics } from "./metrics.ts";
import type { Mount } from "./mount.ts";
import { createBuckets } from "./rate.ts";

export type Timeouts = { headersMs: number; requestMs: number; patienceMs: number; healthMs: number };

export type AppOptions = {
  mounts: readonly Mount[];
  documents?: Documents;
  content?: Contents;
  timeouts: Timeouts;
  isExposed: boolean;
  /** Whether the process is this cell's alone, so that the cell may be told how it does. */
  isAlone: boolean;
};

const PARSE_ERROR = -32700;
const TOO_MANY_REQUESTS = 429;

const TIMED_OUT = new HTTPException(503, {
  message: "The answer took too long. An act may still go on: repeat the request to learn its end.",
});

export function createApp(catalog: Catalog, { mounts, documents, content, timeouts, isExposed, isAlone }: AppOptions) {
  const { cell } = catalog;
  const app = new Hono<Env>();
  const admit = createAdmitter(cell);
  const metrics = createMetrics(cell, isAlone);

  app.use(observe(cell.log, metrics));
  app.use(guards(cell, isExposed, mounts));
  app.use(timeout(timeouts.requestMs, TIMED_OUT));

  app.get("/healthz", health(cell, timeouts.healthMs));
  app.get("/metrics", async (exchange) => {
    if (!sees((await admit(exchange)).caller, "operator"))
      throw new Rejection(403, "Metrics need operator visibility.");
    return exchange.body(await metrics.text(), 200, { "content-type": metrics.contentType });
  });
  app.route("/", apiRoutes(catalog, admit, timeouts.patienceMs));
  app.route("/", aboutRoutes(catalog, admit, documents));
  app.get("/content/:hash", download(content));
  for (const mount of mounts) {
    app.on(["GET", "POST", "DELETE"], mount.path ?? `/${mount.entrance}`, mounted(mount, admit, timeouts.patienceMs));
  }

  app.notFound((exchange) => exchange.json({ ok: false, reason: "There is nothing here. GET / lists what is." }, 404));
  app.onError((error, exchange) => failure(error, exchange, cell.log));
  return app;
}

function failure(error: Error, exchange: Exchange, log: Logger): Response {
  if (error instanceof Rejection)
    return exchange.json({ ok: false, reason: error.message }, error.status, error.headers);
  if (error === TIMED_OUT) return exchange.json({ ok: false, reason: error.message }, TIMED_OUT.status);
  if (error instanceof EndpointError) {
    return exchange.json({ ok: false, gate: "unavailable", reason: UNAVAILABLE }, 503);
  }
  if (error instanceof StoreUnavailable) {
    return exchange.json({ ok: false, gate: "unavailable", reason: STORE_UNAVAILABLE }, 503);
  }
  log.error({ err: error }, "A request met a bug");
  return exchange.json({ ok: false, reason: "Internal error." }, 500);
}

/** One log line and one count for each request. A path or a query may hold anything, so only the route is told. */
function observe(log: Logger, metrics: Metrics): MiddlewareHandler<Env> {
  // A flood must not fill the disk, so a client's refusals for its rate leave one line a minute.
  const floodLines = createBuckets(1);
  return async (exchange, next) => {
    const start = performance.now();
    await next();
    const ms = performance.now() - start;

    const { client, caller, capability, gate } = exchange.var;
    const route = capability === undefined ? routePath(exchange) : `/api/${capability}`;
    const { status } = exchange.res;
    metrics.count({ route, status, gate, seconds: ms / 1000 });
    if (status === TOO_MANY_REQUESTS && floodLines.take(client) > 0) return;
    log.info({ method: exchange.req.method, route, status, gate, caller, client, ms: Math.round(ms) }, "Answered");
  };
}

function mounted(mount: Mount, admit: Admit, patienceMs: number): Handler<Env> {
  return async (exchange) => {
    const admitted = await admit(exchange, mount.entrance).catch((error) => {
      if (mount.path || !(error instanceof NotJson)) throw error;
    });
    if (admitted === undefined) {
      return exchange.json({ jsonrpc: "2.0", id: null, error: { code: PARSE_ERROR, message: "Parse error" } }, 400);
    }

    const { url, method, headers, signal } = exchange.req.raw;
    const request = new Request(url, { method, headers, signal });
    for (const name of ["authorization", "proxy-authorization", "cookie"]) request.headers.delete(name);

    const { caller, body } = admitted;
    const response = await mount.handle(request, {
      caller,
      client: exchange.var.client,
      base: baseOf(exchange),
      body,
      patienceMs,
    });
    response.headers.set("cache-control", "no-store");
    return response;
  };
}
