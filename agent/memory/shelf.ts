/** A row's value is JSON text or an id, so the empty text is free to mean that there is none. */
export const GONE = "";

export type Row = { list: string; key: string; value: string };

/** Newest first unless `isForward`. `past` is the key to go on from, and is left out. */
export type Range = { limit: number; past?: string; isForward?: boolean };

/** All that the engine asks of a store: named lists of rows. The keys of a list that is scanned are digits. */
export interface Shelf {
  get(list: string, key: string): Promise<string | undefined>;
  scan(list: string, range: Range): Promise<Row[]>;
  /** Each list and key comes once at most. */
  write(rows: readonly Row[]): Promise<void>;
}

/** Lends one space's shelf to one piece of work at a time. */
export type Storage = <T>(work: (shelf: Shelf) => Promise<T>) => Promise<T>;

/** The rows of one list, in the order of their keys. */
class SortedRows {
  readonly rows: Row[] = [];

  /** How many rows come before this key. */
  #rank(key: string): number {
    let [low, high] = [0, this.rows.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.rows[middle]?.key ?? key) < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  get(key: string): string | undefined {
    const row = this.rows[this.#rank(key)];
    return row?.key === key ? row.value : undefined;
  }

  /** Without a row, it takes the key out. */
  replace(key: string, ...row: [Row] | []): void {
    const rank = this.#rank(key);
    this.rows.splice(rank, Number(this.rows[rank]?.key === key), ...row);
  }

  scan({ limit, past, isForward }: Range): Row[] {
    if (isForward) {
      const start = past === undefined ? 0 : this.#rank(`${past}\0`);
      return this.rows.slice(start, start + limit);
    }
    const end = past === undefined ? this.rows.length : this.#rank(past);
    return this.rows.slice(Math.max(0, end - limit), end).reverse();
  }
}

function rowsIn(lists: Map<string, SortedRows>, list: string): SortedRows {
  const rows = lists.get(list) ?? new SortedRows();
  lists.set(list, rows);
  return rows;
}

/** Storage that lasts as long as the process. */
export function inMemory(): Storage {
  const lists = new Map<string, SortedRows>();
  const shelf: Shelf = {
    get: async (list, key) => lists.get(list)?.get(key),
    scan: async (list, range) => lists.get(list)?.scan(range) ?? [],
    async write(rows) {
      for (const row of rows) {
        if (row.value === GONE) lists.get(row.list)?.replace(row.key);
        else rowsIn(lists, row.list).replace(row.key, row);
      }
    },
  };

  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const turn = last.then(() => work(shelf));
    last = turn.catch(() => {});
    return turn;
  };
}

/** Changes that lie over a shelf until they are committed, so that a write which fails halfway leaves nothing. */
export class Draft {
  readonly #shelf: Shelf;
  readonly #lists = new Map<string, SortedRows>();
  readonly #removals = new Map<string, number>();

  constructor(shelf: Shelf) {
    this.#shelf = shelf;
  }

  async get(list: string, key: string): Promise<string | undefined> {
    return (this.#lists.get(list)?.get(key) ?? (await this.#shelf.get(list, key))) || undefined;
  }

  async scan(list: string, range: Range): Promise<Row[]> {
    const own = this.#lists.get(list);
    if (own === undefined) return this.#shelf.scan(list, range);

    const wider = { ...range, limit: range.limit + (this.#removals.get(list) ?? 0) };
    const merged = new SortedRows();
    for (const row of [...(await this.#shelf.scan(list, wider)), ...own.scan(wider)]) merged.replace(row.key, row);
    const present = merged.scan(wider).filter(({ value }) => value !== GONE);
    return present.slice(0, range.limit);
  }

  set(list: string, key: string, value: string): void {
    rowsIn(this.#lists, list).replace(key, { list, key, value });
    if (value === GONE) this.#removals.set(list, (this.#removals.get(list) ?? 0) + 1);
  }

  commit = () => this.#shelf.write([...this.#lists.values()].flatMap(({ rows }) => rows));
}
