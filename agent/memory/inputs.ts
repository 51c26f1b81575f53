import { FogaError } from "../../core/errors.ts";
import { addEvidence, weigh } from "./bonds.ts";
import { type Assertion, assert, checkValue, withdrawIfUnsaid } from "./claims.ts";
import { decide, withdrawDecision } from "./decisions.ts";
import type { Change, Proposal } from "./events.ts";
import { type Model, named } from "./model.ts";
import type { Held } from "./records.ts";
import { indexWords } from "./search.ts";

const MAX_ATOMS = 1000;
const UNREAD = "Nothing was drawn from it.";

/** Where a sentence or a line begins. It is no locale's rule, so that a replay cuts alike on any machine. */
const BOUNDARY = /(?=\S)(?<=[.!?]\s+|[。！？]\s*|\S[^\S\n]*\n\s*)/u;

/** One input, while it is being taken in. Put end to end, its atoms begin with its text, to the last character. */
export class Intake {
  readonly #model: Model;
  readonly #text: string;
  readonly #spans: { id: string; start: number; end: number }[] = [];
  readonly input: Held<"input">;

  constructor(model: Model, source: string, text = "") {
    const sentences = text === "" ? [] : text.split(BOUNDARY);
    if (sentences.length > MAX_ATOMS) {
      throw new FogaError(`The input has over ${MAX_ATOMS} sentences or lines.`, { next: "Record it in parts." });
    }
    this.#model = model;
    this.#text = text;
    this.input = model.add("input", { source, atoms: [], into: [], status: "active" });
    for (const sentence of sentences) {
      const start = this.#spans.at(-1)?.end ?? 0;
      this.#spans.push({ id: this.#addAtom(sentence), start, end: start + sentence.length });
    }
  }

  #addAtom(text: string): string {
    const { id } = this.#model.add("atom", { input: this.input.id, text, into: [], residual: UNREAD });
    this.#model.enlist(["residuals"], id);
    this.input.atoms.push(id);
    return id;
  }

  /** What cites no source is its own. */
  atomsOf({ text, quote, atoms = [] }: Pick<Proposal, "text" | "quote" | "atoms">): string[] {
    if (quote === undefined) return atoms.length > 0 ? [...new Set(atoms)] : [this.#addAtom(text)];

    const start = this.#text.indexOf(quote);
    if (start < 0) {
      throw new FogaError(`The input does not say ${JSON.stringify(quote)}.`, { next: "Quote its exact words." });
    }
    const quoted = this.#spans.filter((span) => span.start < start + quote.length && span.end > start);
    return [...new Set([...quoted.map(({ id }) => id), ...atoms])];
  }

  /** Books what became of these atoms: some records, or the reason why none was made. */
  async account(atoms: readonly string[], made: readonly Held[], why: string | null = null): Promise<void> {
    const ids = made.map(({ id }) => id);
    for (const atom of await this.#model.getAll(atoms, "atom")) {
      if (atom.input !== this.input.id && (await this.#model.get(atom.input, "input")).status === "withdrawn") {
        throw new FogaError(`${atom.id} is part of ${atom.input}, which is withdrawn.`);
      }
      const into = [...atom.into, ...ids];
      if (atom.residual !== null && into.length > 0) this.#model.unlist(["residuals"], atom.id);
      this.#model.put({ ...atom, into, residual: into.length > 0 ? null : why });
    }
    this.input.into.push(...ids);
    if (made[0]) indexWords(this.#model, made[0]);
  }

  async close(): Promise<void> {
    this.#model.put(this.input);
    for (const atom of await this.#model.getAll(this.input.atoms, "atom")) {
      if (atom.residual !== null) indexWords(this.#model, atom);
    }
  }
}

export async function record(model: Model, { source, text, proposals, key }: Change<"record">): Promise<void> {
  if (text === undefined && proposals.length === 0) throw new FogaError("There is neither a text nor a proposal.");

  const intake = new Intake(model, source, text);
  for (const [index, proposal] of proposals.entries()) {
    checkShape(model, proposal);
    const atoms = intake.atomsOf(proposal);
    const reason = whyDeclined(model, proposal);
    if (reason) model.receipt.declined.push({ index, reason });
    await intake.account(atoms, reason ? [] : await take(model, proposal, atoms), reason);
  }
  await intake.close();
  if (key) model.save(["keys"], key, intake.input.id);
}

function checkShape(model: Model, proposal: Proposal): void {
  if (proposal.kind === "claim") checkValue(model, proposal);
  else if (proposal.kind === "decision") named(model.ontology.workstreams, proposal.workstream, "workstream");
  else if ((proposal.role === "outcome") !== (proposal.held !== undefined)) {
    throw new FogaError("An outcome, and no other evidence, says whether the claim held.");
  }
}

function whyDeclined({ by, ontology }: Model, proposal: Proposal): string | undefined {
  const { extraction } = ontology.thresholds;
  if (proposal.confidence < extraction) return `Its confidence of ${proposal.confidence} is below ${extraction}.`;
  if (proposal.kind === "decision" && proposal.replaces && by === "model") return "A model cannot replace a decision.";
  if (
    proposal.kind === "evidence" &&
    proposal.role === "outcome" &&
    (proposal.basis !== "observed" || by === "model")
  ) {
    return "An outcome must be observed, and not by a model.";
  }
  return undefined;
}

async function take(model: Model, proposal: Proposal, atoms: string[]): Promise<Held[]> {
  const { by } = model;
  const { text, confidence } = proposal;
  // Whatever a model says it saw, all that we have is its word.
  const basis = by === "model" && proposal.basis !== "speculative" ? "interpreted" : proposal.basis;
  const said = { text, basis, confidence, atoms, by } satisfies Partial<Assertion>;

  switch (proposal.kind) {
    case "claim": {
      const { subject, axis, value } = proposal;
      return (await assert(model, { subject, axis, value, ...said })).made;
    }
    case "decision": {
      const { subject, workstream, restsOn, replaces } = proposal;
      return [await decide(model, { subject, workstream, restsOn: [...new Set(restsOn)], ...said }, replaces)];
    }
    case "evidence": {
      const { claim, role, held } = proposal;
      return [await addEvidence(model, { claim, role, held, ...said })];
    }
  }
}

/** Takes back all that was drawn from an input, as when its block has left the chain. The records stay, marked. */
export async function withdraw(model: Model, { input: id }: Change<"withdraw">): Promise<void> {
  const input = await model.get(id, "input");
  if (input.status === "withdrawn") throw new FogaError(`${id} is withdrawn already.`);
  model.put({ ...input, status: "withdrawn", withdrawnBy: model.by });

  for (const atom of await model.getAll(input.atoms, "atom")) {
    if (atom.residual === null) continue;
    model.put({ ...atom, residual: "Its input was withdrawn." });
    model.unlist(["residuals"], atom.id);
  }
  for (const drawn of input.into.toReversed()) {
    const made = await model.get(drawn);
    if (made.kind === "decision") await withdrawDecision(model, made);
    if (made.kind === "claim") await withdrawIfUnsaid(model, model.put({ ...made, times: made.times - 1 }).id);
    if (made.kind === "evidence") {
      await weigh(model, model.put({ ...made, status: "withdrawn" }), "withdrawn");
      await withdrawIfUnsaid(model, made.claim);
    }
  }
}
