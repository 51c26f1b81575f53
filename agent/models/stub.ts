import { z } from "zod";
import type { Message, Model, ToolUse } from "./model.ts";

const situation = z.object({
  tenders: z.array(z.object({ tokenId: z.string(), skill: z.string().nullable(), state: z.string() })),
});

const answer = z.object({
  ok: z.boolean(),
  gate: z.string().optional(),
  jobId: z.string().optional(),
  output: z.object({ resultHash: z.string().optional() }).optional(),
});

type Tender = z.output<typeof situation>["tenders"][number];
type Answer = z.output<typeof answer>;
type Call = Pick<ToolUse, "name" | "input">;

/** The rule table: the calls that take one tender, each made on the answer to the last. */
function* stepsFor({ tokenId, skill }: Tender): Generator<Call, void, Answer> {
  if (!(yield { name: "tender_inspect", input: { tokenId } }).ok) return;
  if (!(yield { name: "tender_precheck", input: { tokenId } }).ok) return;

  const run = yield { name: "skill_run", input: { skill, tokenId } };
  if (!run.ok) return;

  const input = { tokenId, resultHash: run.output?.resultHash };
  const { gate, jobId } = yield { name: "tender_submit", input };
  // A transaction can fail for a cause that passes, such as a suspension in the same block, but its job stays failed.
  if (gate === "execution") yield { name: "tender_submit", input: { ...input, jobId: `${jobId}:again` } };
}

/** Replays the rules over the conversation, lowest id first, up to the first call that has no answer yet. */
function nextCall(messages: readonly Message[]): ToolUse | undefined {
  const [opening] = messages;
  if (opening?.role !== "user") return undefined;

  const { tenders } = situation.parse(JSON.parse(opening.blocks.map(({ text }) => text).join("")));
  const waiting = tenders.filter(({ state }) => state === "open" || state === "eligible");
  const results = messages.flatMap((message) => (message.role === "tool" ? message.blocks : []));

  for (const tender of waiting.toSorted((a, b) => Number(BigInt(a.tokenId) - BigInt(b.tokenId)))) {
    const steps = stepsFor(tender);
    for (let step = steps.next(), serial = 1; !step.done; serial++) {
      const id = `stub_${tender.tokenId}_${serial}`;
      const result = results.find((each) => each.id === id);
      if (result === undefined) return { type: "tool-use", id, ...step.value };
      step = steps.next(answer.parse(result.output));
    }
  }
  return undefined;
}

/** Takes every tender that the gates let it. It has no memory and reads no prose: one prompt always gets one reply. */
export const stub: Model = {
  provider: "stub",
  name: "rules",
  isRuleTable: true,
  respond: async ({ messages }) => ({
    blocks: [nextCall(messages) ?? { type: "text", text: "Nothing is left to do." }],
    tokens: 0,
  }),
};
