import { hash } from "node:crypto";
import { FIELD } from "../circuits.ts";
import { type Curve, engine } from "../engine.ts";
import { generatorTimes } from "./fixed-base.ts";

/** A wire's number, with its coefficient in decimal. */
type Combination = Record<string, string>;
type Constraint = [a: Combination, b: Combination, c: Combination];
type System = { nVars: number; nOutputs: number; nPubInputs: number; constraints: Constraint[] };

const GROTH16 = 1;
const MONTGOMERY_SQUARED = 2n ** 512n % FIELD;

/**
 * A Groth16 proving key in snarkjs's format, made by one party that knows the setup's secrets.
 *
 * A ceremony must work on curve points throughout, because nobody may learn those secrets. Whoever does know them can
 * evaluate the circuit's polynomials as plain numbers and go to the curve once at the end, which is far quicker.
 * Anyone who learns `entropy` can forge proofs.
 */
export async function provingKeyFrom(constraintsFile: string, entropy: string): Promise<Uint8Array> {
  const { snarkjs, curve } = await engine();
  const system = (await snarkjs.r1cs.exportJson(constraintsFile)) as unknown as System;
  const secret = (name: string) => BigInt(`0x${hash("sha512", `${name}:${entropy}`)}`) % FIELD;
  const [tau, alpha, beta, delta] = [secret("tau"), secret("alpha"), secret("beta"), secret("delta")];

  // Wire 0 is the constant 1. Each public wire gets a row of its own, which binds the proof to it.
  const publicWires = 1 + system.nOutputs + system.nPubInputs;
  const ownRows = Array.from({ length: publicWires }, (_, wire): Constraint => [{ [wire]: "1" }, {}, {}]);
  const rows = [...system.constraints, ...ownRows];
  const domain = 2 ** Math.ceil(Math.log2(rows.length));

  const wires = evaluateWires(rows, system.nVars, await lagrangeBasis(curve, tau, domain));
  const combined = wires.map(([a, b, c]) => (beta * a + alpha * b + c) % FIELD);
  // The prover evaluates the quotient at the odd points of a domain of twice the size.
  const quotient = (await lagrangeBasis(curve, tau, 2 * domain)).filter((_, point) => point % 2 === 1);
  const deltaInverse = curve.Fr.toObject(curve.Fr.inv(curve.Fr.e(delta)));
  const overDelta = (value: bigint) => (value * deltaInverse) % FIELD;

  const g1 = await generatorTimes(curve.G1, 11);
  const g2 = await generatorTimes(curve.G2, 9);
  const gamma = 1n;
  return zkeyFile([
    [uint32(GROTH16)],
    [
      ...[curve.q, FIELD].flatMap((prime) => [uint32(32), uint256(prime)]),
      ...[system.nVars, publicWires - 1, domain].map(uint32),
      await g1([alpha, beta]),
      await g2([beta, gamma]),
      await g1([delta]),
      await g2([delta]),
    ],
    [await g1(combined.slice(0, publicWires))],
    coefficientsOf(rows),
    [await g1(wires.map(([a]) => a))],
    [await g1(wires.map(([, b]) => b))],
    [await g2(wires.map(([, b]) => b))],
    [await g1(combined.slice(publicWires).map(overDelta))],
    [await g1(quotient.map(overDelta))],
  ]);
}

/** The value at `tau` of each Lagrange polynomial of a domain, which is the inverse transform of tau's powers. */
async function lagrangeBasis({ Fr }: Curve, tau: bigint, size: number): Promise<bigint[]> {
  const powers = [];
  for (let power = 1n; powers.length < size; power = (power * tau) % FIELD) powers.push(Fr.e(power));
  return (await Fr.ifft(powers)).map((value) => Fr.toObject(value));
}

/** Each wire's three polynomials, at the point where `basis` was evaluated. */
function evaluateWires(rows: Constraint[], count: number, basis: bigint[]) {
  const evaluate = (side: 0 | 1 | 2) => {
    const sums = new Map<string, bigint>();
    for (const [row, weight] of basis.entries()) {
      for (const [wire, coefficient] of Object.entries(rows[row]?.[side] ?? {})) {
        sums.set(wire, (sums.get(wire) ?? 0n) + BigInt(coefficient) * weight);
      }
    }
    return (wire: number) => (sums.get(String(wire)) ?? 0n) % FIELD;
  };
  const [a, b, c] = [evaluate(0), evaluate(1), evaluate(2)];
  return Array.from({ length: count }, (_, wire) => [a(wire), b(wire), c(wire)] as const);
}

/** The entries of the matrices A and B. The prover works C out from them. */
function coefficientsOf(rows: Constraint[]): Uint8Array[] {
  const entries = rows.flatMap(([a, b], row) =>
    [a, b].flatMap((combination, matrix) =>
      Object.entries(combination).map(([wire, coefficient]) =>
        Buffer.concat([
          ...[matrix, row, Number(wire)].map(uint32),
          uint256((BigInt(coefficient) * MONTGOMERY_SQUARED) % FIELD),
        ]),
      ),
    ),
  );
  return [uint32(entries.length), Buffer.concat(entries)];
}

/** A version, a count, then each section with its number and a 64-bit length. All numbers are little-endian. */
function zkeyFile(sections: Uint8Array[][]): Uint8Array {
  const framed = sections
    .map((parts) => Buffer.concat(parts))
    .flatMap((body, index) => [uint32(index + 1), littleEndian(body.length, 8), body]);
  return Buffer.concat([Buffer.from("zkey"), uint32(1), uint32(sections.length), ...framed]);
}

const littleEndian = (value: number | bigint, bytes: number) =>
  Buffer.from(value.toString(16).padStart(bytes * 2, "0"), "hex").reverse();
const uint32 = (value: number) => littleEndian(value, 4);
const uint256 = (value: bigint) => littleEndian(value, 32);
