import { FogaError } from "../../core/errors.ts";
import { wordsIn } from "../../core/formats/words.ts";
import { keyOf, type Model, serialOf } from "./model.ts";
import type { Held } from "./records.ts";

export const MAX_QUERY_WORDS = 8;
const PAGE = 100;
/** One search skips ahead no more often than this, and then says where to go on. */
const MAX_STEPS = 1000;

const wordsOf = (record: Held) =>
  wordsIn([...("subject" in record ? [record.subject] : []), "text" in record ? record.text : ""].join(" "));

export function indexWords(model: Model, record: Held): void {
  for (const word of wordsOf(record)) model.enlist(["word", word], record.id);
}

/** Walks one word's records from the newest, and can skip to any age without reading those between. */
function cursorOn(model: Model, word: string) {
  let page: string[] = [];
  return async (latest: number): Promise<string | undefined> => {
    page = page.filter((id) => serialOf(id) <= latest);
    if (page.length === 0) page = await model.ids(["word", word], { limit: PAGE, past: keyOf(latest + 1) });
    return page[0];
  };
}

/** The records that have every word of a text, newest first. */
export async function search(model: Model, text: string, { limit, past }: { limit: number; past?: string }) {
  const words = wordsIn(text);
  if (words.length === 0 || words.length > MAX_QUERY_WORDS) {
    throw new FogaError(`A search needs from 1 to ${MAX_QUERY_WORDS} words, and this has ${words.length}.`);
  }

  const cursors = words.map((word) => cursorOn(model, word));
  const records: Held[] = [];
  let latest = past === undefined ? model.head.serial : serialOf(past) - 1;
  for (let step = 0; step < MAX_STEPS && records.length < limit; step++) {
    const heads = await Array.fromAsync(cursors, (next) => next(latest));
    if (!heads.every((id) => id !== undefined)) return { records, next: null };

    latest = Math.min(...heads.map(serialOf));
    const [only, other] = new Set(heads);
    if (only === undefined || other !== undefined) continue;
    records.push(await model.get(only));
    latest--;
  }
  return { records, next: `n${latest + 1}` };
}
