import type { MiddlewareHandler } from "hono";
import { Rejection } from "../../access/rejection.ts";
import type { CellConfig } from "../../config.ts";
import type { Env } from "./exchange.ts";
import { clientOf, createBuckets } from "./rate.ts";
import { allowsHost, allowsOrigin } from "./sites.ts";

/** What every request passes first, on its headers alone. */
export function guards(http: CellConfig["runtime"]["http"], isExposed: boolean): MiddlewareHandler<Env> {
  const isOurHost = allowsHost(http, isExposed);
  const isOurOrigin = allowsOrigin(http);
  const buckets = createBuckets(http.rateLimitPerMinute);

  return ({ req, env: { incoming }, set }, next) => {
    const client = clientOf(incoming.socket.remoteAddress ?? "", req.header("x-forwarded-for"));
    set("client", client);

    const { host = "", origin } = incoming.headers;
    if (!isOurHost(host)) throw new Rejection(403, "This Host is not local, nor in runtime.http.allowedHosts.");
    if (origin !== undefined && !isOurOrigin(origin)) {
      throw new Rejection(403, "This Origin is not local, nor in runtime.http.allowedOrigins.");
    }

    const wait = buckets.take(client);
    if (wait === 0) return next();
    throw new Rejection(429, `The limit is ${http.rateLimitPerMinute} requests a minute. Try again in ${wait} s.`, {
      "retry-after": String(wait),
    });
  };
}
