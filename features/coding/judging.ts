import { setTimeout as sleep } from "node:timers/promises";
import { FogaError } from "../../core/errors.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { quote } from "../../core/formats/quote.ts";
import type { Cell } from "../../node/cell.ts";
import { readContent } from "../content/content.ts";
import type { Finding, Judging } from "../tenders/judging.ts";
import { CHECKS_PROFILE, type CodeInput, codeAnswer, codeInput, isCodingOpen, keyOf, sourceOf } from "./terms.ts";

/** The judge's other rulings wait for this one, so longer checks go on by themselves and are asked for again. */
const PATIENCE_MS = 60_000;

const underWay = new Map<string, Promise<Finding>>();

/** The buyer's checks decide, on a clean copy in the command sandbox. The worker's harness has run them already. */
export const byChecks: Judging = {
  profile: CHECKS_PROFILE,

  // The checks run the patch's own code, which can end them with 0 or disarm their assertions.
  doubtOf: ({ config }) =>
    config.policy.hiring.paysPatchesUnread ? undefined : "Every check passed. A patch can fool them, so read it.",

  async judge({ task, answer }, cell) {
    const { data: input } = codeInput.safeParse(task.input);
    if (input === undefined) return { verdict: "fail", reason: "The task names checks, but is no coding task." };
    const patch = patchIn(answer);
    if (patch === undefined) return { verdict: "fail", reason: 'The answer is not {"patch": "..."}.' };
    // Closing the group must not make a buyer reject good work on what it has already posted.
    if (!isCodingOpen(cell) && !(await readContent(cell.store, input.snapshot.hash))) {
      throw new FogaError("The group coding is closed, so this cell runs no stranger's checks.");
    }

    const key = `${cell.address}:${keyOf(input)}:${sha256Text(patch)}`;
    const checking = underWay.get(key) ?? check(cell, input, patch);
    underWay.set(key, checking);
    const ended = checking.then(
      () => true,
      () => true,
    );
    if (!(await Promise.race([ended, sleep(PATIENCE_MS, false, { ref: false })]))) {
      throw new FogaError("The checks are still running.", { next: "A running node rules when they end." });
    }
    underWay.delete(key);
    return checking;
  },
};

function patchIn(answer: string): string | undefined {
  try {
    return codeAnswer.parse(JSON.parse(answer)).patch;
  } catch {
    return undefined;
  }
}

async function check(cell: Cell, input: CodeInput, patch: string): Promise<Finding> {
  const { verifyOn } = await import("./rebuild.ts");
  const { verdict, reason } = await verifyOn(await sourceOf(cell, input), patch);
  if (verdict === "Incomplete") throw new FogaError(reason);
  return { verdict: verdict === "Accepted" ? "pass" : "fail", reason: `${verdict}: ${quote(reason)}` };
}
