import * as z from "zod";
import { FogaError } from "../errors.ts";
import { quote } from "../formats/quote.ts";
import { type Grants, SkillError } from "./executor.ts";
import { type HostFunction, hostFunction } from "./host-function.ts";
import { RUN_LIMITS } from "./limits.ts";

/** A host as people write it, such as `api.example.com` or `http://127.0.0.1:8080`. Without a scheme it is HTTPS. */
export const origin = z
  .string()
  .trim()
  .transform((text, { issues }) => {
    const url = URL.parse(text.includes("://") ? text : `https://${text}`);
    if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/` && !text.includes("*"))
      return url.origin;
    issues.push({ code: "custom", input: text, message: "must be one host, such as api.example.com, without a path" });
    return z.NEVER;
  });

/** These would send a request to another site behind the granted address, or break its framing. */
const RESERVED_HEADER = /^(host|connection|content-length|transfer-encoding|upgrade|proxy-.*)$/i;

const headerName = z
  .string()
  .regex(/^[\w-]+$/)
  .refine((name) => !RESERVED_HEADER.test(name));

const Fetch = z.tuple([
  z.url().max(8192),
  z
    .strictObject({
      method: z.enum(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]).optional(),
      headers: z.record(headerName, z.string().regex(/^[ -~]{0,8192}$/)).optional(),
      body: z.string().optional(),
    })
    .optional(),
]);

/** Refuses a host that the operator has not granted. */
export function requireGranted(host: string, granted: Grants["http"]): NonNullable<Grants["http"]> {
  if (granted?.hosts.includes(host)) return granted;
  throw new SkillError("refused", `The skill calls ${quote(host)}, which the operator has not granted.`, {
    next: "Add it to skills.hosts in the cell's file.",
  });
}

/** Requests to the hosts that the manifest declares and the operator grants. A redirect is never followed. */
export function httpAccess(declared: readonly string[], granted: Grants["http"], signal: AbortSignal): HostFunction {
  let requestCount = 0;

  return hostFunction(Fetch, async (url, request = {}) => {
    const host = new URL(url).origin;
    if (!declared.includes(host)) {
      throw new SkillError("refused", `The skill calls ${quote(host)}, which its manifest does not declare.`);
    }
    const { fetch } = requireGranted(host, granted);
    if (++requestCount > RUN_LIMITS.httpRequests) {
      throw new SkillError("limit", `A skill may make ${RUN_LIMITS.httpRequests} HTTP requests at most.`);
    }

    try {
      const response = await fetch(url, { ...request, signal, redirect: "manual" });
      return { status: response.status, headers: Object.fromEntries(response.headers), text: await response.text() };
    } catch (cause) {
      const why = cause instanceof FogaError ? ` ${cause.message}` : "";
      throw new FogaError(`The skill's request to ${host} failed.${why}`, { cause });
    }
  });
}
