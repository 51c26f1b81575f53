import { type Model, ModelFailure } from "../../../agent/models/model.ts";
import { SkillError } from "../../../core/sandbox/executor.ts";
import type { Cell } from "../../../node/cell.ts";
import { claimCall, countTokens } from "../../../node/runner/model-book.ts";

/** A model for a skill's run: each call counts against the cell's day, and none is made once that is spent. */
export const budgeted = (cell: Cell, model: Model): Model => ({
  ...model,
  async respond(prompt, signal) {
    if (!(await claimCall(cell))) throw new SkillError("limit", "The cell's model budget for this UTC day is spent.");

    const reply = await model.respond(prompt, signal).catch(async (error: unknown) => {
      if (error instanceof ModelFailure) await countTokens(cell, error.tokens);
      throw error;
    });
    await countTokens(cell, reply.tokens);
    return reply;
  },
});
