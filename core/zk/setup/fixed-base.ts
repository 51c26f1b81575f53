import type { Group } from "../engine.ts";

const SCALAR_BITS = 254;

/**
 * Multiplies a group's generator by many scalars, with about twenty additions each instead of a double-and-add.
 * It gives affine points, one after another, as a proving key holds them.
 */
export async function generatorTimes(group: Group, windowBits: number) {
  const pointBytes = group.F.n8 * 2;
  const window = BigInt(windowBits);
  const digits = 1n << window;

  // rows[place] holds digit * 2^(place * windowBits) * G for each digit.
  const rows: Uint8Array[] = [];
  for (let unit = group.g; rows.length * windowBits < SCALAR_BITS; unit = group.timesScalar(unit, digits)) {
    const multiples = [];
    for (let multiple = group.zero; multiples.length < 2 ** windowBits; multiple = group.add(multiple, unit)) {
      multiples.push(multiple);
    }
    rows.push(await group.batchToAffine(Buffer.concat(multiples)));
  }

  function times(scalar: bigint) {
    let sum = group.zero;
    for (const row of rows) {
      const start = Number(scalar & (digits - 1n)) * pointBytes;
      if (start > 0) sum = group.add(sum, row.subarray(start, start + pointBytes));
      scalar >>= window;
    }
    return sum;
  }
  return (scalars: readonly bigint[]) => group.batchToAffine(Buffer.concat(scalars.map(times)));
}
