import type { SelectQueryBuilder } from "kysely";
import type { Address } from "viem";
import { folded, wordsIn } from "../../core/formats/words.ts";
import { type Database, indexable } from "../../core/store/schema.ts";
import { type PeerTables, peersOf } from "./tables.ts";

type Kind = PeerTables["search_terms"]["kind"];

/** The ids that meet one condition, each once. */
export type Matches = SelectQueryBuilder<object, never, { id: number }>;

const MAX_WORDS = 128;
/** A condition with this many matches counts as a common one. */
const COMMON = 256;

/** A skill's whole name. No word has a colon, so none is taken for it. */
export const skillTerm = (name: string) => `skill:${indexable(folded(name).replace(/\p{C}/gu, " ").trim())}`;

/** Replaces what a subject is found by. The empty term is every subject's, and a holder's address is longer than any word. */
export async function setTerms(
  db: Database,
  key: { kind: Kind; id: number; subject: string },
  { text, skills, holder }: { text: string; skills: readonly string[]; holder?: Address },
): Promise<void> {
  await dropTerms(db, key.kind, key.subject);
  const terms = new Set(["", ...wordsIn(`${skills.join(" ")} ${text}`).slice(0, MAX_WORDS), ...skills.map(skillTerm)]);
  if (holder) terms.add(holder);
  await peersOf(db)
    .insertInto("search_terms")
    .values([...terms].map((term) => ({ ...key, term })))
    .execute();
}

export async function dropTerms(db: Database, kind: Kind, subject: string): Promise<void> {
  await peersOf(db).deleteFrom("search_terms").where("subject", "=", subject).where("kind", "=", kind).execute();
}

export const withTerm = (db: Database, kind: Kind, term: string) =>
  peersOf(db).selectFrom("search_terms").select("id").where("kind", "=", kind).where("term", "=", term);

/**
 * A query for the ids that meet every condition, newest first. It walks the rarest and looks each id up in the rest.
 * If none is rare it merges them all instead, since a step along an index costs a fraction of a lookup.
 */
export async function meetingAll(db: Database, conditions: readonly [Matches, ...Matches[]], before?: bigint) {
  let [rarest] = conditions;
  let fewest = COMMON;
  for (const condition of conditions.length > 1 ? conditions : []) {
    const counting = db.selectFrom(condition.limit(fewest).as("some")).select(({ fn }) => fn.countAll().as("count"));
    const count = Number((await counting.executeTakeFirstOrThrow()).count);
    if (count < fewest) [rarest, fewest] = [condition, count];
  }

  function idsOf(condition: Matches) {
    const all = db.selectFrom(condition.as("found")).select("found.id");
    return before === undefined ? all : all.where("found.id", "<", Number(before));
  }

  let query = idsOf(rarest).orderBy("id", "desc");
  for (const other of conditions.filter((condition) => condition !== rarest)) {
    query =
      fewest === COMMON
        ? query.intersect(idsOf(other))
        : query.where(({ exists, selectFrom }) =>
            exists(selectFrom(other.as("other")).select("other.id").whereRef("other.id", "=", "found.id")),
          );
  }
  return query;
}
