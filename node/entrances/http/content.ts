import type { Handler } from "hono";
import { Rejection } from "../../access/rejection.ts";
import type { Env } from "./exchange.ts";

/** The bytes that the cell serves under a hash, if any. */
export type Contents = (hash: string) => Promise<Uint8Array | undefined>;

/** Strangers chose the bytes, so a browser must never show or run them as this origin's. */
const INERT = {
  "content-type": "application/octet-stream",
  "content-disposition": "attachment",
  "content-security-policy": "default-src 'none'; sandbox",
  "cache-control": "public, max-age=31536000, immutable",
};

export const download =
  (contents?: Contents): Handler<Env, "/content/:hash"> =>
  async (exchange) => {
    const bytes = await contents?.(exchange.req.param("hash"));
    if (bytes === undefined) throw new Rejection(404, "This cell serves nothing under that hash.");
    return exchange.body(bytes as Uint8Array<ArrayBuffer>, 200, { ...INERT, "content-length": String(bytes.length) });
  };
