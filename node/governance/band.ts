import type { Context } from "../capability.ts";
import type { Proposer } from "../catalog/decisions.ts";
import { forNow, type Gate, isSpending, type Objection } from "../gate.ts";

/** A model is judged by this many of its latest decisions, of those within this time. */
const RECENT = { limit: 10, ms: 3_600_000 };
const MAX_MALFORMED = 4;

const NARROWEST = "so it may earn, but not spend or act outside the node.";

/** A caller's level is its band, which `permission` has asked about. This gives a doubtful model the narrowest. */
export const bandGate: Gate = {
  name: "band",
  async check(proposal, context) {
    const { model, effects } = proposal;
    const { hosts = [], folders = [], commands = [], tools = [] } = effects;
    const isWide = isSpending(proposal) || [hosts, folders, commands, tools].some(({ length }) => length > 0);
    return model && isWide ? doubtOf(model, context) : undefined;
  },
};

async function doubtOf({ provider, model }: Proposer, { cell, caller }: Context): Promise<Objection | undefined> {
  const named = cell.config.runtime.model;
  if (provider !== named.provider || (provider !== "stub" && model !== named.model)) {
    return `The model ${model} is not the one that runtime.model names, ${NARROWEST}`;
  }

  const latest = await cell.store.decisions.list({ caller: caller.id, limit: RECENT.limit });
  const gates = latest.filter(({ at }) => at > Date.now() - RECENT.ms).map(({ gate }) => gate);
  if (gates.includes("scan"))
    return forNow(`The model ${model} has lately proposed something catastrophic, ${NARROWEST}`);

  const malformed = gates.filter((gate) => gate === "input" || gate === "permission").length;
  if (malformed <= MAX_MALFORMED) return undefined;
  return forNow(`${malformed} of the latest requests of the model ${model} were malformed, ${NARROWEST}`);
}
