import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { AgentCard, Message } from "@a2a-js/sdk";
import * as current from "@a2a-js/sdk/server";
import * as old from "a2a-js-sdk-0.3/server";
import { listening } from "../support/http.ts";

/** A loopback server. `routes` gives the answer for a path, and `seen` lists the requests. */
export async function serveSite() {
  const routes = new Map();
  const seen = [];
  const server = createServer(async (request, response) => {
    const { url: path, headers } = request;
    const body = await text(request);
    seen.push({ path, headers, body });
    const answer = await routes.get(path)?.(body && JSON.parse(body), response);
    if (response.headersSent) return response.end();
    response.writeHead(answer ? 200 : 503, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  return { ...(await listening(server)), routes, seen };
}

const CARD = { name: "Echo", description: "", version: "1", capabilities: {}, skills: [] };

const executing = (answerTo) => ({
  async execute(context, bus) {
    bus.publish(answerTo(context));
    bus.finished();
  },
  async cancelTask() {},
});

/** An agent on the 1.0 SDK, which answers with a message. Gives its card's URL. */
export function hostCurrentAgent({ url, routes }) {
  const card = {
    ...CARD,
    supportedInterfaces: [{ url: `${url}/new`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  };
  const executor = executing(({ userMessage, contextId }) => {
    const parts = [{ text: `You said ${userMessage.parts[0].content.value}` }, { data: { sdk: "1" } }];
    return current.AgentEvent.message(Message.fromJSON({ messageId: "reply", contextId, role: "ROLE_AGENT", parts }));
  });
  const handler = new current.DefaultRequestHandler(
    AgentCard.fromJSON(card),
    new current.InMemoryTaskStore(),
    executor,
  );
  routes.set("/new/card.json", () => card);
  routes.set("/new", (call) =>
    new current.JsonRpcTransportHandler(handler).handle(call, new current.ServerCallContext()),
  );
  return `${url}/new/card.json`;
}

/** An agent on the 0.3 SDK, which answers with a task. Gives the URL that it is called at, as many register. */
export function hostOldAgent({ url, routes }) {
  const card = { ...CARD, url: `${url}/old`, protocolVersion: "0.3.0", defaultInputModes: [], defaultOutputModes: [] };
  const executor = executing(({ userMessage, taskId: id, contextId }) => {
    const artifacts = [
      { artifactId: "echo", parts: [{ kind: "text", text: `You said ${userMessage.parts[0].text}` }] },
    ];
    return { kind: "task", id, contextId, status: { state: "completed" }, artifacts };
  });
  const handler = new old.DefaultRequestHandler(card, new old.InMemoryTaskStore(), executor);
  routes.set("/.well-known/agent-card.json", () => card);
  routes.set("/old", (call) => new old.JsonRpcTransportHandler(handler).handle(call));
  return card.url;
}
