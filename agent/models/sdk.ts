import { APICallError, generateText, jsonSchema, type LanguageModel, type ModelMessage, RetryError } from "ai";
import { messageOf } from "../../core/errors.ts";
import { type Message, type Model, ModelFailure, type Prompt, type Provider, type Reply } from "./model.ts";

type Settings = { provider: Provider; name: string; apiKey: string | undefined; timeoutSeconds: number };

const MAX_OUTPUT_TOKENS = 4096;
const MAX_REASON_LENGTH = 300;
const CHARACTERS_PER_TOKEN = 4;

/** A redirect would take the key to another host. */
export const fetchInPlace: typeof fetch = (url, init) => fetch(url, { ...init, redirect: "manual" });

/** One of the AI SDK's models behind our interface. The SDK retries a 429 or a 5xx twice, and runs no tool. */
export function sdkModel(model: LanguageModel, { provider, name, apiKey, timeoutSeconds }: Settings): Model {
  /** The SDK's errors hold the whole exchange, and a server may quote the key, so only cleaned words go on. */
  function failureOf(thrown: unknown): ModelFailure {
    const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
    const status = APICallError.isInstance(error) && error.statusCode ? ` with status ${error.statusCode}` : "";
    const said = messageOf(error);
    const cleaned = apiKey ? said.replaceAll(apiKey, "[key]") : said;
    return new ModelFailure(`The call to ${provider} failed${status}: ${cleaned.slice(0, MAX_REASON_LENGTH)}`);
  }

  async function respond(prompt: Prompt, signal: AbortSignal): Promise<Reply> {
    const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
    const tools = prompt.tools.map(
      ({ name, description, inputSchema }) => [name, { description, inputSchema: jsonSchema(inputSchema) }] as const,
    );
    const { text, toolCalls, finishReason, usage } = await generateText({
      model,
      instructions: prompt.system,
      messages: prompt.messages.map(sdkMessage),
      tools: Object.fromEntries(tools),
      maxOutputTokens: MAX_OUTPUT_TOKENS,
      abortSignal: AbortSignal.any([signal, timeout]),
    }).catch((error: unknown) => {
      throw timeout.aborted ? new ModelFailure(`${provider} gave no answer in ${timeoutSeconds} s.`) : failureOf(error);
    });

    const blocks: Reply["blocks"] = text ? [{ type: "text", text }] : [];
    for (const { toolCallId: id, toolName: name, input } of toolCalls)
      blocks.push({ type: "tool-use", id, name, input });

    // A server that reports no usage must not escape the day's budget.
    const tokens = usage.totalTokens || Math.ceil(JSON.stringify([prompt, blocks]).length / CHARACTERS_PER_TOKEN);
    if (finishReason === "length" || finishReason === "content-filter") {
      throw new ModelFailure(`The answer of ${provider} was cut off (${finishReason}).`, tokens);
    }
    return { blocks, tokens };
  }

  return { provider, name, isRuleTable: false, respond };
}

function sdkMessage({ role, blocks }: Message): ModelMessage {
  if (role === "user") return { role, content: blocks };
  if (role === "tool") {
    const content = blocks.map(({ id, name, output, isError }) => ({
      type: "tool-result" as const,
      toolCallId: id,
      toolName: name,
      output: { type: isError ? ("error-text" as const) : ("text" as const), value: JSON.stringify(output) },
    }));
    return { role, content };
  }

  const content = blocks.map((block) => {
    if (block.type === "text") return block;
    // Servers refuse a history in which a call's input is not an object, even if their own model wrote it.
    const input = block.input?.constructor === Object ? block.input : {};
    return { type: "tool-call" as const, toolCallId: block.id, toolName: block.name, input };
  });
  return { role, content };
}
