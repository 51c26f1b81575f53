import { Hono } from "hono";
import { Rejection } from "../../access/rejection.ts";
import type { Capability, Mode } from "../../capability.ts";
import type { Answer } from "../../catalog/answer.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { fromOffers } from "../../catalog/from-offers.ts";
import type { Admit, Env, Exchange } from "./exchange.ts";
import { describeOffer } from "./listing.ts";
import { inputFromQuery } from "./query.ts";

const MODES: readonly Mode[] = ["simulate", "build", "act"];

/** Every other refusal is the cell's considered answer, and so a 200. */
export const STATUS_AT_GATE: Record<string, 400 | 403 | 503> = { input: 400, permission: 403, unavailable: 503 };

/** Paths that stand for a read. A part in the path is one of its fields. */
const SHORT_PATHS = {
  "/api/jobs/:jobId": "job_status",
  "/api/operations/:operationId{.+}": "operation_status",
  "/api/decisions": "decision_list",
};

export function respond(exchange: Exchange, answer: Answer): Response {
  if (answer.ok) return exchange.json<object>(answer);
  exchange.set("gate", answer.gate);
  return exchange.json(answer, STATUS_AT_GATE[answer.gate] ?? 200);
}

/** The catalog under `/api`. */
export function apiRoutes(catalog: Catalog, admit: Admit, patienceMs: number) {
  const routes = new Hono<Env>();
  const listing = fromOffers(catalog, (offers) => JSON.stringify(offers.map(describeOffer)));

  function find(exchange: Exchange, name: string): Capability {
    const capability = catalog.find(name);
    if (!capability) throw new Rejection(404, "There is no such capability. GET /api/capabilities lists yours.");
    exchange.set("capability", name);
    return capability;
  }

  async function get(exchange: Exchange, name: string, inPath: Record<string, string> = {}) {
    const { caller } = await admit(exchange);
    const capability = find(exchange, name);
    if (capability.action !== "read") throw new Rejection(405, `${name} is not a read, so POST it.`, { allow: "POST" });

    const input = { ...inputFromQuery(capability, exchange.req.queries()), ...inPath };
    return respond(exchange, await catalog.invoke(name, input, caller));
  }

  routes.get("/api/capabilities", async (exchange) => {
    const { caller, via } = await admit(exchange);
    const who = JSON.stringify({ id: caller.id, level: caller.level, visibility: caller.visibility, via });
    return jsonText(exchange, `{"caller":${who},"capabilities":${listing(caller)}}`);
  });

  for (const [path, name] of Object.entries(SHORT_PATHS)) {
    routes.get(path, (exchange) => get(exchange, name, exchange.req.param()));
  }

  routes.get("/api/:capability", (exchange) => get(exchange, exchange.req.param("capability")));

  routes.post("/api/:capability", async (exchange) => {
    const { caller, body } = await admit(exchange);
    const { name } = find(exchange, exchange.req.param("capability"));
    return respond(exchange, await catalog.invoke(name, body, caller, { mode: modeOf(exchange), patienceMs }));
  });

  return routes;
}

export const jsonText = (exchange: Exchange, text: string) =>
  exchange.body(text, 200, { "content-type": "application/json" });

/** Nothing else may be in the query: were a mistyped `mode` ignored, a simulation would be an act. */
function modeOf({ req }: Exchange): Mode {
  const { searchParams } = new URL(req.url);
  if (searchParams.size === 0) return "act";

  const mode = MODES.find((each) => each === searchParams.get("mode"));
  if (mode !== undefined && searchParams.size === 1) return mode;
  throw new Rejection(400, "A POST's input is its body. Its query may only be mode=simulate, mode=build or mode=act.");
}
