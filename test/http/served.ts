import { pino } from "pino";
import { z } from "zod";
import { FEATURES } from "../../features/index.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { read, write } from "../../node/capability.ts";
import { serveHttp } from "../../node/entrances/http/server.ts";
import { amount, integer } from "../../node/fields.ts";
import { Refusal } from "../../node/gate.ts";
import { editFile, startCell } from "../support/cell.ts";
import { send } from "../support/http.ts";

const fields = {
  count: z.int().optional(),
  flag: z.boolean().optional(),
  sizes: z.array(z.int()).optional(),
  word: z.string().optional(),
  id: integer.optional(),
  price: amount.optional(),
  anything: z.json().optional(),
};

/** A mount that answers with all that it was handed. */
const mirror = (entrance) => ({
  entrance,
  handle: async (request, call) =>
    Response.json(
      { ...call, headers: Object.fromEntries(request.headers), url: request.url },
      { headers: { "cache-control": "no-cache" } },
    ),
});

/** Capabilities that show what the entrance did. `hooks.read` and `hooks.act` run inside them. */
function probes(hooks) {
  const common = { title: "A probe", description: "For tests.", ercs: [], input: z.strictObject(fields) };
  const reading = {
    ...common,
    output: z.object(fields),
    read: async (input) => (await hooks.read?.()) ?? input,
  };
  const writing = {
    ...common,
    visibility: "public",
    output: z.object({ acted: z.boolean() }),
    async plan({ word }) {
      if (word === "no") throw new Refusal("policy", "The word is no.");
      return { terms: {}, effects: {} };
    },
    preview: () => ({ acted: false }),
    conclude: async () => (await hooks.act?.()) ?? { acted: true },
  };
  return [
    read({ ...reading, name: "echo", visibility: "public" }),
    read({ ...reading, name: "echo_private", visibility: "operator" }),
    write({ ...writing, name: "deed" }),
    write({ ...writing, name: "deed_admin", admin: "owner" }),
  ];
}

/** A born cell with every feature and the probes, served on a free port. */
export async function startServed({ config, on } = {}) {
  const hooks = {};
  const lines = [];
  const log = pino({}, { write: (line) => lines.push(JSON.parse(line)) });
  const features = [...FEATURES, { capabilities: probes(hooks) }];
  const test = await startCell({ features, log, config, on });

  let server;
  let standIn;
  const request = (asked) => (standIn ?? test.chain.endpoint.request)(asked);

  async function whileAnswered(answer, work) {
    standIn = answer;
    try {
      return await work();
    } finally {
      standIn = undefined;
    }
  }

  /** As after a restart, with these `runtime.http` and `access.signers` blocks in place of the last. */
  async function restart({ http, signers, identity, ...options } = {}) {
    await server?.close();
    editFile(test.configPath, { runtime: null, access: null });
    const runtime = { http: { rateLimitPerMinute: 100_000, ...http } };
    const changes = { runtime, access: { signers }, identity: { ...identity } };
    await test.reopen({ config: changes, endpoints: [{ name: "chain.example", request }] });
    const mounts = [mirror("mcp"), mirror("a2a")];
    server = await serveHttp(test.catalog, { listen: "127.0.0.1:0", mounts, ...options });
  }
  await restart();

  return {
    test,
    hooks,
    lines,
    restart,
    get server() {
      return server;
    },
    send: (path, options) => send(server.url, path, options),
    bearer: async (key) => `Bearer ${await apiKeys(test.cell.store).create(key)}`,

    whileAnswered,
    whileChainIsSilent: (work) => whileAnswered(() => Promise.reject(new Error("no route")), work),

    async close() {
      await server.close();
      await test.close();
    },
  };
}

export const outcome = ({ status, body }) => [status, body.gate ?? body.reason];
