import { GetTaskRequest, type Message, type Part, SendMessageRequest, type Task, TaskState } from "@a2a-js/sdk";
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from "@a2a-js/sdk/client";
import { FogaError, messageOf } from "../errors.ts";
import type { Json } from "../formats/json.ts";
import { quote } from "../formats/quote.ts";
import { valuesIn } from "./parts.ts";

/** With neither `text` nor `data`, it asks how the task stands. */
type A2aQuestion = { messageId: string; text?: string; data?: Json; taskId?: string; contextId?: string };

/** All of it is the agent's word. Files are left out. */
type A2aAnswer = {
  version: string;
  state: string;
  text: string;
  data: Json[];
  taskId?: string;
  contextId?: string;
};

const CARD_PATH = "/.well-known/agent-card.json";

/**
 * Asks an agent in the version that its card offers, 1.0 or 0.3. `endpoint` is the card's URL or, as many register
 * it, another URL of the site that has the card. This module is slow to load, so import it when it is first needed.
 */
export async function askAgent(endpoint: string, question: A2aQuestion, fetchImpl: typeof fetch): Promise<A2aAnswer> {
  const { text, data, ...ids } = question;
  const options = { fetchImpl, legacyCompat: { enabled: true } };
  const factory = new ClientFactory({
    transports: [new JsonRpcTransportFactory(options), new RestTransportFactory(options)],
    cardResolver: new DefaultAgentCardResolver(options),
  });
  const parts = [...(text === undefined ? [] : [{ text }]), ...(data === undefined ? [] : [{ data }])];

  try {
    const client = await factory.createFromUrl(endpoint, new URL(endpoint).pathname.endsWith(".json") ? "" : CARD_PATH);
    const reply = await (parts.length === 0
      ? client.getTask(GetTaskRequest.fromJSON({ id: ids.taskId }))
      : client.sendMessage(SendMessageRequest.fromJSON({ message: { ...ids, role: "ROLE_USER", parts } })));
    return { version: client.protocolVersion, ...answerIn(reply) };
  } catch (error) {
    if (error instanceof FogaError) throw error;
    throw new FogaError(`The A2A agent failed: ${quote(messageOf(error))}.`);
  }
}

function answerIn(reply: Message | Task): Omit<A2aAnswer, "version"> {
  const contextId = reply.contextId || undefined;
  if ("parts" in reply) return { state: "completed", contextId, ...contentOf(reply.parts) };

  const { id, status, artifacts } = reply;
  const parts = [...(status?.message?.parts ?? []), ...artifacts.flatMap((artifact) => artifact.parts)];
  const state = (TaskState[status?.state ?? 0] ?? "unspecified").replace("TASK_STATE_", "").toLowerCase();
  return { state, taskId: id, contextId, ...contentOf(parts) };
}

function contentOf(parts: Part[]) {
  return { text: valuesIn(parts, "text").join("\n"), data: valuesIn(parts, "data") };
}
