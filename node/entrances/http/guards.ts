import type { MiddlewareHandler } from "hono";
import { Rejection } from "../../access/rejection.ts";
import type { Cell } from "../../cell.ts";
import type { Env } from "./exchange.ts";
import type { Mount } from "./mount.ts";
import { clientOf, proxiesAt } from "./rate.ts";
import { sharedBuckets } from "./shared-rate.ts";
import { allowsHost, allowsOrigin, isOwnOrigin } from "./sites.ts";

/** One skill's package is a download for each of its files, so downloads have a wider limit, and count by size. */
const DOWNLOADS_FOR_A_REQUEST = 100;
const BYTES_OF_A_DOWNLOAD = 65_536;

/** What every request passes first, on its headers alone. */
export function guards(cell: Cell, isExposed: boolean, mounts: readonly Mount[]): MiddlewareHandler<Env> {
  const { http } = cell.config.runtime;
  const isOurHost = allowsHost(http, isExposed);
  const isOurOrigin = allowsOrigin(http);
  const proxies = proxiesAt(http.trustedProxies);
  const limitOf = (perMinute: number, noun: string, kind = noun) => ({
    perMinute,
    noun,
    ...sharedBuckets(cell, kind, perMinute),
  });
  const requests = limitOf(http.rateLimitPerMinute, "requests");
  const downloads = limitOf(http.rateLimitPerMinute * DOWNLOADS_FOR_A_REQUEST, "downloads");
  const apart = [
    { prefix: "/content/", limit: downloads },
    ...mounts.flatMap(({ path, requestsPerMinute }) =>
      path && requestsPerMinute
        ? { prefix: path.replace(/\*$/, ""), limit: limitOf(requestsPerMinute, "requests", path) }
        : [],
    ),
  ];

  return async (exchange, next) => {
    const {
      req,
      env: { incoming },
      set,
    } = exchange;
    const client = clientOf(incoming.socket.remoteAddress ?? "", req.header("x-forwarded-for"), proxies);
    set("client", client);

    const { host = "", origin } = incoming.headers;
    if (!isOurHost(host)) throw new Rejection(403, "This Host is not local, nor in runtime.http.allowedHosts.");
    if (origin !== undefined && !isOurOrigin(origin) && !isOwnOrigin(origin, host, http)) {
      throw new Rejection(403, "This Origin is not local, nor in runtime.http.allowedOrigins.");
    }

    const limit = apart.find(({ prefix }) => `${req.path}/`.startsWith(prefix))?.limit ?? requests;
    const wait = limit.take(client);
    if (wait > 0) {
      throw new Rejection(429, `The limit is ${limit.perMinute} ${limit.noun} a minute. Try again in ${wait} s.`, {
        "retry-after": String(wait),
      });
    }

    await next();
    if (limit === downloads) {
      limit.charge(client, Math.floor(Number(exchange.res.headers.get("content-length")) / BYTES_OF_A_DOWNLOAD));
    }
  };
}
