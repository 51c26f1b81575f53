import type { Hex } from "viem";
import { Refusal } from "../gate.ts";
import type { Catalog } from "./catalog.ts";
import type { WriteRequest } from "./write.ts";

/** Begins the id of each job by which a watcher pursues a due. */
export const DUE = "due";

/** The id without the number of its attempt or completion. */
const stemOf = (id: string) => id.replace(/:c?\d+$/, "");

/** The node begins its own ids with `due:`, or with a capability's name or the first word of one, and a colon. */
function isNodes(id: string, { names }: Catalog): boolean {
  const [word] = id.split(":");
  return word !== id && [DUE, ...names].some((name) => `${name}_`.startsWith(`${word}_`));
}

/**
 * The id of a request's job. The node's own ids can be foreseen, and whoever could take one for other work would
 * block a due, a heartbeat or a revocation. So a caller may name one only for a job that exists, or for the work that
 * it stands for.
 */
export async function jobIdFor({ capability, input, context, jobId }: WriteRequest, inputHash: Hex): Promise<string> {
  if (jobId !== undefined) return jobId;
  const { cell, caller, catalog } = context;
  const named = input.jobId;
  const isTrusted = caller.entrance === "watcher" || caller.entrance === "cli";
  if (named && (isTrusted || !isNodes(named, catalog) || (await cell.store.jobs.find(named)))) return named;

  const own = (await capability.jobIdOf?.(input, context)) ?? `${capability.name}:${inputHash.slice(2, 26)}`;
  if (named === undefined || `${named}:`.startsWith(`${stemOf(own)}:`)) return named ?? own;
  throw new Refusal(
    "input",
    `jobId: ids that begin with ${named.split(":")[0]}: are the node's own. Give another, or none.`,
  );
}
