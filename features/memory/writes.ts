import { z } from "zod";
import { StaleVersion } from "../../agent/memory/errors.ts";
import {
  authorKind,
  type Event,
  judgeFields,
  messageFields,
  receiptSchema,
  recordFields,
  resolveFields,
  withdrawFields,
} from "../../agent/memory/events.ts";
import { version } from "../../agent/memory/fields.ts";
import { CELL_ONTOLOGY, ontologySchema } from "../../agent/memory/ontology.ts";
import { EVENTS_IN_A_PAGE, MAX_EVENT_BYTES } from "../../agent/memory/pages.ts";
import { FogaError } from "../../core/errors.ts";
import { jsonObject } from "../../core/formats/json-object.ts";
import { inputHashOf } from "../../core/sender/job.ts";
import { type Caller, sees } from "../../node/caller.ts";
import { type Context, write } from "../../node/capability.ts";
import { type Effects, Refusal } from "../../node/gate.ts";
import { namesOf, noSuchSpace, placeOf, space } from "./spaces.ts";
import { storedSpace } from "./storage.ts";

type Author = Event["by"]["kind"];
type Shared = { space: string; basedOn?: number; author?: Author; jobId?: string };

const MAX_SPACES = 100;

const based = {
  space,
  basedOn: version.min(1).describe("The version that you last saw. If the space has moved on, this is refused."),
};
const author = authorKind.optional().describe("Who proposes it. Over MCP it is a model, and elsewhere a person.");

/** Two callers may well send the same words, each to a space of their own. */
const naming = (name: string) => ({
  name,
  ercs: [],
  visibility: "caller" as const,
  jobIdOf: async (input: object, { caller }: Context) =>
    `${name}:${inputHashOf(name, { ...input, caller: [caller.id, caller.visibility] }).slice(2, 26)}`,
});

function authorOf({ entrance }: Caller, type: Event["change"]["type"], stated?: Author): Author {
  if (entrance === "runner") return "model";
  return stated ?? (entrance === "mcp" && (type === "record" || type === "judge") ? "model" : "person");
}

/** The operator's spaces hold the owner's beliefs, and over MCP a model is typing. So it cannot speak for a person. */
function wordNeeded(caller: Caller, type: Event["change"]["type"], kind: Author): Effects {
  const isModelsWord = caller.entrance === "mcp" && kind !== "model" && type !== "open" && type !== "message";
  return isModelsWord && sees(caller, "operator")
    ? { needsApproval: "Only a person may settle what the cell believes." }
    : {};
}

async function requireRoom(context: Context, name: string): Promise<void> {
  const names = await namesOf(context);
  if (names.length >= MAX_SPACES && !names.includes(name))
    throw new FogaError(`You have ${MAX_SPACES} spaces, the most.`);
}

/** A write of one event, whose fields are the input's. The plan is a trial of it, so what cannot be kept makes no job. */
function eventWrite(
  type: Event["change"]["type"],
  { name, ...definition }: { name: string; title: string; description: string; input: z.ZodObject },
) {
  return write({
    ...naming(name),
    ...definition,
    isBeyondRunner: type !== "record" && type !== "judge",
    output: receiptSchema,

    async plan(input, context) {
      const { space: named, basedOn = 0, author: stated, jobId: _, ...fields } = input as Shared;
      const { cell, caller } = context;
      if (type === "open") await requireRoom(context, named);

      const place = await placeOf(context, named);
      const change = { ...(type === "open" && { ontology: CELL_ONTOLOGY }), ...fields, type } as Event["change"];
      const asked = { basedOn, by: { kind: authorOf(caller, type, stated), name: caller.id }, change };
      const receipt = await storedSpace(cell.store, place)
        .write(asked, { isTrial: true })
        .catch((error) => {
          if (!(error instanceof StaleVersion)) throw error;
          if (error.version === 0) throw noSuchSpace(named);
          throw new Refusal(
            "conflict",
            type === "open" ? `You have a space ${named}.` : `${error.message} ${error.next}`,
          );
        });
      return { terms: { place, asked, receipt }, effects: wordNeeded(caller, type, asked.by.kind) };
    },

    conclude: ({ place, asked }, { cell, jobId }) => storedSpace(cell.store, place).write({ ...asked, id: jobId }),
    preview: ({ receipt }) => receipt,
  });
}

export const memoryCreate = eventWrite("open", {
  name: "memory_create",
  title: "Make a memory space",
  description: "Makes a space of your own, at version 1. Next, memory_record puts something in it.",
  input: z.strictObject({
    space: space.describe("A name for it."),
    ontology: ontologySchema.optional().describe("Its axes and workstreams. By default, a cell's."),
  }),
});

export const memoryRecord = eventWrite("record", {
  name: "memory_record",
  title: "Record input, claims or evidence",
  description:
    "Keeps a text sentence by sentence, with the claims, decisions and evidence that you draw from it. Nothing is " +
    "overwritten: a claim that conflicts with another opens a contradiction, or a pair for memory_pairs. An unsure " +
    "proposal is declined, and its sentence stays as a residual. memory_status gives the axes and the version.",
  input: z.strictObject({ ...based, author, ...recordFields }),
});

export const memoryJudge = eventWrite("judge", {
  name: "memory_judge",
  title: "Give verdicts",
  description:
    "Says of each pair from memory_pairs whether its claims contradict each other. If one pair is left out, all are " +
    "refused. An unsure verdict leaves its pair for another judge.",
  input: z.strictObject({ ...based, author, ...judgeFields }),
});

export const memoryResolve = eventWrite("resolve", {
  name: "memory_resolve",
  title: "Resolve a contradiction",
  description:
    "Keeps one of two claims, or both, or replaces both by a new one. Do it on your user's word: in the operator's spaces it waits for their approval. What loses is " +
    "superseded and stays in memory_lineage.",
  input: z.strictObject({ ...based, ...resolveFields }),
});

export const memoryWithdraw = eventWrite("withdraw", {
  name: "memory_withdraw",
  title: "Withdraw an input",
  description:
    "Takes back all that was drawn from an input that proved false. The records stay, marked withdrawn, and what " +
    "they had displaced stands again.",
  input: z.strictObject({ ...based, ...withdrawFields }),
});

export const memoryMessage = eventWrite("message", {
  name: "memory_message",
  title: "Keep a message",
  description:
    "Keeps one message of a conversation, with its status and tool data. Write its id again to replace it, as when " +
    "a streamed answer ends. It makes no claim: memory_record does that.",
  input: z.strictObject({ ...based, ...messageFields }),
});

export const memoryImport = write({
  ...naming("memory_import"),
  title: "Import a space",
  description:
    "Plays a page of memory_export into a space, which the first page makes. Give the pages in order. Events that " +
    "are there already are passed over.",
  isBeyondRunner: true,
  input: z.strictObject({
    space,
    events: z
      .array(jsonObject(MAX_EVENT_BYTES, 40))
      .min(1)
      .max(EVENTS_IN_A_PAGE)
      .describe("As memory_export gave them."),
  }),
  output: z.object({ version }),

  async plan({ space: name, events }, context) {
    await requireRoom(context, name);
    const place = await placeOf(context, name);
    const reached = await storedSpace(context.cell.store, place).replay(events, { isTrial: true });
    return { terms: { place, events, reached }, effects: wordNeeded(context.caller, "resolve", "person") };
  },

  conclude: ({ place, events }, { cell }) => storedSpace(cell.store, place).replay(events),
  preview: ({ reached }) => reached,
});
