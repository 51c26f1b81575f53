import { removeCopy } from "../../agent/harness/copy.ts";
import { driveRun } from "../../agent/harness/drive.ts";
import { removeLock } from "../../agent/harness/lock.ts";
import { startRun } from "../../agent/harness/start.ts";
import { workspaceDir } from "../../agent/harness/workspace.ts";
import { recordQualification, standingOf, type TrialResult } from "../../agent/models/local/qualification.ts";
import { serveProfile } from "../../agent/models/local/stack.ts";
import { TEST_FILE, TRIALS, type Trial } from "../../agent/models/local/trials.ts";
import type { Model } from "../../agent/models/model.ts";
import { FogaError } from "../../core/errors.ts";
import type { Database } from "../../core/store/schema.ts";
import { IN_MEMORY } from "../../core/store/sqlite.ts";
import { openStore } from "../../core/store/store.ts";
import { withRebuilt } from "../../features/coding/rebuild.ts";
import { command, EXIT } from "../terminal.ts";
import { profileNamed, progressOn, standingLabel } from "./model.ts";

const LIMITS = { turns: 20, repairs: 2, seconds: 1800 };

export default (args: { profile?: string; cacheDir?: string; json: boolean }) =>
  command(args.json, async (terminal) => {
    const profile = await profileNamed(args.profile);
    const served = await serveProfile(profile, { cacheDir: args.cacheDir, onProgress: progressOn(terminal) });
    const results: TrialResult[] = [];
    const store = await openStore(IN_MEMORY);
    try {
      for (const trial of TRIALS) {
        terminal.line(`Trial ${results.length + 1} of ${TRIALS.length}: ${trial.name}`);
        const result = await attempt(store.cell("trials").db, served.model, trial);
        terminal.line("  ", result.isPassed ? ["Pass", "green"] : ["Fail", "red"], ` ${result.detail}`);
        results.push(result);
      }
    } finally {
      await Promise.all([served.close(), store.close()]);
    }

    await recordQualification(profile, results);
    const { isQualified, why } = await standingOf(profile);
    terminal.line(`${why}, and is `, standingLabel(isQualified), ".");
    terminal.document({ profile: profile.name, isQualified, results });
    if (!isQualified) process.exitCode = EXIT.failedCheck;
  });

/** An ordinary run, which passes if its candidate is accepted. Nobody completes it, and its history is not kept. */
function attempt(db: Database, model: Model, { name, goal, files, test }: Trial): Promise<TrialResult> {
  const assignment = { goal, checks: [`node ${TEST_FILE}`], checkSeconds: 60, protected: [TEST_FILE] };
  const sources = Object.entries({ ...files, [TEST_FILE]: test }).map(([path, text]) => ({
    path,
    isExecutable: false,
    bytes: Buffer.from(text),
  }));

  return withRebuilt({ assignment, files: sources }, async ({ repository, task }) => {
    const id = await startRun(db, repository, task, LIMITS);
    const { status, cause, reason = "", used } = await driveRun(db, id, { repository, model });
    await removeCopy(workspaceDir(id)).then(() => removeLock(id));
    if (cause === "infrastructure") throw new FogaError(`The trial ${name} could not be verified. ${reason}`);

    const isPassed = status === "accepted";
    return { trial: name, isPassed, detail: isPassed ? `in ${used.turns} turns and ${used.tokens} tokens` : reason };
  });
}
