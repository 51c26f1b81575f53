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
    owner: address,
    operator: address,
    guardian: address,
    recovery: address.optional(),
    /** Written by the birth. */
    account: address.optional(),
    /** Written by the birth, in a world whose book has no cell factory. */
    factory: address.optional(),
    livenessWindow: seconds.optional(),
    standing: z.strictObject({ schemeId: hash, issuers: z.array(address).min(1) }).optional(),
    safety: z.strictObject({ specId: hash, version: z.int().positive(), contentHash: hash }).optional(),
  })
  .refine(({ owner, operator, guardian }) => new Set([owner, operator, guardian]).size === 3, {
    error: "must have three different addresses as owner, operator and guardian",
    when: ({ issues }) => issues.length === 0,
  });

const presence = z.strictObject({
  name: text,
  description: text,
  image: url.optional(),
  homepage: url.optional(),
  provider: z.strictObject({ organization: text, url }).optional(),
});

const skills = z.strictObject({
  dir: text.default("skills"),
  inputDir: text.default("inputs"),
  hosts: z.array(origin).default([]),
  timeoutMs: z.int().positive().optional(),
});

const budget = z.strictObject({
  dailyValueWei: cap.prefault("0.002 ETH"),
  perOperationValueWei: amount.prefault("0.001 ETH"),
  dailyGasWei: cap.prefault("0.005 ETH"),
  maxConcurrentCommitments: count.default(2),
});

const tenders = z.strictObject({
  minRewardWei: amount.prefault("0.0001 ETH"),
  minSubmitWindowSeconds: count.default(600),
  minSettleWindowSeconds: count.default(600),
  acceptance: z
    .array(z.union([keyword("hashlock", "anyone"), address], 'must be "hashlock", "anyone" or an address'))
    .default(["hashlock"]),
  /** With one judge. Here as for a token, it is a hundred times the least reward unless it is set. */
  maxRiskWei: amount.optional(),
  maxJudgmentWindowSeconds: seconds.default(1_209_600),
  /** Unless it is set, only on a development chain. */
  revealAtOnce: z.boolean().optional(),
  counterpartyMinLevel: count.default(0),
  lookbackBlocks: count.default(9000),
});

/** Whole tokens. How many decimals they may have is known only once the token is asked. */
const tokenAmount = z
  .string('must be text, such as "2.5"')
  .trim()
  .regex(/^\d{1,30}(\.\d{1,36})?$/, 'must be a number of whole tokens, such as "2.5"');

const token = z.strictObject({
  address: address.refine((at) => BigInt(at) > 1n, "is not a token's address"),
  minReward: tokenAmount.optional(),
  maxRisk: tokenAmount.optional(),
  perOperationValue: tokenAmount.optional(),
  dailyValue: tokenAmount.default("0"),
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
  /** For one run, by skill. */
  prices: z.record(z.string(), price).default({}),
  /** Without one, the operator settles each sale with its own gas. */
  facilitator: url.optional(),
});

const reachable = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\w.:-]+(\/\d{1,3})?$/, 'must be "loopback", a host name, an address or a range such as 10.0.0.0/8');

const hiring = z.strictObject({
  judgesFor: z.array(address).default([]),
  maxRejections: z.int().positive().default(10),
});

const peers = z.strictObject({
  minRaters: count.default(0),
  minScore: count.max(100).default(0),
  autoRate: z.boolean().default(true),
});

export const DEFAULT_LISTEN = "127.0.0.1:8787";

const addressOrRange = z
  .string()
  .trim()
  .pipe(z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], "must be an address, or a range such as 10.0.0.0/8"));

const http = z.strictObject({
  listen: text.default(DEFAULT_LISTEN),
  allowedHosts: z.array(text).default([]),
  allowedOrigins: z.array(url).default([]),
  publicUrl: url.optional(),
  trustedProxies: z.array(addressOrRange).default([]),
  documentsDir: text.default("documents"),
  rateLimitPerMinute: z.int().positive().default(60),
  maxBodyBytes: z.int().positive().default(262_144),
  maxContentBytes: count.default(2 ** 30),
});

const model = z.strictObject({
  provider: keyword(...PROVIDERS).default("stub"),
  model: text.optional(),
  baseUrl: url.optional(),
  dailyCalls: count.default(20),
  dailyTokens: count.default(1_000_000),
  maxToolCallsPerTick: z.int().positive().default(12),
  maxActsPerTick: z.int().min(2, "must be 2 or more, since a tender takes a run and a submission").default(2),
  timeoutSeconds: z.number().positive().max(3600).default(120),
  maySpend: z.boolean().default(false),
});

const patience = { timeoutSeconds: z.number().positive().max(120).default(10) };

/** It is apart from `policy`, which callers are shown, since its URLs may hold a key. */
const governance = z.strictObject({
  largePercent: z.int().min(0).max(100).default(25),
  holdSeconds: seconds.max(2_592_000).default(86_400),
  dailyOutsideRuns: count.default(100),
  webhook: url.optional(),
  judge: z
    .union(
      [z.strictObject({ url, ...patience }), z.strictObject({ server: text, tool: text, ...patience })],
      "must have either a url, or a server and a tool",
    )
    .optional(),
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
    .default([]),
  standing: z.strictObject({ minLevel: z.int().min(1).max(255), ...grant }).optional(),
  default: keyword("build", "read", "none").default("build"),
  actsNeedRequestBinding: z.boolean().default(true),
});

export const topic = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\w.-]{1,64}$/, "must be 1 to 64 letters, digits and ._-");

const domain = z
  .strictObject({
    topics: z.array(topic).default([]),
    routes: z.array(z.strictObject({ topic, agentId: integer })).default([]),
  })
  .refine(({ topics, routes }) => {
    const all = [...topics, ...routes.map((route) => route.topic)];
    return new Set(all).size === all.length;
  }, "must not name one topic twice");

/** `cell.config.json`: what a person writes. What the node learns is in the store. Paths are relative to the file. */
export const cellConfigSchema = z.strictObject({
  schema: z.literal("foga.cell-config/1"),
  name: plainName,
  world: text,
  /** Where the world's address book was fetched from. */
  worldSource: url.optional(),
  store: text.default("cell.sqlite"),
  /** Other cells keep their records there too. Without it, a store is one cell's and refuses every other. */
  sharesStore: z.boolean().optional(),
  rpc: z
    .union([url, z.array(url).min(1).max(8)], "must be a URL that begins with http:// or https://, or a list of them")
    .optional(),
  mcpServers: text.default("mcp-servers.json"),
  identity,
  presence,
  groups: z.array(keyword(...GROUP_NAMES)).default([]),
  /** Who may seal the record, beside the guardian. */
  witnesses: z.array(address).default([]),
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
      pollSeconds: z.number().positive().max(86_400).optional(),
      heartbeatEverySeconds: seconds.default(3600),
      http: http.prefault({}),
      model: model.prefault({}),
      fetch: z.strictObject({ allow: z.array(reachable).optional(), ipfsGateway: url.optional() }).prefault({}),
    })
    .prefault({}),
  access: z.strictObject({ signers: signers.prefault({}) }).prefault({}),
});

export type CellConfig = z.output<typeof cellConfigSchema>;
