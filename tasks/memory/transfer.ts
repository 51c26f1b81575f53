import { existsSync } from "node:fs";
import { open, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { pagesOf } from "../../agent/memory/pages.ts";
import { FogaError } from "../../core/errors.ts";
import { assertWritable } from "../../core/files.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import { perceive } from "../../node/runner/runner.ts";
import { callerOf } from "../capabilities/caller.ts";
import { eventsIn, type headingSchema } from "./files.ts";

const PROGRESS_EVERY_MS = 2000;

const versioned = z.object({ version: z.int() });
const page = z.object({ events: z.array(versioned.loose()) });

const ask = (catalog: Catalog, name: string, input: object) =>
  perceive(() => catalog.invoke(name, input, callerOf({})), name);

/** Writes the space as it is now, and gives the number of its events. */
export async function exportSpace(catalog: Catalog, space: string, path: string): Promise<number> {
  if (existsSync(path)) throw new FogaError(`${path} is there already.`, { next: "Name a new file." });
  const { version } = versioned.parse(await ask(catalog, "memory_status", { space, limit: 1 }));
  await assertWritable(path);

  async function* lines() {
    yield `${JSON.stringify({ schema: "foga.memory/1", events: version } satisfies z.output<typeof headingSchema>)}\n`;
    for (let past = 0; past < version; ) {
      const { events } = page.parse(await ask(catalog, "memory_export", { space, past }));
      for (const event of events.slice(0, version - past)) yield `${JSON.stringify(event)}\n`;
      past += events.length;
    }
  }
  const file = await open(path, "wx", 0o600);
  await pipeline(lines, file.createWriteStream({ flush: true })).catch(async (error) => {
    // Half an export would pass for a backup, and stand in the way of the next try.
    await rm(path);
    throw error;
  });
  return version;
}

/** Reads the file through first, so that a damaged one changes nothing. Gives the number of its events. */
export async function importSpace(
  catalog: Catalog,
  space: string,
  path: string,
  onProgress: (done: number, all: number) => void = () => {},
): Promise<number> {
  let all = 0;
  for await (const _ of eventsIn(path)) all++;

  let [done, toldAt] = [0, Date.now()];
  for await (const events of pagesOf(eventsIn(path))) {
    await ask(catalog, "memory_import", { space, events });
    done += events.length;
    if (Date.now() - toldAt < PROGRESS_EVERY_MS) continue;
    toldAt = Date.now();
    onProgress(done, all);
  }
  return all;
}
