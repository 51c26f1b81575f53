import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { type Event, eventSchema } from "../../agent/memory/events.ts";
import { type Ontology, ontologySchema } from "../../agent/memory/ontology.ts";
import { MAX_EVENT_BYTES } from "../../agent/memory/pages.ts";
import { FogaError } from "../../core/errors.ts";
import { assertUnambiguous, readJsonFile } from "../../core/formats/json-file.ts";
import { explainIssues } from "../../core/formats/schema-issues.ts";

/** The first line of an export. With the count, a file that was cut short is known for one. */
export const headingSchema = z.strictObject({ schema: z.literal("foga.memory/1"), events: z.int().positive() });

/** Room for an event in which another program has escaped every letter. */
const MAX_LINE = 6 * MAX_EVENT_BYTES;

export async function readOntology(path: string): Promise<Ontology> {
  const next = "docs/memory.md has an example.";
  const ontology = await readJsonFile(path, { noun: "an ontology", schema: ontologySchema, next });
  if (ontology) return ontology;
  throw new FogaError(`There is no file ${path}.`, { next });
}

async function* linesIn(path: string, refuse: (why: string) => never): AsyncGenerator<string> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) refuse("there is no such file");
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let rest = "";
  for await (const bytes of createReadStream(path)) {
    try {
      rest += decoder.decode(bytes, { stream: true });
    } catch {
      refuse("it is not saved as UTF-8");
    }
    const lines = rest.split(/\r\n?|\n/);
    rest = lines.pop() ?? "";
    if (rest.length > MAX_LINE) refuse("a line is longer than any event can be");
    yield* lines;
  }
  yield rest;
}

/** The events of an export, each checked as it is read. */
export async function* eventsIn(path: string): AsyncGenerator<Event> {
  function refuse(why: string): never {
    throw new FogaError(`${path} is not an exported space: ${why}.`, {
      next: "Give a file as `memory export` writes it: a heading, then one event a line.",
    });
  }

  let expected: number | undefined;
  let count = 0;
  function parsed<Schema extends z.ZodType>(schema: Schema, line: string): z.output<Schema> {
    const where = expected === undefined ? "in its heading" : `in event ${count + 1}`;
    assertUnambiguous(line, (why) => refuse(`${where}, ${why.replace("line 1, ", "").replace("line 1", "it")}`));
    const { data, error } = schema.safeParse(parse(line), { reportInput: true });
    return error ? refuse(`${where}, ${explainIssues(schema, error)}`) : data;
  }

  for await (const line of linesIn(path, refuse)) {
    if (line.trim() === "") continue;
    if (expected === undefined) expected = parsed(headingSchema, line).events;
    else {
      const event = parsed(eventSchema, line);
      if (event.version !== ++count) refuse(`event ${count} has the version ${event.version}`);
      yield event;
    }
  }
  if (count !== expected) refuse(expected ? `it has ${count} events, and its heading says ${expected}` : "it is empty");
}
