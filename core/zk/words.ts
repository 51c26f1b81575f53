import { type Hex, numberToHex } from "viem";
import { FogaError } from "../errors.ts";

/** A 256-bit word as the two signals that carry it. */
export const halvesOf = (word: Hex): [bigint, bigint] => [BigInt(word) >> 128n, BigInt.asUintN(128, BigInt(word))];

export const wordOf = (value: bigint): Hex => numberToHex(value, { size: 32 });

/** Refuses a number that a circuit would refuse, before it is signed or proved. */
export function fitting(bits: number, name: string, value: bigint | number): bigint {
  const whole = BigInt(value);
  if (BigInt.asUintN(bits, whole) === whole) return whole;
  throw new FogaError(`${name} must be from 0 to 2^${bits} - 1, but it is ${value}.`);
}
