import type * as Snarkjs from "snarkjs";

/** A point or a field element, in the curve's own byte form. */
type Element = Uint8Array;

export type Group = {
  F: { n8: number };
  g: Element;
  zero: Element;
  add(a: Element, b: Element): Element;
  timesScalar(point: Element, scalar: bigint): Element;
  batchToAffine(points: Uint8Array): Promise<Uint8Array>;
};

/** What we use of snarkjs's curve, which its published types leave out. */
export type Curve = {
  q: bigint;
  G1: Group;
  G2: Group;
  Fr: {
    e(value: bigint): Element;
    inv(value: Element): Element;
    toObject(value: Element): bigint;
    ifft(values: Element[]): Promise<Element[]>;
  };
  terminate(): Promise<void>;
};

type Engine = { snarkjs: typeof Snarkjs; curve: Curve };
type WithCurves = typeof Snarkjs & { curves: { getCurveFromName(name: string): Promise<Curve> } };

let running: Promise<Engine> | undefined;

/** Loads snarkjs on first use. The curve is taken here alone: two first calls at once would leak a pool of threads. */
export function engine(): Promise<Engine> {
  running ??= import("snarkjs").then(async (snarkjs) => ({
    snarkjs,
    curve: await (snarkjs as WithCurves).curves.getCurveFromName("bn128"),
  }));
  return running;
}

/** Ends the prover's threads, which otherwise keep the process alive. A later proof starts them again. */
export async function releaseProver(): Promise<void> {
  const stopping = running;
  running = undefined;
  await (await stopping)?.curve.terminate();
}
