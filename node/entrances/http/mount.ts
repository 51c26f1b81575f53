import type { Caller } from "../../caller.ts";

export type MountedCall = {
  caller: Caller;
  /** Where the request comes from, as the rate limit tells clients apart. */
  client: string;
  /** The cell's URL, as the request reached it. */
  base: string;
  /** The request's JSON, within the limits of size and nesting. Undefined if it had no body. */
  body: unknown;
  /** How long an act may be awaited, if its answer is to leave before the request times out. */
  patienceMs: number;
};

/** A protocol that is served behind the same guards and credentials as the API. */
export type Mount = {
  entrance: "mcp" | "a2a" | "http";
  /** The route of a protocol of plain HTTP. Without one it is JSON-RPC, at `/<entrance>`. */
  path?: string;
  /** A rate limit of its own, for all that is under its `path`. */
  requestsPerMinute?: number;
  /** The request has no credential, no cookie and no body to read. */
  handle(request: Request, call: MountedCall): Promise<Response>;
  close?(): Promise<void>;
};
