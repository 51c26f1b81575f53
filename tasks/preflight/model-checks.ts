import { openModel } from "../../agent/models/open.ts";
import { isSpent, modelBook } from "../../node/runner/model-book.ts";
import { type Checks, pass, warn } from "./check.ts";

export const modelChecks: Checks = {
  async settings({ config }, { env }) {
    const { provider, name, isRuleTable } = await openModel(config.runtime.model, env);
    return pass(
      isRuleTable ? "The stub needs no key." : `All that ${provider} needs for ${name} is set. It was not called.`,
    );
  },

  async budget(cell) {
    if (cell.config.runtime.model.provider === "stub") return pass("The stub's calls are free.");
    const book = await modelBook(cell, cell.store);
    const use = `${book.calls} of ${book.callLimit} calls and ${book.tokens} of ${book.tokenLimit} tokens are used.`;
    return isSpent(book) ? warn(`${use} No tender is taken until the UTC day ends.`) : pass(use);
  },
};
