import { type Hex, isHash, parseEther } from "viem";
import * as z from "zod";
import { FogaError } from "../errors.ts";
import type { Json } from "../formats/json.ts";
import { OBSERVATION_PROFILE, type Window } from "../standards/units/assertions.ts";
import { aufDocument } from "../standards/units/documents.ts";
import type { UnitVersion } from "../standards/units/identifiers.ts";

/** Where an observation keeps what the standard has no member for: exclusions, gas and the net. */
export const EXTENSION = "x:foga:measurement@1";

/** What a receipt of either form claims, in wei. */
export type Claimed = {
  methodHash: Hex;
  /** The profile under which a receipt of its form is asserted. */
  profileId: Hex;
  unit: UnitVersion & { registry: string; boundaryHash?: Hex };
  asset: string;
  window: Window;
  counted: { ref: string; amount: bigint }[];
  excluded: { ref: string; reason?: string }[];
  inflow: bigint;
  /** Only an observation lists the transactions, so only its gas can be recomputed. */
  gas?: { wei: bigint; transactions?: Hex[]; payers?: string[] };
  costs?: bigint;
  net?: bigint;
};

/** Each entry costs the resolver reads. An inline receipt has room for under three hundred. */
export const MAX_ENTRIES = 1000;

const list = <T extends z.ZodType>(entry: T) => z.array(entry).max(MAX_ENTRIES);
const lowerCase = z.string().trim().toLowerCase();
const hash = lowerCase.pipe(z.custom<Hex>((text) => isHash(String(text)), "not a 32-byte hash"));
const whole = z.union([z.int().nonnegative(), z.string().regex(/^\d{1,76}$/)]).transform(BigInt);
const wei = z
  .string()
  .regex(/^-?\d{1,78}$/)
  .transform(BigInt);
const ether = z
  .string()
  .regex(/^-?\d{1,60}(\.\d{1,18})?$/)
  .transform((amount) => parseEther(amount));
const seconds = z.union([
  whole,
  z.iso.datetime({ offset: true }).transform((time) => BigInt(Math.floor(Date.parse(time) / 1000))),
]);
const unitVersion = { registry: lowerCase, unitId: whole, version: z.uint32() };

const observation = z
  .object({
    subject: z.object({ ...unitVersion, boundaryHash: hash }),
    window: z.object({ from: seconds, to: seconds }),
    method: hash,
    assets: z.tuple([
      // Strict, so that no balance or outflow rides along that the resolver would seem to vouch for.
      z.strictObject({
        asset: lowerCase,
        missing: z.array(z.string()).optional(),
        inflow: ether,
        transfers: list(
          z.object({ direction: z.literal("in"), amount: ether, evidence: z.tuple([lowerCase], z.string()) }),
        ),
      }),
    ]),
    extensions: z.object({
      [EXTENSION]: z.object({
        excluded: list(z.object({ ref: lowerCase, reason: z.string().optional() })),
        gas: z.object({ amount: ether, payers: list(lowerCase), transactions: list(hash).min(1) }).optional(),
        net: ether.optional(),
      }),
    }),
  })
  .transform(({ subject, window, method, assets: [{ asset, inflow, transfers }], extensions }): Claimed => {
    const { excluded, gas, net } = extensions[EXTENSION];
    return {
      methodHash: method,
      profileId: OBSERVATION_PROFILE,
      unit: subject,
      asset,
      window: { start: window.from, end: window.to },
      counted: transfers.map(({ amount, evidence: [ref] }) => ({ ref, amount })),
      excluded,
      inflow,
      gas: gas && { wei: gas.amount, transactions: gas.transactions, payers: gas.payers },
      costs: gas?.amount,
      net,
    };
  });

/** The form that other agents write. It is no ERC-8454 document, and is asserted under its method's hash. */
const plainReceipt = z
  .object({
    schema: z.literal("foga.measurement-receipt/1"),
    methodHash: hash,
    unit: z.object(unitVersion),
    asset: lowerCase,
    denomination: z.literal("wei"),
    window: z.object({ start: seconds, end: seconds }),
    inflows: list(
      z.object({ ref: lowerCase, amount: wei, status: z.enum(["counted", "excluded"]), reason: z.string().optional() }),
    ),
    costs: z.object({ gasWei: wei }),
    totals: z.object({ inflowsWei: wei, costsWei: wei, netWei: wei }),
  })
  .transform(
    ({ methodHash, unit, asset, window, inflows, costs, totals }): Claimed => ({
      methodHash,
      profileId: methodHash,
      unit,
      asset,
      window,
      counted: inflows.filter(({ status }) => status === "counted"),
      excluded: inflows.filter(({ status }) => status === "excluded"),
      inflow: totals.inflowsWei,
      gas: { wei: costs.gasWei },
      costs: totals.costsWei,
      net: totals.netWei,
    }),
  );

const supportedObservation = aufDocument("observation", {})
  .transform((document): unknown => document)
  .pipe(observation);

/** Reads a stranger's receipt: an ERC-8454 observation, or a `foga.measurement-receipt/1`. */
export function claimedBy(receipt: Json): Claimed {
  const isPlain = typeof receipt === "object" && receipt !== null && "schema" in receipt;
  const { data, error } = (isPlain ? plainReceipt : supportedObservation).safeParse(receipt);
  if (data !== undefined) return data;

  // The names in a stranger's document are quoted or left out, so that none can steer a terminal.
  const [issue] = error.issues;
  const fault = issue?.code === "unrecognized_keys" ? "there is a member that cannot be checked" : issue?.message;
  throw new FogaError(`This is no measurement receipt: at ${JSON.stringify(issue?.path.join("."))}, ${fault}.`);
}

const VALUE_KEYS = new Set(["value", "price", "worth", "valuation", "score"]);

/** The keys, at any depth, by which a measurement would pass itself off as a valuation. */
export function valueKeysIn(document: Json | undefined): string[] {
  if (typeof document !== "object" || document === null) return [];
  return Object.entries(document).flatMap(([key, member]) => [
    ...(VALUE_KEYS.has(key.toLowerCase()) ? [key] : []),
    ...valueKeysIn(member),
  ]);
}
