import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { saveJson } from "../core/files.ts";
import type { Row } from "./rows.ts";

const M = 1_000_000;
const COMMITTED = fileURLToPath(new URL("committed-gas.json", import.meta.url));
const ALLOWED_RISE = 1.02;

export type Cost = { gas: number; transactions?: number };
type Bounds = { work: string; original: Cost; target: Cost };

const cost = (gas: number, transactions?: number): Cost => ({ gas, transactions });

/** The original FOGA's figures, and the bounds that we set ourselves, on Hardhat's default hardfork. */
export const BOUNDS = {
  G1: { work: "the genesis", original: cost(111_477_924, 193), target: cost(55 * M, 100) },
  G2: { work: "one birth", original: cost(10_672_565, 22), target: cost(3.5 * M, 3) },
  G3: { work: "one tender, both sides", original: cost(5_634_433, 6), target: cost(2.5 * M, 2) },
  G4: { work: "the worker's side", original: cost(600_762, 2), target: cost(300_000, 1) },
  G5: { work: "the account's overhead", original: cost(143_160), target: cost(60_000) },
  G6: { work: "deploying the world", original: cost(66_882_760), target: cost(75 * M) },
  "G6+G1": { work: "world and genesis", original: cost(178_360_684), target: cost(125 * M) },
} satisfies Record<string, Bounds>;

export type GasId = keyof typeof BOUNDS;

const readCommitted = (): Record<string, Cost> => JSON.parse(readFileSync(COMMITTED, "utf8"));

export const committedCost = (id: string): Cost => readCommitted()[id] ?? cost(0);

/** The most that a row may cost before its rise has to be committed. */
export const allowedGas = (id: string) => Math.floor(committedCost(id).gas * ALLOWED_RISE);

/** Rows that were not measured keep their committed figures. */
export function commitGas(rows: readonly Row[]): Promise<void> {
  const measured = rows.map(({ id, figure, transactions }) => [id, cost(figure, transactions?.figure)]);
  return saveJson(COMMITTED, { ...readCommitted(), ...Object.fromEntries(measured) });
}
