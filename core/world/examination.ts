import { join } from "node:path";
import { z } from "zod";
import { saveJson } from "../files.ts";
import { sha256Jcs } from "../formats/json.ts";
import { readJsonFile } from "../formats/json-file.ts";
import { cacheDir } from "../places.ts";
import type { Book } from "./book.ts";

export const examinationSchema = z.object({
  ok: z.boolean().describe("No row failed"),
  mode: z.enum(["live", "replay"]),
  at: z.iso.datetime().describe("When the chain was read"),
  block: z.int(),
  summary: z.record(z.string(), z.int()).describe("How many rows had each verdict"),
});

/** What the doctor last found on this machine. It names no endpoint, because anyone may be shown it. */
type Examination = z.infer<typeof examinationSchema>;

type World = Pick<Book, "worldId" | "chainId" | "contracts">;

/** Named by all that was examined, so that a book with one address changed does not inherit the verdict. */
function pathOf({ worldId, chainId, contracts }: World): string {
  const addresses = Object.fromEntries(Object.entries(contracts).map(([id, { address }]) => [id, address]));
  return join(cacheDir(), "doctor", `${sha256Jcs({ worldId, chainId, addresses })}.json`);
}

export const saveExamination = (world: World, examination: Examination) =>
  saveJson(pathOf(world), examinationSchema.parse(examination));

export const lastExamination = (world: World): Promise<Examination | undefined> =>
  readJsonFile(pathOf(world), {
    noun: "a summary of the doctor's",
    schema: examinationSchema,
    next: "Run the doctor again.",
  }).catch(() => undefined);
