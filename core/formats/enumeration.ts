import { FogaError } from "../errors.ts";

type Enumeration<Name extends string> = Readonly<Record<Name, number>> & { nameOf(value: number): Name };

export type NameIn<E extends { nameOf(value: number): string }> = ReturnType<E["nameOf"]>;

/**
 * A Solidity enum, from its members in order.
 *
 * @example
 * const Verdict = enumeration("Unknown", "Satisfied", "NotSatisfied");
 * Verdict.Satisfied; // 1
 * Verdict.nameOf(2); // "NotSatisfied"
 */
export function enumeration<const Name extends string>(...names: Name[]): Enumeration<Name> {
  const values = Object.fromEntries(names.map((name, value) => [name, value])) as Record<Name, number>;
  return {
    ...values,
    nameOf(value) {
      const name = names[value];
      if (name === undefined) throw new FogaError(`The chain answered ${value}, which is none of ${names.join(", ")}.`);
      return name;
    },
  };
}
