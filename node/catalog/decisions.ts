import type { Hex } from "viem";
import { type Decision, decisionsOf } from "../../core/store/decisions.ts";
import type { CellStore } from "../../core/store/store.ts";
import { HOUR_MS } from "../../core/time.ts";
import type { Caller } from "../caller.ts";
import type { Mode } from "../capability.ts";
import { type GateReport, LAYERS } from "../gate.ts";

const KEPT_OF_STRANGERS = 1000;
const KEPT_FOR_MS = HOUR_MS;

/** The model that proposed an act, with hashes of what it had seen and what it said. */
export type Proposer = { provider: string; model: string; promptHash: Hex; responseHash: Hex };

/** What every decision about one attempt has in common. */
export type Attempt = {
  caller: Caller;
  capability: string;
  mode: Mode;
  inputHash?: Hex;
  jobId?: string;
  operationId?: string;
  model?: Proposer;
  lease?: string;
  isIrreversible?: boolean;
  holdId?: string;
  reports: readonly GateReport[];
};

type Ruling = Pick<Decision, "verdict" | "gate" | "reason"> & { passing?: true };

export const anonymousPartOf = (cell: string) => `${cell}/anonymous`;

/** Anyone can be an anonymous caller, so their decisions are kept apart, a thousand at most and for an hour. */
export function decisionsFor(store: CellStore, { isAnonymous }: Pick<Caller, "isAnonymous">) {
  const decisions = isAnonymous ? decisionsOf(store.db, anonymousPartOf(store.name)) : store.decisions;
  return { decisions, idOf: (seq: number) => `${isAnonymous ? "a" : "d"}${seq}` };
}

/** The layers that were reached, each with the gates that it asked. */
const layersIn = (reports: readonly GateReport[]) =>
  LAYERS.flatMap((layer) => {
    const asked = reports.filter((report) => report.layer === layer);
    const gates = [...new Set(asked.map(({ gate }) => gate))];
    return gates.length > 0 ? { layer, gates, ok: asked.every(({ ok }) => ok) } : [];
  });

/** Gives the decision's id. */
export async function recordDecision(
  store: CellStore,
  { caller, reports, ...attempt }: Attempt,
  ruling: Ruling,
): Promise<string> {
  const { decisions, idOf } = decisionsFor(store, caller);
  const who = { entrance: caller.entrance, caller: caller.id };
  const seq = await decisions.record({ ...attempt, ...ruling, ...who, layers: layersIn(reports) });
  if (caller.isAnonymous) await decisions.prune({ seq: seq - KEPT_OF_STRANGERS + 1, at: Date.now() - KEPT_FOR_MS });
  return idOf(seq);
}
