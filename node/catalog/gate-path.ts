import type { Address } from "viem";
import type { Storable } from "../../core/store/encoding.ts";
import type { CellStore } from "../../core/store/store.ts";
import { reaches } from "../caller.ts";
import type { Context, Mode, Write } from "../capability.ts";
import {
  type Concern,
  type Gate,
  type GateReport,
  LAYERS,
  type Layer,
  type Objection,
  type Proposal,
  Refusal,
} from "../gate.ts";
import { bandGate } from "../governance/band.ts";
import { judgeGate } from "../governance/judge.ts";
import { leaseGate } from "../governance/lease-gate.ts";
import { sizeGate, witnessGate } from "../governance/reach.ts";
import { scanGate } from "../governance/scan.ts";
import { type Rehearsal, rehearse } from "./acting.ts";
import type { Proposer } from "./decisions.ts";
import { proposalOf } from "./proposal.ts";
import { refusalOf } from "./refusals.ts";

/** A permitted, well-formed write. */
export type Question = {
  capability: Write;
  input: Record<string, unknown> & { jobId?: string; as?: Address };
  context: Context;
  mode: Mode;
  model?: Proposer;
  earlier?: readonly Proposal[];
  /** Each gate's answer is added as it comes, so that a refusal is recorded with all before it. */
  reports: GateReport[];
};

/** A write that no gate refuses. With any `concerns` it needs a person's approval. */
export type Examined = {
  terms: Storable;
  rehearsal: Rehearsal;
  proposal: Proposal;
  concerns: string[];
  /** The gates' last word, inside the transaction that accepts the job. Gives the concerns as they are then. */
  admit(store: CellStore): Promise<string[]>;
};

/** The whole path. Features add gates to the third layer, and can take none away. */
const layersOf = (policy: readonly Gate[], { stage, failure }: Rehearsal): Record<Layer, Gate[]> => ({
  scan: [scanGate],
  identity: [bandGate, leaseGate],
  judgment: [...policy, ...(stage ? [{ name: "wallet", check: async () => failure?.message }] : []), judgeGate],
  reach: [witnessGate, sizeGate()],
});

/** Asks the gates about a write that only speaks to the hosts of this one's plan, and tells whether it would be held. */
async function clearHosts(policy: readonly Gate[], question: Question): Promise<boolean> {
  const { capability, input, context, reports } = question;
  const hosts = await capability.hostsOf?.(input, context);
  if (hosts === undefined) return false;

  const plan = async () => ({ terms: null, effects: { hosts } });
  const speaking = { ...capability, plan, hostsOf: undefined, flow: undefined };
  const { concerns } = await examine(policy, { ...question, capability: speaking, mode: "simulate" });
  reports.length = 0;
  return concerns.length > 0;
}

/** Plans a write, tries its first stage, and asks every gate of every layer. The first refusal is thrown. */
export async function examine(policy: readonly Gate[], question: Question): Promise<Examined> {
  const { capability, input, context, mode, model, earlier = [], reports } = question;
  const { cell, caller } = context;
  const as = input.as === cell.address ? undefined : input.as;
  if (as && mode === "act") throw new Refusal("input", "`as` is for build mode: only that account can sign.");

  const needsWitness = await clearHosts(policy, question);
  const { terms, effects } = await capability.plan(input, { ...context, needsWitness });
  if (effects.hasSecret && mode === "build" && !reaches(caller, "act")) {
    throw new Refusal("permission", "These calls would show the cell's answer, so building them needs level act.");
  }
  const rehearsal = await rehearse(cell, capability, terms, as);
  const isAct = mode === "act" && capability.conclude !== undefined;
  const proposal = await proposalOf({ capability, input, isAct, model, earlier }, effects, rehearsal, context);

  const layers = layersOf(policy, rehearsal);
  const path = LAYERS.flatMap((layer) => layers[layer].map((gate) => ({ layer, gate })));
  const concerns = new Map<Gate, string>();

  async function hear({ layer, gate }: (typeof path)[number], answering?: Promise<Objection | Concern | undefined>) {
    try {
      const answer = await answering;
      if (typeof answer === "object" && "concern" in answer) concerns.set(gate, answer.concern);
      else if (answer !== undefined) throw new Refusal(gate.name, answer);
    } catch (error) {
      const refusal = refusalOf(error, gate.name);
      reports.push({ layer, gate: refusal.gate, ok: false, reason: refusal.message });
      throw refusal;
    }
  }

  for (const step of path) {
    const { layer, gate } = step;
    await hear(step, gate.check?.(proposal, context));
    await hear(step, gate.admit?.(proposal, cell.store, cell));
    reports.push({ layer, gate: gate.name, ok: true, reason: concerns.get(gate) ?? "passed" });
  }

  async function admit(store: CellStore): Promise<string[]> {
    for (const step of path) await hear(step, step.gate.admit?.(proposal, store, cell));
    return [...concerns.values()];
  }
  return { terms, rehearsal, proposal, concerns: [...concerns.values()], admit };
}
