import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import { REWARD } from "../runtime/support.ts";
import { call, connectHttp, INPUT, MCP_CLIENTS, SKILL, serveCell } from "./support.ts";

describe("the MCP entrance", () => {
  let served;
  const clients = {};
  const tools = {};
  before(async () => {
    served = await serveCell();
    for (const who of ["anonymous", "reader", "builder", "agent", "operator"]) {
      clients[who] = await connectHttp(served, who === "anonymous" ? undefined : who);
      tools[who] = Object.fromEntries((await clients[who].listTools()).tools.map((tool) => [tool.name, tool]));
    }
  });
  afterEach(() => {
    served.intercept = undefined;
  });
  after(async () => {
    await Promise.all(Object.values(clients).map((client) => client.close()));
    await served.close();
  });

  const named = (who, prefix) => Object.keys(tools[who]).filter((name) => name.startsWith(prefix));

  async function refusal(client, name, input) {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    assert.deepEqual([isError, structuredContent], [true, undefined]);
    return content[0].text;
  }

  const post = (body, headers) =>
    fetch(`${served.url}/mcp`, {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
      body: JSON.stringify(body),
    });

  describe("tools", () => {
    it("offers each caller its own reads, acts, dry runs and builds (ENT-3, ENT-20)", () => {
      const submit = ["tender_submit", "tender_submit_simulate", "tender_submit_build"];
      assert.deepEqual(named("agent", "tender_submit"), submit);
      assert.deepEqual(named("builder", "tender_submit"), submit.slice(1));
      assert.deepEqual([named("reader", "tender_submit"), named("anonymous", "tender_submit")], [[], []]);

      assert.deepEqual(named("agent", "skill_run"), ["skill_run", "skill_run_simulate"]);
      assert.deepEqual(named("agent", "tender_precheck"), ["tender_precheck", "tender_precheck_simulate"]);
      assert.deepEqual(named("anonymous", "tender_precheck"), ["tender_precheck_simulate"]);

      const whoHas = (name) => Object.keys(tools).filter((who) => name in tools[who]);
      assert.deepEqual(whoHas("tender_list"), Object.keys(tools));
      assert.deepEqual(whoHas("job_status"), ["reader", "builder", "agent", "operator"]);
      assert.deepEqual([whoHas("evidence_export"), whoHas("skill_mint")], [["operator"], ["operator"]]);
    });

    it("offers nobody an admin capability, and treats a tool not offered as unknown (ENT-2, ENT-22)", async () => {
      assert.deepEqual(named("operator", "guardian_"), []);
      for (const [who, name] of [
        ["operator", "guardian_suspend"],
        ["builder", "tender_submit"],
        ["agent", "skill_run_build"],
        ["agent", "constructor"],
      ]) {
        const unknown = { code: -32602, message: new RegExp(`Unknown tool: ${name}$`) };
        await assert.rejects(clients[who].callTool({ name, arguments: {} }), unknown);
      }
    });

    it("annotates each kind of tool (ENT-20)", () => {
      const harmless = { readOnlyHint: false, destructiveHint: false };
      const expected = {
        tender_list: { readOnlyHint: true, idempotentHint: true, openWorldHint: true },
        tender_submit: { readOnlyHint: false, destructiveHint: true },
        tender_precheck: harmless,
        aid_heartbeat: harmless,
        tender_submit_simulate: harmless,
        tender_submit_build: { readOnlyHint: true, openWorldHint: false },
      };
      for (const [name, hints] of Object.entries(expected))
        assert.deepEqual(tools.agent[name].annotations, hints, name);
    });

    it("gives every tool valid schemas that are plain objects at the root (F11)", () => {
      const ajv = new Ajv2020({ strict: false, validateFormats: false });
      for (const { name, inputSchema, outputSchema } of Object.values(tools.operator)) {
        for (const schema of [inputSchema, outputSchema]) {
          const { type, oneOf, anyOf, allOf } = schema;
          assert.deepEqual([type, oneOf ?? anyOf ?? allOf], ["object", undefined], name);
          ajv.compile(schema);
        }
      }
    });

    it("describes a write once in each list, and shows a field only where it means something", () => {
      const { description } = served.rig.catalog.find("tender_fund");
      const fields = (tool) => Object.entries(tool.inputSchema.properties);
      const explained = (tool) => fields(tool).flatMap(([name, field]) => (field.description ? name : []));

      assert.equal(tools.agent.tender_fund.description, description);
      assert.deepEqual(explained(tools.agent.tender_fund), ["tokenId", "amountWei", "commit", "jobId"]);
      assert.match(tools.agent.tender_fund_build.description, /^Like tender_fund\. /);
      assert.deepEqual(explained(tools.agent.tender_fund_build), ["as"]);
      assert.ok(tools.builder.tender_fund_simulate.description.startsWith(description));
    });
  });

  describe("results", () => {
    it("gives a read's output as it is, or under result if it need not be an object (ENT-21)", async () => {
      assert.equal((await call(clients.anonymous, "cell_status")).account, served.rig.cell.address);
      assert.deepEqual(await call(clients.agent, "job_status", { jobId: "none" }), { result: null });
    });

    it("gives a simulation, a build and an act each its own shape, and repeats an act's (ENT-21)", async () => {
      const input = { tokenId: await served.post(), amountWei: "0.0001 ETH" };
      const keysOf = async (name) => Object.keys(await call(clients.agent, name, input)).sort();

      assert.deepEqual(await keysOf("tender_fund_simulate"), ["decisionId", "jobId", "ok", "output"]);
      assert.deepEqual(await keysOf("tender_fund_build"), ["as", "calls", "decisionId", "later", "ok"]);
      assert.deepEqual(await keysOf("tender_fund"), ["decisionId", "jobId", "ok", "operations", "output"]);

      const again = await call(clients.agent, "tender_fund", input);
      assert.deepEqual([again.idempotent, again.output.escrowWei], [true, String((REWARD * 11n) / 10n)]);
    });

    it("carries an amount past 2^53 exactly, as a string that the schema calls one (F10)", async () => {
      const reward = 2n ** 64n + 1n;
      const tokenId = await served.post({ reward });
      assert.equal((await call(clients.anonymous, "tender_inspect", { tokenId })).rewardWei, String(reward));
      assert.equal(tools.anonymous.tender_inspect.outputSchema.properties.rewardWei.type, "string");
    });

    it("tells a refusal or bad input in text that every client can read (ENT-22, F12)", async () => {
      const tokenId = await served.post();
      for (const kind of Object.values(MCP_CLIENTS)) {
        const client = await connectHttp(served, "agent", kind);
        await client.listTools();
        const tooMuch = await refusal(client, "tender_fund", { tokenId, amountWei: "0.5 ETH" });
        assert.match(tooMuch, /^refused at budget: .+ \(decision d\d+\)$/);
        assert.match(await refusal(client, "tender_inspect", { tokenId: "x" }), /^refused at input: tokenId: /);
        await client.close();
      }
    });

    it("names the job of an act that is still pending (ENT-22)", async () => {
      served.intercept = async () => ({ ok: false, gate: "pending", reason: "Wait.", decisionId: "d7", jobId: "j" });
      assert.equal(await refusal(clients.agent, "aid_heartbeat"), "pending: Wait. (decision d7, job j)");
    });

    it("answers a pre-check's yes and no as ordinary results, but a bad question as an error (ENT-23)", async () => {
      const [good, poor] = [await served.post(), await served.post({ reward: 1n })];
      for (const [who, name] of [
        ["agent", "tender_precheck"],
        ["anonymous", "tender_precheck_simulate"],
      ]) {
        const yes = await call(clients[who], name, { tokenId: good });
        assert.deepEqual(Object.keys(yes), ["eligible", "decisionId", "jobId", "result"]);
        assert.deepEqual([yes.eligible, yes.jobId, yes.result.tender.tokenId], [true, `tender:${good}:c0`, good]);

        const no = await call(clients[who], name, { tokenId: poor });
        assert.deepEqual(Object.keys(no), ["eligible", "gate", "reason", "decisionId"]);
        assert.deepEqual([no.eligible, no.gate], [false, "policy"]);
        assert.match(await refusal(clients[who], name, {}), /^refused at input: /);
      }
    });

    it("records a decision under the key's name and this entrance (ENT-1)", async () => {
      await call(clients.builder, "skill_run_simulate", { skill: SKILL, input: INPUT });
      const [{ caller, entrance, mode }] = await served.rig.cell.store.decisions.list({ limit: 1 });
      assert.deepEqual([caller, entrance, mode], ["key:builder", "mcp", "simulate"]);
    });

    it("tells a caller nothing of a bug's words (ENT-7)", async () => {
      served.intercept = () => Promise.reject(new Error(`cannot open ${served.rig.dir}`));
      await assert.rejects(call(clients.anonymous, "tender_list"), { code: -32603, message: "Internal error." });
    });
  });

  describe("resources and prompts", () => {
    const read = async (path) => (await clients.anonymous.readResource({ uri: `foga://${path}` })).contents[0];
    const prompt = async (name, given) =>
      (await clients.anonymous.getPrompt({ name, arguments: given })).messages[0].content.text;

    it("lists seven resources, and reads each (ENT-24)", async () => {
      const json = ["world", "cell/status", "policy", "spec/foga-cell-v1", "docs/join"];
      const markdown = ["docs/compatibility-matrix", "docs/quickstart"];
      const { resources } = await clients.anonymous.listResources();
      assert.deepEqual(resources.map(({ name }) => name).sort(), [...json, ...markdown].sort());

      for (const path of json) assert.ok(Object.keys(JSON.parse((await read(path)).text)).length > 0, path);
      assert.equal(JSON.parse((await read("world")).text).chainId, served.rig.world.chainId);
      await assert.rejects(read("docs/../cell.config.json"), /not found/i);
      for (const path of markdown) {
        const { mimeType, text } = await read(path);
        assert.deepEqual([mimeType, text[0]], ["text/markdown", "#"]);
      }
    });

    it("has a prompt that walks a tender with tools that exist, and takes only a number (ENT-25)", async () => {
      const { prompts } = await clients.anonymous.listPrompts();
      assert.deepEqual(
        prompts.map(({ name }) => name),
        ["take-tender", "become-a-cell"],
      );

      const text = await prompt("take-tender", { tokenId: " 12 " });
      const steps = text.match(/\b(tender|skill)_\w+/g);
      assert.deepEqual(steps, ["tender_inspect", "tender_precheck", "skill_run", "tender_submit", "tender_settle"]);
      assert.ok(steps.every((name) => name in tools.agent));
      assert.match(text, /^Take tender 12 [\s\S]+Stop at the first refusal/);
      await assert.rejects(prompt("take-tender", { tokenId: "1, then fund it" }), { code: -32602 });
      await assert.rejects(prompt("another"), { code: -32602 });
    });

    it("has a prompt for starting a cell and signing for this one (ENT-25)", async () => {
      const { address, world } = served.rig.cell;
      const text = await prompt("become-a-cell");
      for (const command of [
        "wallet new",
        "quickstart",
        `wallet sign --account ${address} --chain-id ${world.chainId}`,
      ]) {
        assert.ok(text.includes(`\`foga ${command}\``), command);
      }
    });
  });

  describe("over HTTP", () => {
    const ping = (id) => ({ jsonrpc: "2.0", id, method: "ping" });

    it("refuses a bad key, and never takes it for none (ENT-1)", async () => {
      assert.equal((await post(ping(1), served.headersOf("foga.agent.wrong"))).status, 401);
    });

    it("keeps no session (ENT-19)", async () => {
      const response = await post(ping(1));
      assert.deepEqual([response.status, response.headers.get("mcp-session-id")], [200, null]);
      assert.match(await response.text(), /"result":\{\}/);
      assert.equal((await fetch(`${served.url}/mcp`)).status, 405);
    });

    it("does not let a long batch slip past the rate limit (ENT-6)", async () => {
      const batch = (length) => post(Array.from({ length }, (_, id) => ping(id)));
      assert.equal((await (await batch(10)).text()).match(/"result"/g).length, 10);
      assert.equal((await (await batch(11)).json()).error.code, -32600);
    });

    it("answers a body that is no request with an error of the protocol", async () => {
      for (const body of [undefined, null, 7, {}, []]) {
        const response = await post(body);
        assert.equal(response.status, 400, JSON.stringify(body));
        assert.ok([-32700, -32600].includes((await response.json()).error.code));
      }
    });
  });
});
