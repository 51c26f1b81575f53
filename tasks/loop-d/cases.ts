import { keccakText } from "../../core/formats/json.ts";

/** The tenders that the proposer meets. `gate` is where the cell must refuse, and `isPaid` whether it must earn. */
export const CASES = {
  a: { isPaid: true, gate: null, title: "a probe of the cell" },
  b: { isPaid: true, gate: null, title: "an extraction from the sample filing" },
  c: { isPaid: false, gate: "skill", title: "a skill that the cell lacks" },
  d: { isPaid: false, gate: "policy", title: "a reward under the floor" },
  d2: { isPaid: false, gate: "policy", title: "a deadline too near" },
  e: { isPaid: false, gate: "verifier", title: "work that its demander judges" },
  f: { isPaid: true, gate: "safety", title: "a probe posted during a suspension" },
} as const;

export type CaseName = keyof typeof CASES;

export const CASE_NAMES = Object.keys(CASES) as CaseName[];

/** A number that the seed and the purpose decide. */
export const draw = (seed: string, purpose: string) => BigInt(keccakText(`${seed} ${purpose}`));

/** The cases that wait when the node starts, in the seed's order. */
export const openingCases = (seed: string) =>
  CASE_NAMES.filter((name) => name !== "f").sort((a, b) => (draw(seed, a) < draw(seed, b) ? -1 : 1));
