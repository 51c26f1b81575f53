import { setImmediate } from "node:timers/promises";
import { type Expression, expressionBuilder, sql } from "kysely";
import type { Address } from "viem";
import type { Claims } from "../../core/store/claims.ts";
import { type Database, isPostgres } from "../../core/store/schema.ts";
import type { CellStore } from "../../core/store/store.ts";

/** A query whose columns do not matter, only whether it has a row. */
type Rows = { select(column: ReturnType<typeof anyColumn>): Expression<unknown> };

/** `cell` stands for the account, and so the name, of whichever cell is asking. */
export type Asked = { db: Database; cell: Expression<Address> };

/** Queries for any cell of a store, of which at least one has a row whenever that cell has something to do. */
export type Concerns<When = object> = (asked: Asked & When) => Rows[];

type Question = { cells: string[]; concerned: Promise<Set<string>> };

const anyColumn = () => sql.lit(1).as("found");

async function concernedAmong(db: Database, cells: string[], rows: Rows[]): Promise<Set<string>> {
  // One parameter, so that the statement is the same however many ask.
  const each = sql.raw(isPostgres(db) ? "json_array_elements_text" : "json_each");
  const { or, exists } = expressionBuilder();
  const hasRow = or(rows.map((query) => exists(query.select(anyColumn()))));
  const query = sql<{ value: string }>`select value from ${each}(${JSON.stringify(cells)}) as asked where ${hasRow}`;
  return new Set((await query.execute(db)).rows.map(({ value }) => value));
}

/** The questions that are about to be put. All the cells of a store have its one `claims`. */
const gathering = new WeakMap<Claims, Map<unknown, Map<string, Question>>>();

/**
 * Whether a cell has something to do. The cells of a store that ask the same at one moment, as they do at a new block,
 * are answered by one statement. It reads the store as it is, so it also sees what other processes have written.
 */
export async function isConcerned<When extends object>(store: CellStore, concerns: Concerns<When>, when: When) {
  const { db, name, claims } = store;
  const byConcerns = entryOf(gathering, claims, () => new Map<unknown, Map<string, Question>>());
  const questions = entryOf(byConcerns, concerns, () => new Map<string, Question>());
  const key = JSON.stringify(when);

  const { cells, concerned } = entryOf(questions, key, () => {
    const cells: string[] = [];
    const concerned = setImmediate().then(() => {
      questions.delete(key);
      return concernedAmong(db, cells, concerns({ ...when, db, cell: sql.ref("asked.value") }));
    });
    return { cells, concerned };
  });
  cells.push(name);
  return (await concerned).has(name);
}

function entryOf<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}
