import * as z from "zod";

const MAX_TERMS = 32;

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const path = z.string().max(200);
const text = z.string().trim().max(1000);

/** From dotted paths to the values that may stand there. */
const filter = z
  .record(path, z.union([scalar, z.array(scalar).max(MAX_TERMS)]))
  .refine((paths) => Object.keys(paths).length <= MAX_TERMS, `at most ${MAX_TERMS} paths`)
  .default({});

export const searchSchema = z.object({
  query: z.object({ text: text.min(1), filter }),
  federation: z.enum(["auto", "referrals", "none"]).default("auto"),
  pageSize: z.int().min(1).max(100).default(10),
  /** It is the number of results that came before. */
  pageToken: z
    .string()
    .regex(/^\d{1,9}$/)
    .default("0"),
});

const facet = z.object({
  field: path,
  limit: z.int().min(1).max(100).default(10),
  minCount: z.int().min(1).default(1),
});

export const exploreSchema = z.object({
  query: z.object({ text: text.default(""), filter }).prefault({}),
  resultType: z.object({ facets: z.array(facet).min(1).max(MAX_TERMS) }),
});

type Query = z.infer<typeof searchSchema>["query"];

/** The plain values at a dotted path. A list on the way stands for each of its members. */
function valuesAt(value: unknown, [name, ...rest]: readonly string[]): unknown[] {
  if (Array.isArray(value))
    return value.flatMap((member) => valuesAt(member, name === undefined ? [] : [name, ...rest]));
  if (typeof value !== "object" || value === null) return name === undefined && value != null ? [value] : [];
  return name !== undefined && Object.hasOwn(value, name) ? valuesAt(Reflect.get(value, name), rest) : [];
}

const SEARCHED = ["displayName", "description", "tags", "capabilities", "representativeQueries"];

const wordsIn = (text: string) => [...new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu))].slice(0, MAX_TERMS);

/** Relevance alone, from 0 to 100: a word counts in full in the name, and half in the other texts. */
function scoreOf(entry: unknown, words: readonly string[]): number {
  const [name = "", ...others] = SEARCHED.map((member) => valuesAt(entry, [member]).join(" ").toLowerCase());
  const weights = words.map((word) =>
    name.includes(word) ? 100 : others.some((text) => text.includes(word)) ? 50 : 0,
  );
  return Math.ceil(weights.reduce((total: number, weight) => total + weight, 0) / Math.max(words.length, 1));
}

/** The entries that pass the filter and have a word of the text. With no text, all that pass. */
export function matching<Entry>(entries: readonly Entry[], { text, filter }: Query) {
  const words = wordsIn(text);
  const passes = (entry: Entry) =>
    Object.entries(filter).every(([path, wanted]) => {
      const values = valuesAt(entry, path.split("."));
      return [wanted].flat().some((value) => values.includes(value));
    });
  return entries
    .filter(passes)
    .map((entry) => ({ entry, score: scoreOf(entry, words) }))
    .filter(({ score }) => score > 0 || text === "");
}

/** How many entries have each value of a field, the commonest first. */
export function bucketsOf(entries: readonly unknown[], { field, limit, minCount }: z.infer<typeof facet>) {
  const values = entries.flatMap((entry) => [...new Set(valuesAt(entry, field.split(".")))]);
  const buckets = [...Map.groupBy(values, (value) => value)]
    .map(([value, { length: count }]) => ({ value, count }))
    .filter(({ count }) => count >= minCount)
    .sort((a, b) => b.count - a.count)
    .slice(0, limit);
  return { buckets, otherCount: buckets.reduce((left, { count }) => left - count, values.length) };
}
