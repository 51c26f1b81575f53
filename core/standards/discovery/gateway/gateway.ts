import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Hex } from "viem";
import * as z from "zod";
import { type Json, stringify } from "../../../formats/json.ts";
import { accountRef } from "../../../formats/references.ts";
import { createFetcher } from "../../../net/fetcher.ts";
import { anchorRef } from "../anchors.ts";
import { ARD_CONTEXT, isListed } from "../served-entry.ts";
import { type Catalogue, createCatalogue, type GatewayWorld } from "./catalogue.ts";
import { bucketsOf, exploreSchema, matching, searchSchema } from "./query.ts";

type GatewayOptions = {
  /** Where the gateway is reached, such as `https://find.example`. Records get their aliases under its host. */
  origin: string;
  /** The base URLs of other gateways and ARD registries. */
  referrals?: readonly string[];
  /** Where the search for records begins. */
  fromBlock?: bigint;
  /** How long an answer may lag behind the chain and the domains' manifests. */
  maxAgeMs?: number;
  /** For manifests and referrals. By default it refuses private addresses, and gives each three seconds and 1 MiB. */
  fetch?: typeof fetch;
};

const BASE = "/api/v1";
const REGISTRY_TYPE = "application/ai-registry+json";
const MAX_REQUEST_BYTES = 64 * 1024;
const STATUSES = { INVALID_ARGUMENT: 400, NOT_FOUND: 404, INTERNAL_ERROR: 500 } as const;

const referredSchema = z.object({
  results: z.array(z.object({ identifier: z.string(), score: z.number().min(0).max(100) }).catchall(z.json())).max(100),
});

/**
 * Serves a world's records as an ARD registry. The result is a `fetch` handler, for any server that takes one.
 *
 * @example
 * serve({ fetch: createGateway(world, { origin: "https://find.example" }), port: 8444 });
 */
export function createGateway(world: GatewayWorld, options: GatewayOptions): (request: Request) => Promise<Response> {
  const { referrals = [], fromBlock = 0n, maxAgeMs = 15_000 } = options;
  const { origin, hostname: domain } = new URL(options.origin);
  const { reader, address } = world.discovery.registry;
  const request = options.fetch ?? createFetcher().within({ timeoutMs: 3000, maxBytes: 2 ** 20 });

  /** A stranger's failure is no failure of ours: it reads as silence. */
  const ask = <T>(url: string, schema: z.ZodType<T>, init?: RequestInit): Promise<T | undefined> =>
    request(url, init)
      .then(async (response) =>
        response.ok ? schema.parse(await response.json()) : void (await response.body?.cancel()),
      )
      .catch(() => undefined);

  const manifestOf = (publisher: string) => ask(`https://${publisher}/.well-known/ard.json`, z.unknown());
  const catalogue = createCatalogue(world, { domain, fromBlock, maxAgeMs, manifestOf });

  /** What we know of an anchor, its retirement too, outranks what another says of it. */
  async function referredResults(query: Json, known: Catalogue) {
    const anchors = known.values().map(({ record }) => record.kind && anchorRef(reader.chainId, record.kind, record));
    const seen = new Set<unknown>(anchors);
    // They are asked for their own results alone, so that gateways that refer to each other do not loop.
    const body = JSON.stringify({ query, federation: "none", pageSize: 100 });
    const init = { method: "POST", headers: { "content-type": "application/json" }, body };
    const answers = await Promise.all(referrals.map((url) => ask(`${url}/search`, referredSchema, init)));

    return answers
      .flatMap((answer, index) => answer?.results.map((result) => ({ result, source: referrals[index] })) ?? [])
      .filter(({ result }) => {
        const name = z.string().catch(result.identifier).parse(result["value:anchor"]).toLowerCase();
        return !seen.has(name) && seen.add(name);
      })
      .map(({ result, source }) => ({ ...result, source }));
  }

  const app = new Hono();
  app.use(
    bodyLimit({ maxSize: MAX_REQUEST_BYTES, onError: () => refusal("INVALID_ARGUMENT", "The request is too long.") }),
  );
  app.notFound(() => refusal("NOT_FOUND", "There is nothing here."));
  // An endpoint's error may hold its credential, so no caller sees one.
  app.onError(() => refusal("INTERNAL_ERROR", "The chain could not be read. Try again shortly."));

  app.get("/.well-known/ard.json", (c) => {
    const self = {
      ...registryEntry(origin + BASE),
      "value:kind": "registry",
      "value:indexes": [accountRef(reader.chainId, address)],
    };
    return c.json({ "@context": ARD_CONTEXT, entries: [self] });
  });

  app.post(
    `${BASE}/search`,
    taking(searchSchema, async ({ query, federation, pageSize, pageToken }) => {
      const known = await catalogue();
      const own = matching(listedIn(known), query).map(({ entry, score }) => ({
        ...entry,
        score,
        source: origin + BASE,
      }));
      const referred = federation === "auto" ? await referredResults(query, known) : [];
      const results = [...own, ...referred].sort((a, b) => b.score - a.score);
      const end = Number(pageToken) + pageSize;
      return {
        results: results.slice(end - pageSize, end),
        referrals: federation === "referrals" ? referrals.map(registryEntry) : undefined,
        pageToken: end < results.length ? `${end}` : undefined,
      };
    }),
  );

  app.post(
    `${BASE}/explore`,
    taking(exploreSchema, async ({ query, resultType }) => {
      const entries = matching(listedIn(await catalogue()), query).map(({ entry }) => entry);
      const facets = resultType.facets.map((facet) => [facet.field, bucketsOf(entries, facet)]);
      return { resultType: "facets", facets: Object.fromEntries(facets) };
    }),
  );

  app.get(`${BASE}/records/:id`, async (c) => {
    const found = (await catalogue()).get(c.req.param("id").toLowerCase() as Hex);
    if (found === undefined) return refusal("NOT_FOUND", "No record has this id.");
    const { descriptor, ...record } = found.record;
    return answer({ record, consistent: descriptor !== null, adopted: record.adopted, entry: found.entry });
  });

  return async (incoming) => app.fetch(incoming);
}

const listedIn = (catalogue: Catalogue) =>
  [...catalogue.values()].flatMap(({ record, entry }) => (entry !== null && isListed(record) ? [entry] : []));

function registryEntry(url: string) {
  const { hostname } = new URL(url);
  return { identifier: `urn:air:${hostname}:registries:search`, displayName: hostname, type: REGISTRY_TYPE, url };
}

function taking<Input>(schema: z.ZodType<Input>, respond: (input: Input) => Promise<object>) {
  return async (c: Context) => {
    const { data, error } = schema.safeParse(await c.req.json().catch(() => undefined));
    return error ? refusal("INVALID_ARGUMENT", z.prettifyError(error)) : answer(await respond(data));
  };
}

const answer = (body: object, status = 200) =>
  new Response(stringify(body), { status, headers: { "content-type": "application/json" } });

const refusal = (errorCode: keyof typeof STATUSES, message: string) =>
  answer({ errorCode, message }, STATUSES[errorCode]);
