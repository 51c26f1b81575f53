import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { EndpointError } from "../../core/chain/endpoints.ts";
import { FogaError } from "../../core/errors.ts";
import { type Json, keccakJcs } from "../../core/formats/json.ts";
import { SkillError } from "../../core/sandbox/executor.ts";
import { attemptAt } from "../../core/store/attempts.ts";
import type { Job } from "../../core/store/jobs.ts";
import type { Context } from "../../node/capability.ts";
import { findHeld } from "./held.ts";

// When a run's stored ending answers a request, and when the skill runs again.

export const CUT_SHORT = "The run was cut short, and asking again without a jobId starts it anew.";

/** How long a run waits for its endpoint to come back. A block that is pruned never does. */
const PATIENCE_MS = 600_000;

type Request = { skill: string; input?: Json; tokenId?: bigint };

const tagOf = (value: Json) => keccakJcs(value).slice(2, 18);

/** The same request gets the stored answer for as long as the skill would read the same package, files and block. */
export async function runJobId({ skill, input, tokenId }: Request, { cell, caller }: Context): Promise<string> {
  const request = `skill_run:${tagOf({ caller: caller.id, skill, input, tokenId: tokenId?.toString() })}`;
  const unfinished = (await cell.store.jobs.open()).find(({ id }) => id.startsWith(request));
  if (unfinished) return unfinished.id;

  const isPinned = tokenId !== undefined || Object.hasOwn(Object(input), "block");
  const surroundings = tagOf({
    packageHash: (await findHeld(cell.store, skill))?.packageHash,
    files: await stampsIn(cell.config.skills.inputDir),
    block: isPinned ? undefined : cell.chain.pin.block.toString(),
  });
  return attemptAt(cell.store.jobs, `${request}:${surroundings}`, ({ error }) => !error?.endsWith(CUT_SHORT));
}

async function stampsIn(dir: string) {
  const names = await readdir(dir).catch(() => []);
  return Promise.all(
    names.map(async (name) => {
      const file = await stat(join(dir, name)).catch(() => undefined);
      return { name, size: file?.size, changedAt: file?.ctimeMs };
    }),
  );
}

/**
 * What a run's failure does to its job. The skill's own verdict stands. An endpoint's failure leaves the job open for
 * a while. Anything else, such as a reorganization or a slow endpoint using up the time, may go better another time.
 */
export function endingOf(error: unknown, { createdAt }: Pick<Job, "createdAt">): unknown {
  if (!(error instanceof FogaError)) return error;
  if (error instanceof EndpointError && Date.now() - createdAt < PATIENCE_MS) return error;

  const isVerdict = error instanceof SkillError && error.fault !== "limit";
  const sentences = [error.message, error.next, isVerdict ? undefined : CUT_SHORT];
  return new FogaError(sentences.filter(Boolean).join(" "), { cause: error });
}
