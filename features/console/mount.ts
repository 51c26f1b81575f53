import { Rejection } from "../../node/access/rejection.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import type { Mount } from "../../node/entrances/http/mount.ts";
import { isOwnOrigin } from "../../node/entrances/http/sites.ts";
import { pageFile } from "./files.ts";
import type { Requests } from "./requests.ts";

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // The browser itself then refuses to make HTML from a string.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
};

const nothingHere = () => new Rejection(404, "The console has nothing here. It is at /console.");

async function serveFile(path: string): Promise<Response> {
  const file = await pageFile(path);
  if (file === undefined) throw nothingHere();
  return new Response(file.text, { headers: { ...HEADERS, "content-type": file.type } });
}

/** The owner's page at `/console`: its files by GET, and its requests by POST from the page itself. */
export function consoleMount(catalog: Catalog): Mount {
  let loading: Promise<Requests> | undefined;

  return {
    entrance: "http",
    path: "/console/*",
    // An agent on the same machine that uses up the common limit must not keep its guardian from the stop button.
    requestsPerMinute: 600,

    async handle({ url, method, headers }, { body, patienceMs }) {
      const { pathname, host } = new URL(url);
      const path = pathname.slice("/console/".length);
      if (pathname === "/console/") return new Response(null, { status: 308, headers: { location: "../console" } });
      if (method !== "POST") return serveFile(path || "console/page/index.html");

      const origin = headers.get("origin") ?? "";
      if (!isOwnOrigin(origin, host, catalog.cell.config.runtime.http)) {
        throw new Rejection(403, "Only the console's own page may ask this.");
      }
      loading ??= import("./requests.ts").then(({ createRequests }) => createRequests(catalog));
      const [, answer] = Object.entries(await loading).find(([name]) => name === path) ?? [];
      if (answer === undefined) throw nothingHere();
      return Response.json(await answer(body, { site: new URL(origin), patienceMs }), { headers: HEADERS });
    },
  };
}
