import { hash } from "node:crypto";
import type { Hex } from "viem";
import {
  type Message,
  type Model,
  ModelFailure,
  type Prompt,
  type Reply,
  type ToolResult,
  type ToolUse,
} from "../../agent/models/model.ts";
import type { Answer } from "../catalog/answer.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Proposer } from "../catalog/decisions.ts";
import type { Agenda, Ending, Step } from "./agenda.ts";
import { claimCall, countTokens } from "./model-book.ts";
import { RUNNER, resultOf, without } from "./tools.ts";

type Setting = { catalog: Catalog; model: Model; withheld: Agenda["withheld"]; signal: AbortSignal };

export type Conversation = Awaited<ReturnType<typeof converse>>;

/** After this a slow act is answered `pending` and goes on by itself, so that it holds up no other work. */
const PATIENCE_MS = 30_000;
/** A proposal, and one revision of it. */
const MAX_REFUSALS = 2;

export const hashOf = (value: unknown): Hex => `0x${hash("sha256", JSON.stringify(value))}`;

const wasAllowed = (answer: Answer) => answer.ok || ["pending", "held", "execution"].includes(answer.gate);

/** Lets a model call tools until it has no more to say, meets a limit or fails. All that it proposes meets the gates. */
export async function converse({ catalog, model, withheld, signal }: Setting, opening: Prompt) {
  const { cell } = catalog;
  const { maxToolCallsPerTick, maxActsPerTick } = cell.config.runtime.model;
  const messages: Message[] = [...opening.messages];
  const steps: Step[] = [];
  const counts = { modelCalls: 0, tokens: 0, toolCalls: 0, acts: 0 };
  const refusals = new Map<string, number>();

  const isAtLimit = () =>
    signal.aborted ||
    (!model.isRuleTable && (counts.toolCalls >= maxToolCallsPerTick || counts.acts >= maxActsPerTick));

  async function ask(prompt: Prompt): Promise<Reply | ModelFailure> {
    const reply = await model.respond(prompt, signal).catch((error: unknown) => {
      if (error instanceof ModelFailure) return error;
      throw error;
    });
    counts.modelCalls++;
    counts.tokens += reply.tokens;
    if (!model.isRuleTable) await countTokens(cell, reply.tokens);
    return reply;
  }

  async function answerTo({ name, input: given }: ToolUse, proposer: Proposer): Promise<Answer> {
    if (isAtLimit()) return { ok: false, gate: "limit", reason: "This tick has no more calls." };
    counts.toolCalls++;

    const capability = catalog.find(name);
    const input = given?.constructor === Object ? without(given, capability && withheld[name]) : given;
    const aim = `${name}:${Object(input).tokenId}`;
    const refused = refusals.get(aim) ?? 0;
    if (refused >= MAX_REFUSALS) return { ok: false, gate: "limit", reason: "This was refused twice. Leave it." };

    const answer = await catalog.invoke(name, input, RUNNER, { model: proposer, patienceMs: PATIENCE_MS });
    steps.push({ capability: capability?.name ?? null, input, answer });
    if (capability === undefined || capability.action === "read") return answer;

    if (!answer.ok) refusals.set(aim, refused + 1);
    if (capability.conclude && wasAllowed(answer)) counts.acts++;
    return answer;
  }

  const ended = (ending: Ending, failure?: string) => ({ ending, failure, messages, steps, counts });

  while (!isAtLimit() && (model.isRuleTable || (await claimCall(cell)))) {
    const prompt = { ...opening, messages: [...messages] };
    const reply = await ask(prompt);
    if (reply instanceof ModelFailure) return signal.aborted ? ended("limit") : ended("failure", reply.message);
    messages.push({ role: "assistant", blocks: reply.blocks });

    const calls = reply.blocks.filter((block) => block.type === "tool-use");
    if (calls.length === 0) return ended("done");

    const hashes = { promptHash: hashOf(prompt), responseHash: hashOf(reply.blocks) };
    const results: ToolResult[] = [];
    for (const call of calls) {
      const answer = await answerTo(call, { provider: model.provider, model: model.name, ...hashes });
      results.push({
        type: "tool-result",
        id: call.id,
        name: call.name,
        output: resultOf(answer),
        isError: !answer.ok,
      });
    }
    messages.push({ role: "tool", blocks: results });
  }
  return ended("limit");
}
