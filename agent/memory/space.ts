import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { explainIssues } from "../../core/formats/schema-issues.ts";
import type { BondEntry } from "./bonds.ts";
import { contextOf, type Focus, focusSchema } from "./context.ts";
import { StaleVersion } from "./errors.ts";
import { type Event, eventSchema, type Receipt, type Write } from "./events.ts";
import { record, withdraw } from "./inputs.ts";
import { lineageOf } from "./lineage.ts";
import { type Message, putMessage } from "./messages.ts";
import { keyOf, Model, serialOf } from "./model.ts";
import { nextAction } from "./next-action.ts";
import { MAX_EVENT_BYTES } from "./pages.ts";
import { search } from "./search.ts";
import { inMemory, type Storage } from "./shelf.ts";
import { batchOf, judge, resolve } from "./verdicts.ts";
import { briefsOf, viewOf } from "./views.ts";

export type Space = ReturnType<typeof createSpace>;

/** `past` is the last id, or the last `place`, of the page before. */
type Page<Past> = { limit?: number; past?: Past };

const USUAL_PAGE = 20;

function checked<Schema extends z.ZodType>(schema: Schema, given: unknown, noun: string): z.output<Schema> {
  const { data, error } = schema.safeParse(given, { reportInput: true });
  if (error) throw new FogaError(`${noun} is malformed: ${explainIssues(schema, error)}.`);
  return data;
}

function eventOf(given: unknown): Event {
  const text = JSON.stringify(checked(eventSchema, given, "The write"));
  if (Buffer.byteLength(text) <= MAX_EVENT_BYTES) return JSON.parse(text);
  throw new FogaError(`The write is over ${MAX_EVENT_BYTES} bytes of JSON.`, { next: "Make it in parts." });
}

async function apply(model: Model, event: Event): Promise<Receipt> {
  const { version, by, change, at } = event;
  if (version !== model.head.version + 1) throw new StaleVersion(version - 1, model.head.version);
  if ((change.type === "open") !== (version === 1)) {
    throw new FogaError("A space's first write, and no other, opens it with its ontology.");
  }
  if (by.kind === "model" && (change.type === "resolve" || change.type === "withdraw")) {
    throw new FogaError(`A model proposes extractions and verdicts. It cannot ${change.type} anything.`);
  }

  model.head.version = version;
  model.by = by.kind;
  model.receipt = { version, made: [], declined: [] };
  if (change.type === "open") model.ontology = change.ontology;
  else if (change.type === "record") await record(model, change);
  else if (change.type === "judge") await judge(model, change);
  else if (change.type === "resolve") await resolve(model, change);
  else if (change.type === "withdraw") await withdraw(model, change);
  else await putMessage(model, change, at);

  model.save(["events"], keyOf(version), event);
  if (event.id) model.save(["receipts"], keyOf(version), model.receipt);
  return model.receipt;
}

/**
 * A typed model of a situation, in which nothing is overwritten.
 *
 * @example
 * const space = createSpace();
 * const by = { kind: "person", name: "me" } as const;
 * await space.write({ basedOn: 0, by, change: { type: "open", ontology: CELL_ONTOLOGY } });
 * await space.write({ basedOn: 1, by, change: { type: "record", source: "a call", text: "They pay in a day." } });
 * await space.context({ query: "pay" });
 */
export function createSpace(storage: Storage = inMemory()) {
  const reading = <T>(work: (model: Model) => T | Promise<T>) => storage(async (shelf) => work(await Model.on(shelf)));

  const writing = <T>(isTrial: boolean, work: (model: Model) => Promise<T>) =>
    reading(async (model) => {
      const result = await work(model);
      if (!isTrial) await model.commit();
      return result;
    });

  function rangeOf({ limit = USUAL_PAGE, past }: Page<string | number>, isForward = false) {
    const place = typeof past === "string" ? serialOf(past) : past;
    return { limit, isForward, past: place === undefined ? undefined : keyOf(place) };
  }

  return {
    /** All of it is kept, or none. A trial gives the same receipt or error, and keeps nothing. */
    write: ({ basedOn, at = Date.now(), ...rest }: Write, { isTrial = false } = {}): Promise<Receipt> =>
      writing(isTrial, async (model) => {
        const event = eventOf({ version: basedOn + 1, at, ...rest });
        const known = event.id && (await model.load<Event>(["events"], keyOf(event.version)));
        const isRepeat = known && isDeepStrictEqual({ ...known, at }, event);
        return (isRepeat && (await model.load<Receipt>(["receipts"], keyOf(event.version)))) || apply(model, event);
      }),

    /** Plays exported events. Those that the space has already are passed over, so an import can be taken up again. */
    replay: (events: readonly unknown[], { isTrial = false } = {}) =>
      writing(isTrial, async (model) => {
        for (const event of events.map(eventOf)) {
          const known = await model.load<Event>(["events"], keyOf(event.version));
          if (known && isDeepStrictEqual(known, event)) continue;
          if (known) {
            throw new FogaError(`The space has another event at version ${event.version}.`, {
              next: "Import into a new space.",
            });
          }
          await apply(model, event).catch((cause) => {
            if (!(cause instanceof FogaError)) throw cause;
            const why = cause instanceof StaleVersion ? `Event ${cause.version + 1} must come first.` : cause.message;
            throw new FogaError(`Event ${event.version} cannot be played. ${why}`, { cause });
          });
        }
        return { version: model.head.version };
      }),

    /** Its history after a version, oldest first. */
    async *events(after = 0): AsyncGenerator<Event> {
      for (let past = after; ; past += USUAL_PAGE) {
        const events = await reading((model) => model.page<Event>(["events"], rangeOf({ past }, true)));
        yield* events;
        if (events.length < USUAL_PAGE) return;
      }
    },

    version: () => reading((model) => model.head.version),

    status: () =>
      reading(async (model) => ({
        version: model.head.version,
        ontology: model.ontology,
        coverage: { atoms: model.count("atom"), residuals: model.count("residuals") },
        counts: {
          claims: model.count("claim"),
          decisions: model.count("decision"),
          evidence: model.count("evidence"),
          openContradictions: model.count("contradictions"),
          pendingPairs: model.count("pairs"),
        },
        next: await nextAction(model),
      })),

    context: (focus: Focus = {}) => reading((model) => contextOf(model, checked(focusSchema, focus, "The focus"))),

    lineage: (id: string) => reading((model) => lineageOf(model, id)),

    get: (id: string) => reading((model) => model.get(id)),

    /** The input that was last recorded under a key. */
    inputAt: (key: string) =>
      reading(async (model) => {
        const id = await model.load<string>(["keys"], key);
        return id === undefined ? undefined : model.get(id, "input");
      }),

    /** How a claim's bond came to read as it does, newest first. */
    bond: (claim: string, page: Page<number> = {}) =>
      reading((model) => model.page<BondEntry>(["bond", claim], rangeOf(page))),

    search: (text: string, { limit = USUAL_PAGE, past }: Page<string> = {}) =>
      reading((model) => search(model, text, { limit, past })),

    /** The open ones, newest first. */
    contradictions: (page: Page<string> = {}) =>
      reading(async (model) => {
        const open = await model.list(["contradictions"], rangeOf(page), "contradiction");
        return { version: model.head.version, contradictions: await Array.fromAsync(open, (it) => viewOf(model, it)) };
      }),

    /** The atoms that nothing has been drawn from, oldest first. */
    residuals: (page: Page<string> = {}) => reading((model) => model.list(["residuals"], rangeOf(page, true), "atom")),

    /** The pairs that a judge must answer next, every one, in a write that is based on this version. */
    batch: () =>
      reading(async (model) => ({
        version: model.head.version,
        pairs: await Array.fromAsync(await batchOf(model), async ({ id, claims }) => ({
          id,
          claims: await briefsOf(model, claims),
        })),
      })),

    /** Oldest first. */
    messages: (conversation: string, page: Page<number> = {}) =>
      reading((model) => model.page<Message>(["messages", conversation], rangeOf(page, true))),
  };
}
