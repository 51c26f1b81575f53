import { type Address, type Hex, isAddress, isHash } from "viem";
import { z } from "zod";

/** Compares hashes, addresses or the names made of them, in which letter case means nothing. */
export const isSameHex = (a: string | undefined, b: string | undefined) =>
  a !== undefined && a.toLowerCase() === b?.toLowerCase();

/** A hash in a stranger's document, kept in the case in which it was written. */
export const hash = z.custom<Hex>((text) => typeof text === "string" && isHash(text), "not a 32-byte hash");

/** The same for an address, whose checksum is not checked. */
export const address = z.custom<Address>(
  (text) => typeof text === "string" && isAddress(text, { strict: false }),
  "not an address",
);
