import type { Hex } from "viem";
import { Refusal } from "../gate.ts";
import type { WriteRequest } from "./write.ts";

/** The id without the number of its attempt or completion. */
const stemOf = (id: string) => id.replace(/:c?\d+$/, "");

/**
 * The id of a request's job. Ids with a colon are the node's, and can be foreseen. Whoever could take one for other
 * work would pass a due off as done, or block a heartbeat or a revocation. So a caller may name one only for a job
 * that exists, or for the work that it stands for.
 */
export async function jobIdFor({ capability, input, context, jobId }: WriteRequest, inputHash: Hex): Promise<string> {
  if (jobId !== undefined) return jobId;
  const { cell, caller } = context;
  const named = input.jobId;
  const isTrusted = caller.entrance === "watcher" || caller.entrance === "cli";
  if (named && (isTrusted || !named.includes(":") || (await cell.store.jobs.find(named)))) return named;

  const own = (await capability.jobIdOf?.(input, context)) ?? `${capability.name}:${inputHash.slice(2, 26)}`;
  if (named === undefined || `${named}:`.startsWith(`${stemOf(own)}:`)) return named ?? own;
  throw new Refusal("input", "jobId: ids with a colon are the node's own. Give one without, or none.");
}
