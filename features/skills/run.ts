import { z } from "zod";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { type Json, sha256Text } from "../../core/formats/json.ts";
import { QUICKJS_PROFILE } from "../../core/sandbox/manifest.ts";
import { checkInput } from "../../core/sandbox/run.ts";
import { resultHashOf } from "../../core/standards/tenders/hashlock.ts";
import { committedTask, runReceipt, type TaskDocument } from "../../core/standards/tenders/task-document.ts";
import { write } from "../../node/capability.ts";
import { refusalOf } from "../../node/catalog/refusals.ts";
import type { Cell } from "../../node/cell.ts";
import { hash, integer, jsonObject } from "../../node/fields.ts";
import { executeHeld } from "./execute.ts";
import { permittedPackage, skillName } from "./packages.ts";
import { endingOf, runJobId } from "./run-jobs.ts";
import { saveRun } from "./runs.ts";
import { canStandIn } from "./stand-in.ts";

async function taskOf({ world: { tenders } }: Cell, tokenId: bigint): Promise<TaskDocument | null> {
  const id = [tokenId] as const;
  const found = await unlessReverted(
    Promise.all([tenders.token.read("taskURI", id), tenders.token.read("taskOf", id)]),
  );
  if (found === null) throw new FogaError(`There is no tender ${tokenId}.`);
  return committedTask(...found);
}

function inputOf(task: TaskDocument | null, tokenId: bigint | undefined): Json {
  if (tokenId === undefined) throw new FogaError("Give the skill's input, or the tokenId of a tender that has one.");
  if (task === null) throw new FogaError(`Tender ${tokenId} has no task to take the input from.`);
  return task.input;
}

export const skillRun = write({
  name: "skill_run",
  title: "Run a skill",
  description:
    "Runs one of the cell's skills and stores the answer. Nothing goes on chain. For a tender, call it " +
    "after tender_precheck with its skill and tokenId, then give the resultHash to tender_submit. Keep the answer to " +
    "yourself: whoever knows it can take the reward.",
  ercs: [8338, 8414],
  visibility: "caller",
  input: z.strictObject({
    skill: skillName.describe("The skill's name, as in skill_list or the tender's task"),
    input: jsonObject(2 ** 20)
      .optional()
      .describe("The skill's input. With a tokenId it defaults to the task's own"),
    tokenId: integer.optional().describe("The tender that this run is for"),
  }),
  output: z.object({
    packageHash: hash,
    answer: z.string().describe("The report's canonical text"),
    answerHash: z.string(),
    resultHash: z.string().describe("What tender_submit takes"),
    report: z.unknown(),
    runReceipt: z.record(z.string(), z.unknown()).nullable().describe("Null without a tokenId"),
    elapsedMs: z.number(),
  }),

  jobIdOf: runJobId,

  async plan({ skill, input: given, tokenId }, context) {
    const { cell } = context;
    const task = tokenId === undefined ? null : await taskOf(cell, tokenId);
    const input = given ?? inputOf(task, tokenId);
    const runnable = await permittedPackage(context, skill).catch((error) => {
      throw refusalOf(error, "skill");
    });
    await checkInput(runnable, input);
    const { packageHash } = runnable;
    const namesAnother = task?.skill === skill && task.packageHash !== packageHash;
    const standsFor = namesAnother && (await canStandIn(cell, runnable, task)) ? task.packageHash : undefined;
    const effects = { isOutsideRun: runnable.entry.profile !== QUICKJS_PROFILE };
    return { terms: { skill, packageHash, standsFor, input, tokenId, createdAt: Date.now() }, effects };
  },

  async conclude(terms, { cell, caller, jobId }) {
    const { skill, input, tokenId } = terms;
    const { report, elapsedMs, ...ran } = await executeHeld(cell, skill, input, terms.standsFor).catch((error) => {
      throw endingOf(error, terms);
    });
    const { packageHash, answer, worker } = ran;
    const hashes = { answerHash: sha256Text(answer), resultHash: resultHashOf(answer, cell.address) };
    await saveRun(cell.store, { ...ran, ...hashes, jobId, caller: caller.id, skill, input, tokenId });

    const { answerHash } = hashes;
    const run = { chainId: cell.world.chainId, task: { skill, packageHash, input }, fulfiller: cell.address, worker };
    return {
      packageHash,
      answer,
      answerHash,
      resultHash: hashes.resultHash,
      report,
      runReceipt: tokenId === undefined ? null : runReceipt({ ...run, tokenId, answerHash }),
      elapsedMs,
    };
  },

  preview: ({ packageHash }) => ({
    packageHash,
    answer: "",
    answerHash: "0x",
    resultHash: "0x",
    report: null,
    runReceipt: null,
    elapsedMs: 0,
  }),
});
