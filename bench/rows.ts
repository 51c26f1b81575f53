/**
 * One measured figure. `ratio` is figure over baseline. `target` is the most gas, the highest ratio of a cost, or the
 * lowest ratio of a rate.
 */
export type Row = {
  id: string;
  work: string;
  unit: "gas" | "s" | "ms" | "/s" | "/block" | "/tender" | "blocks" | "MB" | "cells";
  figure: number;
  baseline: number;
  ratio: number;
  target: number;
  met: boolean;
  transactions?: { figure: number; baseline?: number; target?: number };
  /** Bytes of `data:` URIs that the measured transactions carried. */
  documentBytes?: number;
};

export const ratioOf = (figure: number, baseline: number) => Number((figure / baseline).toFixed(3));

export const median = (samples: number[]) =>
  Number((samples.toSorted((a, b) => a - b)[samples.length >> 1] ?? 0).toFixed(2));

export const percentile95 = (samples: number[]) =>
  Number((samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * 0.95) - 1] ?? 0).toFixed(2));

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
