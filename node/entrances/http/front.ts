import { hash, timingSafeEqual } from "node:crypto";
import { Hono } from "hono";
import { Gauge, Registry } from "prom-client";
import { VERSION } from "../../../core/version.ts";
import type { Cell } from "../../cell.ts";
import type { Answerer } from "./cells.ts";
import { headProbe, storeProbe } from "./health.ts";
import { processMetrics } from "./metrics.ts";

export type Hosted = {
  cells: ReadonlyMap<string, Cell>;
  /** Why each cell that did not open did not, by its name. */
  failures: ReadonlyMap<string, string>;
  /** What the host's own operator shows as a bearer token. Without one, nobody is. */
  token?: string;
};

const digestOf = (text: string) => hash("sha256", text, "buffer");

const doesAnyAnswer = async (probes: (() => Promise<unknown>)[]) =>
  (await Promise.all(probes.map((probe) => probe()))).some((answer) => answer !== undefined);

/** What a host answers for itself. Only its own token is told which cells it has. */
export function hostFront({ cells, failures, token }: Hosted, healthMs: number): Answerer {
  const app = new Hono();
  const probes = [...new Set(cells.values().map(({ chain }) => chain))].map((chain) => headProbe(chain, healthMs));
  const stores = new Map(cells.values().map(({ config, store }) => [config.store, storeProbe(store, healthMs)]));
  const metrics = Registry.merge([hostMetrics({ cells, failures }), processMetrics()]);
  const isHost = (authorization = "") =>
    Boolean(token) && timingSafeEqual(digestOf(authorization), digestOf(`Bearer ${token}`));

  app.get("/healthz", async ({ req, json }) => {
    // One cell's endpoint may be down, and a load balancer must still send the others their requests.
    const [hasChain, hasStore] = await Promise.all([doesAnyAnswer(probes), doesAnyAnswer([...stores.values()])]);
    const ok = hasChain && hasStore;
    const details = isHost(req.header("authorization")) && {
      cells: [...cells.keys()],
      failures: Object.fromEntries(failures),
    };
    const reason = ok ? undefined : `No ${hasChain ? "store" : "chain"} answers.`;
    return json({ ok, version: VERSION, reason, ...details }, ok ? 200 : 503);
  });

  app.get("/metrics", async ({ req, json, body }) =>
    isHost(req.header("authorization"))
      ? body(await metrics.metrics(), 200, { "content-type": metrics.contentType })
      : json({ ok: false, reason: "A host's metrics need its FOGA_HOST_TOKEN as a bearer token." }, 403),
  );

  app.notFound(({ json }) => json({ ok: false, reason: "No cell is served here. Each is at /cells/NAME." }, 404));
  return app.fetch;
}

function hostMetrics({ cells, failures }: Hosted): Registry {
  const registry = new Registry();
  const byCell = { labelNames: ["cell"], registers: [registry] };

  const up = new Gauge({
    name: "foga_cell_up",
    help: "1 for a cell that is served, 0 for one that did not open",
    ...byCell,
  });
  for (const cell of cells.keys()) up.set({ cell }, 1);
  for (const cell of failures.keys()) up.set({ cell }, 0);

  const followed: Gauge = new Gauge({
    name: "foga_cell_followed_block",
    help: "The block that a cell's index has reached",
    ...byCell,
    collect() {
      for (const [cell, { follower }] of cells) followed.set({ cell }, Number(follower.head?.number ?? 0));
    },
  });
  return registry;
}
