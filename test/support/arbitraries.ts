import * as fc from "fast-check";
import { getAddress, numberToHex } from "viem";

export const uint = (bits) => fc.bigInt({ min: 0n, max: 2n ** BigInt(bits) - 1n });
export const bytes32 = uint(256).map((word) => numberToHex(word, { size: 32 }));
export const address = uint(160).map((word) => getAddress(numberToHex(word, { size: 20 })));
export const prose = fc.string({ unit: "grapheme", maxLength: 40 });

/** Runs a check on the same drawn arguments every time. */
export function holdsFor(numRuns, args, check) {
  const property = fc.asyncProperty(fc.tuple(...args), (drawn) => check(...drawn));
  return fc.assert(property, { seed: 1, numRuns });
}
