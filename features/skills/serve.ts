import type { Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import { quote } from "../../core/formats/quote.ts";
import type { SkillPackage } from "../../core/packages/skill.ts";
import { inMiB } from "../../core/sandbox/limits.ts";
import { atomically } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import { keepContent, MAX_CONTENT_BYTES, servedContent } from "../content/content.ts";
import { heldPackage } from "./packages.ts";

/** As many as a node lets one client download at a stretch, by default. */
const MAX_FILES = 5000;

export function requireServable({ files }: SkillPackage): void {
  if (files.size > MAX_FILES) {
    throw new FogaError(`The skill has over ${MAX_FILES} files, so no cell could fetch it.`, { next: "Join some." });
  }
  for (const [path, { length }] of files) {
    if (length <= MAX_CONTENT_BYTES) continue;
    throw new FogaError(`${quote(path)} is over ${inMiB(MAX_CONTENT_BYTES)}, so no cell could fetch it.`, {
      next: "Split it, or leave it out.",
    });
  }
}

/**
 * Puts a held skill's objects among what the node serves, for good: a judge may need a version long after the next.
 * An edited folder or a full store is no reason to fail work that is done, so it is logged, and tried again when the
 * cell next opens.
 */
export async function serveHeld(cell: Cell, { name, packageHash }: { name: string; packageHash: Hex }) {
  if (await servedContent(cell.store, packageHash)) return true;
  try {
    const skill = await heldPackage(cell, name);
    if (skill.packageHash !== packageHash) throw new FogaError("Its folder has changed.");
    await atomically(cell.store, async (store) => {
      for (const bytes of skill.objects.values()) await keepContent({ ...cell, store }, bytes);
    });
    return true;
  } catch (error) {
    if (!(error instanceof FogaError)) throw error;
    cell.log.warn({ skill: name, reason: error.message, next: error.next }, "A skill's package is not served");
    return false;
  }
}
