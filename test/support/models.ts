import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { stub } from "../../agent/models/stub.ts";
import { listening } from "./http.ts";

export const MODEL_KEY = "sk-test-5f0c1d7e9b3a4c62";

const written = (input) => (typeof input === "string" ? input : JSON.stringify(input));
const textOf = (content) => (typeof content === "string" ? content : content.map(({ text }) => text).join(""));
const opening = (content) => ({ role: "user", blocks: [{ type: "text", text: textOf(content) }] });
const result = (id, content) => ({
  role: "tool",
  blocks: [{ type: "tool-result", id, output: JSON.parse(textOf(content)) }],
});

/** Each wire format: where it is served, how it carries the key, and how its messages map to ours and back. */
const FORMATS = {
  anthropic: {
    path: "/v1/messages",
    env: (url) => ({ ANTHROPIC_API_KEY: MODEL_KEY, ANTHROPIC_BASE_URL: url }),
    hasKey: (headers) => headers["x-api-key"] === MODEL_KEY && "anthropic-version" in headers,
    read: ({ messages: [first, ...rest] }) => [
      opening(first.content),
      ...rest
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === "tool_result")
        .map((block) => result(block.tool_use_id, block.content)),
    ],
    write: ({ model, blocks, calls, isCutOff, tokens }) => ({
      id: "msg_1",
      type: "message",
      role: "assistant",
      model,
      content: blocks.map((block) => (block.type === "text" ? block : { ...block, type: "tool_use" })),
      stop_reason: isCutOff ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn",
      stop_sequence: null,
      usage: { input_tokens: tokens.read, output_tokens: tokens.written },
    }),
  },

  "openai-compatible": {
    path: "/v1/chat/completions",
    env: (url) => ({ OPENAI_API_KEY: MODEL_KEY, OPENAI_BASE_URL: `${url}/v1` }),
    hasKey: (headers) => headers.authorization === `Bearer ${MODEL_KEY}`,
    read: ({ messages }) => [
      opening(messages.find(({ role }) => role === "user").content),
      ...messages.filter(({ role }) => role === "tool").map((each) => result(each.tool_call_id, each.content)),
    ],
    write: ({ model, blocks, calls, isCutOff, tokens }) => ({
      id: "chatcmpl-1",
      object: "chat.completion",
      created: 0,
      model,
      choices: [
        {
          index: 0,
          finish_reason: isCutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop",
          message: {
            role: "assistant",
            content: blocks.find(({ type }) => type === "text")?.text ?? null,
            tool_calls: calls.map(({ id, name, input }) => ({
              id,
              type: "function",
              function: { name, arguments: written(input) },
            })),
          },
        },
      ],
      usage: {
        prompt_tokens: tokens.read,
        completion_tokens: tokens.written,
        total_tokens: tokens.read + tokens.written,
      },
    }),
  },
};

/**
 * A loopback server that speaks a provider's wire format and answers by the stub's rules. What is pushed on `script`
 * comes first, one a request: `{ blocks, isCutOff }`, `{ status, message, headers }` or `{ isSilent: true }`.
 */
export async function serveModel(provider) {
  const format = FORMATS[provider];
  const requests = [];
  const script = [];

  const server = createServer(async (request, response) => {
    const reply = (status, body, headers) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    const refuse = (status, message, headers) =>
      reply(status, { type: "error", error: { type: "api_error", message } }, { "retry-after-ms": "1", ...headers });

    if (request.url !== format.path) return refuse(404, "There is no such path.");
    if (!format.hasKey(request.headers)) return refuse(401, "The key is wrong.");
    const body = await json(request);
    requests.push(body);

    const next = script.shift() ?? (await stub.respond({ messages: format.read(body) }));
    if (next.isSilent) return;
    if (next.status) return refuse(next.status, next.message ?? "Not now.", next.headers);

    const calls = next.blocks.filter(({ type }) => type === "tool-use");
    reply(200, format.write({ ...next, model: body.model, calls, tokens: { read: 1000, written: 50 } }));
  });
  const { url, close } = await listening(server);
  return { url, env: format.env(url), requests, script, close };
}
