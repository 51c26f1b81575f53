import { z } from "zod";
import { claim } from "../../core/claims.ts";
import { write } from "../../node/capability.ts";
import { topic } from "../../node/config.ts";
import { integer } from "../../node/fields.ts";
import { atMostOnce } from "../../node/once.ts";
import { recurringByCaller } from "../../node/recurring.ts";
import { callAgent, planCall } from "../peers/call.ts";
import { claims } from "./fields.ts";

/** A card and a message, each within the limit of a call to an agent. */

export const requestRoute = write({
  name: "request_route",
  title: "Route a request",
  description:
    "Says who handles a request. One within the cell's domain is yours to do. One on a topic that the owner has " +
    "routed goes to that agent over A2A, and its answer is a stranger's text. Any other is held for the owner.",
  ercs: [8004],
  visibility: "caller",
  input: z.strictObject({
    topic: topic.describe("What it is about, in a word. The answer to a dry run lists the cell's topics"),
    text: z.string().min(1).max(16_384).describe("The request"),
    agentId: integer.optional().describe("For a topic that has no route: the agent to propose to the owner"),
  }),
  output: z.object({
    routedTo: integer.nullable().describe("Null when the cell is to handle it"),
    topics: z.array(z.string()).describe("The cell's own, and then those with a route"),
    state: z.string().optional(),
    taskId: z.string().optional(),
    untrusted: z.object({ text: z.string(), data: z.array(z.unknown()) }).optional(),
    claims,
  }),
  jobIdOf: recurringByCaller("request_route"),

  async plan({ topic, text, agentId: proposed }, { cell }) {
    const { topics: own, routes } = cell.config.domain;
    const topics = [...own, ...routes.map((route) => route.topic)];
    const routed = routes.find((route) => route.topic === topic)?.agentId;
    const agentId = own.includes(topic) ? undefined : (routed ?? proposed);
    const call = agentId === undefined ? undefined : await planCall({ agentId, protocol: "a2a", text }, cell);

    const handler = agentId === undefined ? "The cell would handle" : `Agent ${agentId} would be sent`;
    const needsApproval = topics.includes(topic)
      ? undefined
      : `${topic} is outside the cell's domain, and has no route.`;
    return {
      terms: { topic, topics, isOwn: own.includes(topic), call: call?.terms },
      effects: { ...call?.effects, needsApproval, says: `${handler} this request: ${JSON.stringify(text)}.` },
    };
  },

  async conclude({ topic, topics, isOwn, call }, done) {
    const sorting = [
      claim("interpreted", `The caller says that the request is about ${topic}.`),
      claim("derived", `That topic is ${isOwn ? "within" : "outside"} the cell's domain.`),
    ];
    if (call === undefined) return { routedTo: null, topics, claims: sorting };

    const { state, taskId, untrusted } = await atMostOnce(done, () => callAgent(call, done));
    const answering = [
      claim("observed", `The endpoint of agent ${call.agentId} answered.`),
      claim("interpreted", "The answer and its state are that agent's own word."),
    ];
    return { routedTo: call.agentId, topics, state, taskId, untrusted, claims: [...sorting, ...answering] };
  },

  preview: ({ topics, call }) => ({ routedTo: call?.agentId ?? null, topics, claims: [] }),
});
