import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { createIdentifier, type Identity } from "../../access/identify.ts";
import type { Caller } from "../../caller.ts";
import type { Cell } from "../../cell.ts";
import { parseBody, readBody } from "./body.ts";

export type Env = {
  /** Among a host's cells, `prefix` is what stood before the path. */
  Bindings: HttpBindings & { prefix?: string };
  /** What becomes known of a request, for its log line and the metrics. None of it is a stranger's text. */
  Variables: { client: string; caller?: string; capability?: string; gate?: string };
};

/** One request, and its answer in the making. */
export type Exchange = Context<Env>;

/** The cell's URL, as this request reached it. */
export const baseOf = ({ req, env }: Exchange) => new URL(req.url).origin + (env.prefix ?? "");

export type Admitted = { caller: Caller; via: Identity["via"]; body: unknown };
export type Admit = (exchange: Exchange, entrance?: Caller["entrance"]) => Promise<Admitted>;

/** Reads a request's body and credential. Every route that has a caller begins with this. */
export function createAdmitter(cell: Cell): Admit {
  const identify = createIdentifier(cell);

  return async ({ req, env: { incoming }, set }, entrance = "http") => {
    const { method } = req;
    const bytes = await readBody(incoming, cell.config.runtime.http.maxBodyBytes);
    const arrival = { method, path: incoming.url ?? "", body: bytes };
    const { via, ...identity } = await identify(req.header("authorization"), arrival);
    set("caller", identity.id);

    const body = method === "POST" ? parseBody(bytes, req.header("content-type")) : undefined;
    return { caller: { ...identity, entrance }, via, body };
  };
}
