import { createInterface } from "node:readline/promises";
import { DEFAULT_LIMITS, type Limits } from "../../agent/harness/events.ts";
import { startRun } from "../../agent/harness/start.ts";
import { FogaError } from "../../core/errors.ts";
import { WEEK } from "../../core/time.ts";
import { PROGRAM } from "../invocation.ts";
import { canAsk } from "../wallet/passphrase.ts";
import { atDesk, latestResumable, withRepository } from "./desk.ts";
import { countOf, drive, resume, type WorkArguments } from "./drive.ts";
import { type Given, limitOptions, termOptions } from "./options.ts";
import { brief, tellTask } from "./report.ts";
import { shelfOf, type TermArguments, taskFrom } from "./terms.ts";

type Arguments = TermArguments & WorkArguments & Given<typeof limitOptions>;

export default (args: Arguments) =>
  atDesk(args, async (desk) => {
    const { store, terminal } = desk;
    // A mistyped subcommand must not start paid work.
    if (/^[a-z-]+$/i.test(args.goal ?? "")) {
      throw new FogaError(`"${args.goal}" is no command, and too short for a goal.`, {
        next: `See \`${PROGRAM} code --help\`.`,
      });
    }
    const isNew =
      args.goal !== undefined || [...termOptions, ...limitOptions].some(({ name }) => args[name] !== undefined);
    const paused = isNew ? undefined : await latestResumable(desk);
    if (paused) return resume(desk, paused, args);

    const limits = limitsOf(args);
    await withRepository(process.cwd(), async (repository) => {
      const selected = await shelfOf(store, repository.root).selected();
      const goal = args.goal ?? (selected ? undefined : await askGoal());
      // A new goal takes the selected task's terms, and starts from the present commit.
      const draft = goal === undefined ? selected : { ...selected, base: undefined };
      const task = await taskFrom(desk, repository, { ...args, goal }, draft);
      tellTask(terminal, task);

      const { uncommitted } = await repository.state();
      if (uncommitted.length > 0) {
        terminal.line([`The worker will not see your uncommitted changes: ${brief(uncommitted.join(", "))}`, "yellow"]);
      }
      await drive(desk, repository, args, { begin: () => startRun(store.db, repository, task, limits) });
    });
  });

const limitsOf = (args: Arguments): Limits => ({
  turns: countOf("--max-turns", args.maxTurns) ?? DEFAULT_LIMITS.turns,
  tokens: countOf("--max-tokens", args.maxTokens) ?? DEFAULT_LIMITS.tokens,
  seconds: countOf("--max-seconds", args.maxSeconds, 1, Number(WEEK)) ?? DEFAULT_LIMITS.seconds,
  repairs: countOf("--max-repairs", args.maxRepairs, 0) ?? DEFAULT_LIMITS.repairs,
});

async function askGoal(): Promise<string | undefined> {
  if (!canAsk()) return undefined;
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question("What is the goal? ").catch(() => undefined);
  prompt.close();
  return answer;
}
