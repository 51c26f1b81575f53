import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { FogaError } from "../core/errors.ts";
import { isWithin } from "../core/files.ts";
import type { Cell } from "./cell.ts";

export const realPathOf = (path: string) => realpath(path).catch(() => resolve(path));

/** Refuses a hosted cell any folder but its own, in the same words whether or not that folder exists. */
export async function refuseOutsideWork({ workDir }: Cell, folder: string): Promise<void> {
  if (workDir === undefined || isWithin(await realPathOf(workDir), await realPathOf(folder))) return;
  throw new FogaError(`This cell is hosted, so it uses no folder outside ${workDir}.`);
}
