import { wordsIn } from "../../core/formats/words.ts";
import type { Index, Model } from "./model.ts";
import type { Claim, Held } from "./records.ts";

type Contradiction = Held<"contradiction">;

/** A claim meets no more of its topic's claims than the newest of them. An axis with `values` never has more. */
export const NEIGHBOURS = 32;
const PAIRS_BY_TOPIC = 3;
const PAIRS_BY_WORDS = 3;
const TELLING_WORDS = 12;
const SHARED_WORDS = 2;

const listsOf = (model: Model, { subject, axis, claims }: Contradiction): Index[] => [
  ["contradictions"],
  ["contradictions", "subject", subject],
  ["contradictions", "workstream", model.axis(axis).workstream],
  ...claims.map((claim): Index => ["contradictions", "claim", claim]),
];

export function openContradiction(
  model: Model,
  [older, newer]: [Claim, Claim],
  verdict: Pick<Contradiction, "reason" | "confidence" | "by">,
): void {
  const { subject, axis } = newer;
  const claims = [older.id, newer.id];
  const contradiction = model.add("contradiction", { subject, axis, claims, ...verdict, status: "open" });
  model.tie(contradiction, ...claims);
  for (const list of listsOf(model, contradiction)) model.enlist(list, contradiction.id);
}

export function closeContradiction(model: Model, open: Contradiction, status: Contradiction["status"], ending: string) {
  model.put({ ...open, status, ending });
  for (const list of listsOf(model, open)) model.unlist(list, open.id);
}

export function closePair(model: Model, pair: Held<"pair">, status: Held<"pair">["status"], reason?: string): void {
  model.put({ ...pair, status, reason });
  model.unlist(["pairs"], pair.id, pair.place);
}

/** Where a claim with no value is found by others about its subject. Short words say too little. */
export function nearListsOf({ subject, value, text }: Claim): Index[] {
  if (value !== undefined) return [];
  const own = wordsIn(subject);
  const telling = wordsIn(text).filter((word) => !/^\w{1,3}$/.test(word) && !own.includes(word));
  return telling.slice(0, TELLING_WORDS).map((word) => ["near", subject, word]);
}

async function sharingWords(model: Model, claim: Claim): Promise<string[]> {
  const shared = new Map<string, number>();
  for (const list of nearListsOf(claim)) {
    for (const id of await model.ids(list, { limit: NEIGHBOURS })) shared.set(id, (shared.get(id) ?? 0) + 1);
  }
  const nearest = [...shared].filter(([, words]) => words >= SHARED_WORDS).sort(([, a], [, b]) => b - a);
  return nearest.slice(0, PAIRS_BY_WORDS).map(([id]) => id);
}

/** Sets a claim against its neighbours. Two values need no judge. Where one is only words, the pair waits for one. */
export async function confront(model: Model, claim: Claim, topic: readonly Claim[]): Promise<void> {
  const isTyped = (other: Claim) => claim.value !== undefined && other.value !== undefined;
  const rivals = model.axis(claim.axis).exclusive ? topic.filter((it) => isTyped(it) && it.value !== claim.value) : [];
  for (const rival of rivals.toReversed()) {
    const reason = `${claim.axis} cannot be both ${rival.value} and ${claim.value}.`;
    openContradiction(model, [rival, claim], { reason, confidence: 1, by: "rule" });
  }

  const worded = topic.filter((other) => !isTyped(other)).slice(0, PAIRS_BY_TOPIC);
  for (const id of new Set([...(await sharingWords(model, claim)), ...worded.map((other) => other.id)])) {
    const pair = model.add("pair", { claims: [id, claim.id], place: model.nextSerial(), status: "pending" });
    model.tie(pair, ...pair.claims);
    model.enlist(["pairs"], pair.id, pair.place);
  }
}
