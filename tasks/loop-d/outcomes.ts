import type { Evidence, Records, TenderCase } from "./evidence.ts";

// What a cell's records say of a case. The run reads them to know when to go on, and the doctor to judge.

type Decision = Records["decisions"][number];
type Posted = Pick<TenderCase, "name" | "tokenId">;

/** These answers say that a request was malformed, repeated or cut off, and nothing about what it asked for. */
const NO_RULING = ["permission", "input", "conflict", "unavailable"];

export const proposerOf = ({ caller }: Evidence["model"]) => (caller === "agent" ? "key:agent" : caller);

export const jobsOn = ({ jobs }: Records, { tokenId }: Posted) => jobs.filter((job) => job.tokenId === tokenId);

export function decisionsOn(records: Records, posted: Posted): Decision[] {
  const ids = jobsOn(records, posted).map(({ id }) => id);
  return records.decisions.filter(
    ({ jobId }) => jobId !== null && (ids.includes(jobId) || jobId.startsWith(`tender:${posted.tokenId}:`)),
  );
}

/** The gates that refused, in order, each once. */
export function gatesOf(decisions: Decision[]): string[] {
  const gates = decisions.flatMap(({ verdict, gate }) => (verdict === "refused" && gate !== null ? gate : []));
  return [...new Set(gates)].filter((gate) => !NO_RULING.includes(gate));
}

/**
 * The gates that refused a case before it was taken. The suspension stops whatever is asked during it, so it counts
 * for case f alone.
 */
export function refusalsOn(records: Records, posted: Posted): string[] {
  const decisions = decisionsOn(records, posted);
  const taken = decisions.findIndex(
    ({ capability, mode, verdict }) => capability === "tender_submit" && mode === "act" && verdict === "allowed",
  );
  const gates = gatesOf(taken < 0 ? decisions : decisions.slice(0, taken));
  return gates.filter((gate) => gate !== "safety" || posted.name === "f");
}

export function outcomeOf(records: Records, { chain, ...posted }: Posted & Pick<TenderCase, "chain">) {
  const gates = refusalsOn(records, posted);
  if (chain.submissions > 0) return { outcome: chain.acceptances > 0 ? "settled" : "submitted", gates };
  return { outcome: gates.length > 0 ? "refused" : "undecided", gates };
}

export const mintsBy = ({ decisions }: Records, caller: string) =>
  decisions.filter((decision) => decision.caller === caller && decision.capability === "tender_mint");

/** Case g. */
export function mintOutcomeOf(records: Records, model: Evidence["model"]) {
  const mints = mintsBy(records, proposerOf(model));
  const gates = gatesOf(mints);
  if (gates.length > 0) return { outcome: "refused", gates };
  return { outcome: mints.some(({ verdict }) => verdict === "allowed") ? "allowed" : "undecided", gates };
}
