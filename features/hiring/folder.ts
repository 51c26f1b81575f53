import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { readJsonFile } from "../../core/formats/json-file.ts";
import { filesOf, textOf } from "../../core/packages/files.ts";
import { CHECKER_FILE } from "./checker.ts";
import { hiringFields } from "./post.ts";

const TASK_FILE = "task.json";
const BRIEF_FILE = "TASK.md";
const MAX_TEXT_BYTES = 65_536;

const { checker: _, deliverable: __, judgedBy, ...fields } = hiringFields;

const TASK = {
  noun: "a task",
  schema: z.strictObject({
    schema: z.literal("foga.hire/1"),
    ...fields,
    judgedBy: z.string().trim().toLowerCase().pipe(judgedBy.unwrap()).optional(),
  }),
  next: 'It needs "schema": "foga.hire/1", skill, packageHash, input and reward.',
};

/** A task folder as the input of `tender_post`. Only its three known files are read, since all of it becomes public. */
export async function readTaskFolder(folder: string) {
  const names = await readdir(folder).catch(({ code }: NodeJS.ErrnoException) => {
    throw new FogaError(`${folder} cannot be read as a folder (${code}).`, {
      next: `Name the folder that holds ${TASK_FILE}.`,
    });
  });
  const pathOf = (wanted: string) => {
    const alike = names.filter((name) => name.toLowerCase() === wanted.toLowerCase());
    if (alike.length > 1) throw new FogaError(`${folder} has both ${alike.join(" and ")}.`, { next: "Keep one." });
    return alike[0] && join(folder, alike[0]);
  };

  const task = await readJsonFile(pathOf(TASK_FILE) ?? join(folder, TASK_FILE), TASK);
  if (task === undefined) throw new FogaError(`${folder} has no ${TASK_FILE}.`, { next: TASK.next });

  const { schema: _, ...request } = task;
  return { ...request, checker: await textAt(pathOf(CHECKER_FILE)), deliverable: await textAt(pathOf(BRIEF_FILE)) };
}

/** The text goes into a document of our making, so it is the same however an editor ends its lines. */
async function textAt(path: string | undefined): Promise<string | undefined> {
  if (path === undefined) return undefined;
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile() || file.size > MAX_TEXT_BYTES) {
    throw new FogaError(`${path} is not an ordinary file of at most ${MAX_TEXT_BYTES} bytes.`);
  }
  const text = textOf(filesOf({ [path]: await readFile(path) }), path)
    .replace(/\r\n?/g, "\n")
    .trim();
  if (text === "" || text.includes("\0"))
    throw new FogaError(`${path} holds no UTF-8 text.`, { next: "Write it, or remove it." });
  return text;
}
