import { z } from "zod";
import { PROVIDERS } from "../agent/models/model.ts";
import { origin } from "../core/sandbox/http.ts";
import { VISIBILITIES } from "./caller.ts";
import { address, amount, hash, integer } from "./fields.ts";
import { GROUP_NAMES } from "./groups.ts";

const text = z.string().trim().min(1);
const url = z.url({ protocol: /^https?$/, error: "must be a URL that begins with http:// or https://" });
const count = z.int().nonnegative();
const seconds = z.int().positive();

/** The account keeps a daily cap in 112 bits. */
const cap = amount.refine((wei) => wei < 2n ** 112n, "is more than an account can keep as a cap");

/** A name that is safe as a folder's. */
export const plainName = z
  .string()
  .trim()
  .regex(/^\w[\w.-]{0,63}$/, "must be 1 to 64 letters, digits and ._-");

/** One of a few words, in any letter case. */
const keyword = <const Words extends readonly string[]>(...words: Words) =>
  z.codec(z.string().meta({ examples: [...words] }), z.enum(words), {
    decode: (typed) => typed.trim().toLowerCase() as never,
    encode: (word) => word,
  });

const level = keyword("read", "build", "act");
export const grant = { level: level.default("act"), visibility: keyword(...VISIBILITIES).default("caller") };

const identity = z
  .strictObject({
    owner: address.describe("The address that administers the account and can move its assets"),
    operator: address.describe("The address whose key the node holds. `operator_rotate` rewrites it"),
    guardian: address.describe("The address that can stop the cell. All three must differ"),
    recovery: address.optional().describe("May also sweep funds to the owner. By default, the owner"),
    account: address.optional().describe("The cell's account. The birth writes it"),
    factory: address.optional().describe("The cell factory. The birth writes it, in a world whose book has none"),
    livenessWindow: seconds.optional().describe("Seconds of silence before the cell is STALE. By default, the world's"),
    standing: z
      .strictObject({ schemeId: hash, issuers: z.array(address).min(1) })
      .optional()
      .describe("`{schemeId, issuers}`: whose attestations count"),
    safety: z
      .strictObject({ specId: hash, version: z.int().positive(), contentHash: hash })
      .optional()
      .describe("`{specId, version, contentHash}` of a published safety specification. By default, FOGA's own"),
  })
  .refine(({ owner, operator, guardian }) => new Set([owner, operator, guardian]).size === 3, {
    error: "must have three different addresses as owner, operator and guardian",
    when: ({ issues }) => issues.length === 0,
  });

const presence = z.strictObject({
  name: text.describe("The name that its documents show"),
  description: text.describe("What it does, in words"),
  image: url.optional().describe("The URL of its picture"),
  homepage: url.optional().describe("The URL of its page"),
  provider: z.strictObject({ organization: text, url }).optional().describe("`{organization, url}`: who runs it"),
});

const skills = z.strictObject({
  dir: text.default("skills").describe("The folder of its packages"),
  inputDir: text.default("inputs").describe("The folder of files that skills may read"),
  hosts: z.array(origin).default([]).describe("The hosts that skills may call over HTTP"),
  timeoutMs: z
    .int()
    .positive()
    .optional()
    .describe("The longest run. By default 60 s on a development chain, and 180 s elsewhere"),
});

const budget = z.strictObject({
  dailyValueWei: cap.prefault("0.002 ETH").describe("Ether that may leave in 24 hours"),
  perOperationValueWei: amount.prefault("0.001 ETH").describe("Ether that may leave in one act"),
  dailyGasWei: cap.prefault("0.005 ETH").describe("The operator's fees in 24 hours"),
  maxConcurrentCommitments: count.default(2).describe("Tenders taken and not yet settled"),
});

const tenders = z.strictObject({
  minRewardWei: amount.prefault("0.0001 ETH").describe("The smallest reward in ether that it works for"),
  minSubmitWindowSeconds: count.default(600).describe("Time that must be left to submit"),
  minSettleWindowSeconds: count.default(600).describe("Time that must be left to settle"),
  acceptance: z
    .array(z.union([keyword("hashlock", "anyone"), address], 'must be "hashlock", "anyone" or an address'))
    .default(["hashlock"])
    .describe("Whose tenders it takes: `hashlock`, the addresses of judges that it trusts, or `anyone`"),
  maxRiskWei: amount
    .optional()
    .describe("The most that it leaves unpaid with one judge. By default, 100 times `minRewardWei`"),
  maxJudgmentWindowSeconds: seconds.default(1_209_600).describe("The longest that it will wait for a silent judge"),
  revealAtOnce: z
    .boolean()
    .optional()
    .describe("Show an answer in the transaction that submits it. By default, only on a development chain"),
  counterpartyMinLevel: count.default(0).describe("The standing that a tender's holder needs"),
  lookbackBlocks: count.default(9000).describe("How far back a starting node looks for tenders to journal"),
});

/** Whole tokens. How many decimals they may have is known only once the token is asked. */
const tokenAmount = z
  .string('must be text, such as "2.5"')
  .trim()
  .regex(/^\d{1,30}(\.\d{1,36})?$/, 'must be a number of whole tokens, such as "2.5"');

const token = z.strictObject({
  address: address
    .refine((at) => BigInt(at) > 1n, "is not a token's address")
    .describe("The token's contract on this chain"),
  minReward: tokenAmount
    .optional()
    .describe("The least that the cell works for, in whole tokens. Without it, the token is not taken as pay"),
  maxRisk: tokenAmount
    .optional()
    .describe("The most that it leaves unpaid with one judge. By default, 100 times `minReward`"),
  perOperationValue: tokenAmount.optional().describe("What it may pay in one act. By default, `dailyValue`"),
  dailyValue: tokenAmount.default("0").describe("What it may pay in 24 hours"),
});

const tokens = z
  .record(z.string(), token)
  .refine(
    (named) => Object.keys(named).every((name) => /^(?!(g?wei|eth(er)?)$)[a-z][\w.-]{0,15}$/i.test(name)),
    "must name each token by a letter and up to 15 more letters, digits and ._-, and none like a unit of ether",
  )
  .refine((named) => {
    const marks = Object.entries(named).flatMap(([name, { address }]) => [name.toUpperCase(), address]);
    return new Set(marks).size === marks.length;
  }, "must not have one name or one address twice");

const price = z
  .string('must be text, such as "0.05 USDC"')
  .trim()
  .regex(
    /^(?=[0.]*[1-9])\d{1,30}(\.\d{1,36})?\s*[a-z][\w.-]{0,15}$/i,
    'must be more than zero of a token, such as "0.05 USDC"',
  );

const x402 = z.strictObject({
  prices: z.record(z.string(), price).default({}).describe("The price of one run, by skill, such as `0.05 USDC`"),
  facilitator: url
    .optional()
    .describe("A service that sends the transfers. Without one, the operator does, with its own gas"),
});

const reachable = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\w.:-]+(\/\d{1,3})?$/, 'must be "loopback", a host name, an address or a range such as 10.0.0.0/8');

const hiring = z.strictObject({
  judgesFor: z.array(address).default([]).describe("The buyers whose tenders it judges"),
  maxRejections: z.int().positive().default(10).describe("The rejections after which it cancels a tender"),
  paysPatchesUnread: z
    .boolean()
    .default(false)
    .describe("Accept a patch as soon as it passes its checks, although it can be written to fool them"),
});

const peers = z.strictObject({
  minRaters: count.default(0).describe("The raters that an agent needs before the cell calls it"),
  minScore: count.max(100).default(0).describe("The score, out of 100, that an agent needs"),
  autoRate: z.boolean().default(true).describe("Rate each agent that the cell has paid"),
});

export const DEFAULT_LISTEN = "127.0.0.1:8787";

const addressOrRange = z
  .string()
  .trim()
  .pipe(z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], "must be an address, or a range such as 10.0.0.0/8"));

const http = z.strictObject({
  listen: text.default(DEFAULT_LISTEN).describe("The `host:port` that the node listens on"),
  allowedHosts: z.array(text).default([]).describe("More names that it answers to"),
  allowedOrigins: z.array(url).default([]).describe("Pages that may call it"),
  publicUrl: url.optional().describe("Where others reach the node"),
  trustedProxies: z
    .array(addressOrRange)
    .default([])
    .describe("Addresses or ranges of proxies whose `X-Forwarded-For` is believed"),
  documentsDir: text.default("documents").describe("The folder in which its documents are built"),
  rateLimitPerMinute: z.int().positive().default(60).describe("Requests from one IPv4 address or IPv6 /64"),
  maxBodyBytes: z.int().positive().default(262_144).describe("The largest body of a request"),
  maxContentBytes: count.default(2 ** 30).describe("All the content that it keeps"),
});

const model = z.strictObject({
  provider: keyword(...PROVIDERS)
    .default("stub")
    .describe("`stub`, `anthropic` or `openai-compatible`"),
  model: text.optional().describe("The provider's name for the model"),
  baseUrl: url.optional().describe("The server, for `openai-compatible` alone"),
  dailyCalls: count.default(20).describe("Calls in a UTC day"),
  dailyTokens: count.default(1_000_000).describe("Tokens in a UTC day. The call that crosses the limit is the last"),
  maxToolCallsPerTick: z.int().positive().default(12).describe("A tender takes about four"),
  maxActsPerTick: z
    .int()
    .min(2, "must be 2 or more, since a tender takes a run and a submission")
    .default(2)
    .describe("A tender takes two. Pre-checks and refused acts do not count"),
  timeoutSeconds: z
    .number()
    .positive()
    .max(3600)
    .default(120)
    .describe("For one call, with its two retries of a 429 or a 5xx"),
  maySpend: z.boolean().default(false).describe("Let the model spend, although a stranger's text may be what moves it"),
});

const patience = { timeoutSeconds: z.number().positive().max(120).default(10) };

/** It is apart from `policy`, which callers are shown, since its URLs may hold a key. */
const governance = z.strictObject({
  largePercent: z
    .int()
    .min(0)
    .max(100)
    .default(25)
    .describe("The part of its balance that the cell pays in 24 hours unapproved. 0 holds every payment, and 100 none"),
  holdSeconds: seconds.max(2_592_000).default(86_400).describe("How long a hold waits"),
  dailyOutsideRuns: count
    .default(100)
    .describe("Runs in 24 hours of skills that use an MCP server or a model, under all leases together"),
  webhook: url.optional().describe("Gets a POST for each hold"),
  judge: z
    .union(
      [z.strictObject({ url, ...patience }), z.strictObject({ server: text, tool: text, ...patience })],
      "must have either a url, or a server and a tool",
    )
    .optional()
    .describe("An outside judge: `{url}`, or `{server, tool}` of an MCP server; with `timeoutSeconds` (10)"),
});

const signers = z.strictObject({
  allow: z
    .array(
      z
        .strictObject({ address: address.optional(), agentId: integer.optional(), ...grant, note: text.optional() })
        .refine(
          (entry) => (entry.address === undefined) !== (entry.agentId === undefined),
          "must have either an address or an agentId",
        ),
    )
    .default([])
    .describe(
      "Grants, each `{address}` or `{agentId}`, with a `level` (`act`), a `visibility` (`caller`) and a `note`",
    ),
  standing: z
    .strictObject({ minLevel: z.int().min(1).max(255), ...grant })
    .optional()
    .describe("`{minLevel, level, visibility}`: the grant of a signer with that standing"),
  default: keyword("build", "read", "none")
    .default("build")
    .describe("The level of any other signer: `build`, `read` or `none`"),
  actsNeedRequestBinding: z
    .boolean()
    .default(true)
    .describe("An act needs a signature of that very request, and not of a session"),
});

export const topic = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\w.-]{1,64}$/, "must be 1 to 64 letters, digits and ._-");

const domain = z
  .strictObject({
    topics: z.array(topic).default([]).describe("What the cell handles itself"),
    routes: z
      .array(z.strictObject({ topic, agentId: integer }))
      .default([])
      .describe("What it passes on, each `{topic, agentId}`"),
  })
  .refine(({ topics, routes }) => {
    const all = [...topics, ...routes.map((route) => route.topic)];
    return new Set(all).size === all.length;
  }, "must not name one topic twice");

/** `cell.config.json`: what a person writes. What the node learns is in the store. Paths are relative to the file. */
export const cellConfigSchema = z.strictObject({
  schema: z.literal("foga.cell-config/1").describe("`foga.cell-config/1`"),
  name: plainName.describe("Letters, digits and `._-`"),
  world: text.describe("The world's address book"),
  worldSource: url.optional().describe("The URL that the book came from, which the card passes on"),
  store: text.default("cell.sqlite").describe("A file or a PostgreSQL URL. It belongs to one chain and world for good"),
  sharesStore: z
    .boolean()
    .optional()
    .describe(
      "Other cells keep their records in that file too. Otherwise it refuses them. A database is always shared",
    ),
  rpc: z
    .union([url, z.array(url).min(1).max(8)], "must be a URL that begins with http:// or https://, or a list of them")
    .optional()
    .describe("A URL, or a list of up to eight to fail over between. `--rpc` or `--network` overrides it"),
  mcpServers: text.default("mcp-servers.json").describe("The list of MCP servers that the cell may call"),
  identity,
  presence,
  groups: z
    .array(keyword(...GROUP_NAMES))
    .default([])
    .describe("The open tool groups. `group_open` and `group_close` write it"),
  witnesses: z.array(address).default([]).describe("Who may seal the record, beside the guardian"),
  domain: domain.prefault({}),
  skills: skills.prefault({}),
  policy: z
    .strictObject({
      budget: budget.prefault({}),
      tenders: tenders.prefault({}),
      hiring: hiring.prefault({}),
      peers: peers.prefault({}),
      tokens: tokens.default({}),
      x402: x402.prefault({}),
    })
    .refine(
      ({ tokens, x402 }) =>
        Object.values(x402.prices).every((price) =>
          Object.keys(tokens).some((name) => name.toUpperCase() === price.replace(/^[\d.\s]+/, "").toUpperCase()),
        ),
      {
        path: ["x402", "prices"],
        error: "must be in tokens that policy.tokens names",
        when: ({ issues }) => issues.length === 0,
      },
    )
    .prefault({}),
  governance: governance.prefault({}),
  runtime: z
    .strictObject({
      pollSeconds: z
        .number()
        .positive()
        .max(86_400)
        .optional()
        .describe("Between looks at the chain. By default 4, or 0.1 on a development chain"),
      heartbeatEverySeconds: seconds.default(3600).describe("Between looks at its own liveness and gas"),
      http: http.prefault({}),
      model: model.prefault({}),
      fetch: z
        .strictObject({
          allow: z
            .array(reachable)
            .optional()
            .describe(
              "Private places that it may fetch from. By default `loopback` on a development chain, and none elsewhere",
            ),
          ipfsGateway: url.optional().describe("Where it fetches agents' files that are on IPFS"),
        })
        .prefault({}),
    })
    .prefault({}),
  access: z.strictObject({ signers: signers.prefault({}) }).prefault({}),
});

export type CellConfig = z.output<typeof cellConfigSchema>;
