import { type Address, getAddress, type Hex, isAddress, parseUnits } from "viem";
import { z } from "zod";

// The fields of inputs, outputs and the cell's file. Each is text on the wire, and its own type in our code.

const MAX_UINT256 = 2n ** 256n - 1n;
const UNITS: Record<string, number> = { wei: 0, gwei: 9, eth: 18, ether: 18 };
const AMOUNT = /^\s*(\d{1,78})(?:\.(\d{1,78}))?(?:\s*([A-Za-z]{3,5}))?\s*$/;

/** An id, a count or a time that may not fit a JSON number. */
export const integer = z.codec(
  z.string().regex(/^\d{1,78}$/, "must be a whole number, as text"),
  z.bigint().max(MAX_UINT256),
  {
    decode: (text) => BigInt(text),
    encode: String,
  },
);

/** An amount in an output: always wei. */
export const wei = integer;

/** An amount that someone types: wei, or with a unit, as in `0.01 ETH`. It is never rounded. */
export const amount = z.codec(
  z.string().regex(AMOUNT, 'must be wei as text, such as "1000", or have a unit, such as "0.01 ETH"'),
  z.bigint().max(MAX_UINT256),
  {
    encode: String,
    decode(text, { issues }) {
      const [, whole, fraction = "", unit = "wei"] = AMOUNT.exec(text) ?? [];
      const decimals = UNITS[unit.toLowerCase()];
      if (decimals !== undefined && fraction.replace(/0+$/, "").length <= decimals) {
        return parseUnits(`${whole}.${fraction}`, decimals);
      }
      const message =
        decimals === undefined
          ? `has the unit ${unit}, which is not wei, gwei or ETH`
          : `is finer than one wei; give a unit, or fewer decimals`;
      issues.push({ code: "custom", input: text, message });
      return z.NEVER;
    },
  },
);

/** Mixed case must be the right checksum, since that is what catches a mistyped digit. */
export const address = z.codec(
  z
    .string()
    .trim()
    .regex(/^0[xX][0-9a-fA-F]{40}$/, { error: "must be 0x and 40 hexadecimal digits", abort: true })
    .refine((text) => isAddress(text) || !/[a-f]/.test(text), "has a wrong checksum, so a digit may be mistyped"),
  z.custom<Address>(),
  { decode: (text) => getAddress(text.toLowerCase()), encode: (value) => value },
);

export const hash = z.codec(
  z
    .string()
    .trim()
    .regex(/^0[xX][0-9a-fA-F]{64}$/, "must be 0x and 64 hexadecimal digits"),
  z.custom<Hex>(),
  {
    decode: (text) => text.toLowerCase() as Hex,
    encode: (value) => value,
  },
);

export { jsonObject } from "../core/formats/json-object.ts";

export const as = address.optional().describe("In build mode, the account that will sign and pay in the cell's place.");

export const jobId = z
  .string()
  .regex(/^[\w:.-]{1,128}$/, "must be 1 to 128 letters, digits and :_.-")
  .describe("Names this work. The same id and input always get the same answer, and never act twice.");

/** What a schema found wrong, in a line. */
export function describeIssues({ issues }: z.ZodError): string {
  return issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message))
    .join("; ");
}
