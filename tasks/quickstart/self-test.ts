import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { FogaError } from "../../core/errors.ts";
import { VERSION } from "../../core/version.ts";
import type { Connection } from "../../node/entrances/mcp/clients.ts";
import { type Posted, SKILLS } from "./tenders.ts";

/** A part of the node, what it answered, and what that answer must hold. */
type Trial = { name: string; answer: Promise<string>; holds: string };

const PATIENCE_MS = 60_000;
const A_TOOL = '"name":"tender_submit"';

const rpc = (id: number, method: string, params: object) => ({ jsonrpc: "2.0", id, method, params });
const HELLO = rpc(1, "initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "foga quickstart", version: VERSION },
});
const READY = { jsonrpc: "2.0", method: "notifications/initialized" };
const LIST_TOOLS = rpc(2, "tools/list", {});
const QUOTE = rpc(1, "SendMessage", {
  message: { messageId: "self-test", role: "ROLE_USER", parts: [{ data: { foga: { mode: "quote" } } }] },
});

/** Calls each entrance of the served node, as a client would. */
export function httpTrials(url: string, apiKey: string, [tender]: Posted[]): Trial[] {
  const key = { authorization: `Bearer ${apiKey}` };
  const ask = (path: string, init: RequestInit = {}) =>
    fetch(url + path, { ...init, signal: AbortSignal.timeout(PATIENCE_MS) }).then((answer) => answer.text(), String);
  const post = (path: string, body: object, headers: object) =>
    ask(path, {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
      body: JSON.stringify(body),
    });

  const OK = '{"ok":true';
  const keyed = tender
    ? { name: "a pre-check with the key", answer: post("/api/tender_precheck", { tokenId: `${tender.tokenId}` }, key) }
    : { name: "a read with the key", answer: ask("/api/tender_list", { headers: key }) };
  return [
    { name: "health", answer: ask("/healthz"), holds: OK },
    { name: "a public read", answer: ask("/api/world_describe"), holds: OK },
    { ...keyed, holds: OK },
    {
      name: "MCP over HTTP",
      answer: post("/mcp", HELLO, key).then((hello) =>
        hello.includes('"serverInfo"') ? post("/mcp", LIST_TOOLS, key) : hello,
      ),
      holds: A_TOOL,
    },
    { name: "the agent card", answer: ask("/.well-known/agent-card.json"), holds: SKILLS[0] },
    { name: "an A2A quote", answer: post("/a2a", QUOTE, { "a2a-version": "1.0" }), holds: "TASK_STATE_COMPLETED" },
  ];
}

/** Starts the very command that the client configurations name, and asks it for its tools. */
export function stdioTrial({ command, args }: Connection["stdio"]): Trial {
  // A client does not pass on this shell's keys either.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !KEY_VARIABLE.test(name)));
  const child = spawn(command, args, { env, timeout: PATIENCE_MS });
  const [log, closed] = [text(child.stderr), once(child, "close")];
  const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
  // If it ends early, its log says why.
  child.stdin.on("error", () => {});

  async function converse() {
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    send(HELLO);
    await lines.next();
    for (const message of [READY, LIST_TOOLS]) send(message);
    const { value: tools } = await lines.next();
    child.stdin.end();
    await closed;
    return tools ?? log;
  }
  return { name: "MCP over stdio", answer: converse().catch(String), holds: A_TOOL };
}

const KEY_VARIABLE = /^FOGA_(?!HOME$|CACHE_DIR$)/i;

/** Gives the trials' names, if all passed. */
export async function judge(trials: Trial[]): Promise<string[]> {
  for (const { name, answer, holds } of trials) {
    const answered = await answer;
    if (answered.includes(holds)) continue;
    throw new FogaError(`The self-test failed at ${name}, which answered: ${answered.slice(0, 500)}`, {
      next: "The node's log, node.log in the quickstart's folder, may say more.",
    });
  }
  return trials.map(({ name }) => name);
}
