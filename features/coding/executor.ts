import { openModel } from "../../agent/models/open.ts";
import { explainIssues } from "../../core/formats/schema-issues.ts";
import { answerOf, withinTime } from "../../core/sandbox/answer.ts";
import { SkillError, type SkillExecutor } from "../../core/sandbox/executor.ts";
import { takingTurns } from "../../core/turns.ts";
import type { Cell } from "../../node/cell.ts";
import { budgeted } from "../skills/executors/budgeted.ts";
import { CODE_SKILL, codeInput, isCodingOpen } from "./terms.ts";

const USUAL_TIMEOUT_MS = 30 * 60_000;

const inTurn = takingTurns(2);

/** Has the cell's model work on a stranger's repository in the coding harness. The answer is a patch that passed. */
export function codeExecutor(cell: Cell): SkillExecutor {
  async function requireModel() {
    if (!isCodingOpen(cell)) {
      throw new SkillError("unsupported", "Coding runs a stranger's commands, and the group coding is closed.", {
        next: "The owner opens it with `foga cell group_open --group coding`.",
      });
    }
    const model = await openModel(cell.config.runtime.model, cell.env);
    if (!model.isRuleTable) return budgeted(cell, model);
    throw new SkillError("unsupported", "Coding is done by a model, and the cell has none.", {
      next: "Set runtime.model in the cell's file.",
    });
  }

  return {
    timeoutMs: USUAL_TIMEOUT_MS,
    check: async () => void (await requireModel()),

    async run(_, { input: given, timeoutMs = USUAL_TIMEOUT_MS }) {
      const model = await requireModel();
      const { data: input, error } = codeInput.safeParse(given, { reportInput: true });
      if (error) throw new SkillError("unsupported", `That is no coding task: ${explainIssues(codeInput, error)}.`);

      const { patchFor } = await import("./work.ts");
      const patch = await inTurn(() =>
        withinTime({ name: CODE_SKILL, timeoutMs }, (signal) => patchFor(cell, input, { model, timeoutMs, signal })),
      );
      return answerOf(CODE_SKILL, JSON.stringify({ patch }));
    },
  };
}
