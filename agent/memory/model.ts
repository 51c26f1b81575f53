import { FogaError } from "../../core/errors.ts";
import type { Event, Receipt } from "./events.ts";
import type { Axis, Ontology } from "./ontology.ts";
import type { Held, Kind } from "./records.ts";
import { Draft, GONE, type Range, type Shelf } from "./shelf.ts";

/** What waits for someone's attention. These lists are counted. */
export type Queue = "residuals" | "pairs" | "contradictions" | "stale";

/** The lists of ids that spare every write and read a walk through the whole space. Claims are in them while active. */
export type Index =
  | [Queue]
  | ["contradictions" | "decisions" | "claims", "subject" | "workstream" | "axis" | "claim", string]
  | ["topic", subject: string, axis: string]
  | ["near", subject: string, word: string]
  | ["word", string]
  | ["ties", record: string, Kind];

/** The lists of other things: each holds JSON. */
type Table = ["space" | "records" | "events" | "receipts" | "keys"] | ["bond" | "messages" | "message ids", string];

type Head = { version: number; serial: number; counts: Partial<Record<Kind | Queue, number>> };

const LETTERS: Record<Kind, string> = {
  input: "i",
  atom: "a",
  claim: "c",
  decision: "d",
  evidence: "e",
  pair: "p",
  contradiction: "x",
  supersession: "s",
};

const PAGE = 200;

export const keyOf = (serial: number) => String(serial).padStart(12, "0");
export const serialOf = (id: string) => Number(id.slice(1));

const nameOf = (list: Index | Table) => JSON.stringify(list);

/** One space's records and indexes, as one piece of work sees them. Nothing is kept until `commit`. */
export class Model {
  readonly #draft: Draft;
  head: Head = { version: 0, serial: 0, counts: {} };
  #ontology: Ontology | undefined;
  /** The event that is being applied: who wrote it, and what it has done so far. */
  by: Event["by"]["kind"] = "rule";
  receipt: Receipt = { version: 0, made: [], declined: [] };

  private constructor(shelf: Shelf) {
    this.#draft = new Draft(shelf);
  }

  static async on(shelf: Shelf): Promise<Model> {
    const model = new Model(shelf);
    model.head = (await model.load<Head>(["space"], "head")) ?? model.head;
    model.#ontology = await model.load<Ontology>(["space"], "ontology");
    return model;
  }

  commit(): Promise<void> {
    this.save(["space"], "head", this.head);
    return this.#draft.commit();
  }

  get ontology(): Ontology {
    if (this.#ontology) return this.#ontology;
    throw new FogaError("The space is not open.", { next: "Its first write opens it, with an ontology." });
  }

  set ontology(ontology: Ontology) {
    this.#ontology = ontology;
    this.save(["space"], "ontology", ontology);
  }

  axis(name: string): Axis {
    return named(this.ontology.axes, name, "axis");
  }

  async load<T>(table: Table, key: string): Promise<T | undefined> {
    const value = await this.#draft.get(nameOf(table), key);
    return value === undefined ? undefined : JSON.parse(value);
  }

  save(table: Table, key: string, value: unknown): void {
    this.#draft.set(nameOf(table), key, JSON.stringify(value));
  }

  async page<T>(table: Table, range: Range): Promise<T[]> {
    return (await this.#draft.scan(nameOf(table), range)).map(({ value }) => JSON.parse(value));
  }

  async get<K extends Kind = Kind>(id: string, kind?: K): Promise<Held<K>> {
    const found = await this.load<Held>(["records"], keyOf(serialOf(id)));
    if (found?.id === id && found.kind === (kind ?? found.kind)) return found as Held<K>;
    throw new FogaError(`The space has no ${kind ?? "record"} ${id}.`);
  }

  getAll<K extends Kind = Kind>(ids: readonly string[], kind?: K): Promise<Held<K>[]> {
    return Array.fromAsync(ids, (id) => this.get(id, kind));
  }

  put<Record extends Held>(record: Record): Record {
    this.save(["records"], keyOf(serialOf(record.id)), record);
    return record;
  }

  add<K extends Kind>(kind: K, fields: Omit<Held<K>, "id" | "kind" | "version">): Held<K> {
    const id = `${LETTERS[kind]}${this.nextSerial()}`;
    this.#count(kind, 1);
    this.receipt.made.push({ id, kind });
    return this.put({ id, kind, version: this.head.version, ...fields } as Held<K>);
  }

  nextSerial = () => ++this.head.serial;

  count = (of: Kind | Queue) => this.head.counts[of] ?? 0;

  #count(of: Kind | Queue, more: number): void {
    this.head.counts[of] = this.count(of) + more;
  }

  enlist(index: Index, id: string, place = serialOf(id)): void {
    this.#draft.set(nameOf(index), keyOf(place), id);
    if (index.length === 1) this.#count(index[0], 1);
  }

  unlist(index: Index, id: string, place = serialOf(id)): void {
    this.#draft.set(nameOf(index), keyOf(place), GONE);
    if (index.length === 1) this.#count(index[0], -1);
  }

  async ids(index: Index, range: Range): Promise<string[]> {
    return (await this.#draft.scan(nameOf(index), range)).map(({ value }) => value);
  }

  async list<K extends Kind>(index: Index, range: Range, kind?: K): Promise<Held<K>[]> {
    return this.getAll(await this.ids(index, range), kind);
  }

  /** Every record of a kind that bears on this one, oldest first. */
  async *tiedTo<K extends Kind>(id: string, kind: K): AsyncGenerator<Held<K>> {
    for (let past: string | undefined; ; ) {
      const ids = await this.ids(["ties", id, kind], { limit: PAGE, past, isForward: true });
      for (const tied of ids) {
        past = keyOf(serialOf(tied));
        yield await this.get(tied, kind);
      }
      if (ids.length < PAGE) return;
    }
  }

  tie(record: Held, ...ids: string[]): void {
    for (const id of ids) this.enlist(["ties", id, record.kind], record.id);
  }
}

export function named<T extends { name: string }>(list: readonly T[], name: string, noun: string): T {
  const found = list.find((each) => each.name === name);
  if (found) return found;
  throw new FogaError(`The ontology has no ${noun} ${name}.`, {
    next: `Use one of: ${list.map((each) => each.name).join(", ")}.`,
  });
}
