import { z } from "zod";
import { type Json, keccakText } from "../../core/formats/json.ts";
import { Undecided } from "../../core/sender/job.ts";
import { type Context, write } from "../../node/capability.ts";
import { refusalOf } from "../../node/catalog/refusals.ts";
import { jsonObject } from "../../node/fields.ts";
import { type Proposal, Refusal } from "../../node/gate.ts";
import { showSpends, summaryOf } from "../../node/governance/summary.ts";
import { totalOf } from "../../node/governance/uses.ts";

const MAX_STEPS = 16;
/** The step is out, or nothing was decided, so the plan waits where it is. */
const UNDECIDED = ["pending", "unavailable"];

const step = z.strictObject({
  capability: z.string().trim().toLowerCase().max(64),
  input: jsonObject(2 ** 16).default({}),
});

const stepView = z.object({
  capability: z.string(),
  summary: z.string(),
  isIrreversible: z.boolean(),
  answer: z.unknown().describe("As the capability gives it. Null if the step was not reached"),
});

export const planRun = write({
  name: "plan_run",
  title: "Run several acts as one plan",
  description:
    "Checks several acts together, against your lease and the whole budget, and only then runs them in order. It stops " +
    "at the first that fails, and undoes nothing. Each must be possible now, so none can need an earlier one's result. " +
    "Simulate it to see the total and what cannot be undone.",
  ercs: [],
  visibility: "caller",
  input: z.strictObject({ steps: z.array(step).min(1).max(MAX_STEPS).describe("Each is {capability, input}") }),
  output: z.object({ isComplete: z.boolean(), pays: z.array(z.string()), steps: z.array(stepView) }),

  async plan({ steps: asked }, context) {
    const proposals: Proposal[] = [];
    const concerns: string[] = [];
    const steps = [];
    for (const [index, { capability, input }] of asked.entries()) {
      const { proposal, concerns: own } = await assess(capability, input, [...proposals], context);
      proposals.push(proposal);
      concerns.push(...own.map((concern) => `Step ${index + 1}: ${concern}`));
      steps.push({ capability, input, summary: summaryOf(proposal, context), isIrreversible: proposal.isIrreversible });
    }

    const pays = showSpends(context.cell, totalOf(proposals.map(({ spends }) => spends)));
    const says = steps.map(({ summary }, index) => `Step ${index + 1}: ${summary}`).join(" ");
    // A job that is resumed knows only its caller's id, and the steps need all of it.
    return {
      terms: { steps, pays, caller: context.caller },
      effects: { says, needsApproval: concerns.join(" ") || undefined },
    };
  },

  async conclude({ steps, pays, caller }, { catalog, jobId: plan }) {
    const answers: Json[] = [];
    let isComplete = true;
    for (const [index, { capability, input, summary }] of steps.entries()) {
      const jobId = "jobId" in input ? undefined : `plan:${keccakText(plan).slice(2, 26)}:${index + 1}`;
      const answer = await catalog.invoke(capability, input, caller, { jobId, partOf: { plan, summary } });
      if (!answer.ok && UNDECIDED.includes(answer.gate)) throw new Undecided(`Step ${index + 1}: ${answer.reason}`);

      answers.push(answer);
      isComplete = answer.ok;
      if (!isComplete) break;
    }
    return { isComplete, pays, steps: steps.map((each, index) => ({ ...each, answer: answers[index] ?? null })) };
  },

  preview: ({ steps, pays }) => ({ isComplete: false, pays, steps: steps.map((each) => ({ ...each, answer: null })) }),
});

async function assess(name: string, input: Record<string, Json>, earlier: Proposal[], { catalog, caller }: Context) {
  try {
    const found = catalog.find(name);
    const isStep = found?.action === "act" && found.conclude && !found.isGovernance && name !== "plan_run";
    if (!isStep || "as" in input) throw new Refusal("input", "A step is one of the cell's own acts, and this is not.");
    return await catalog.assess(name, input, caller, earlier);
  } catch (error) {
    const { gate, message, isPassing } = refusalOf(error, "input");
    throw new Refusal(gate, { reason: `Step ${earlier.length + 1} (${name}): ${message}`, isPassing });
  }
}
