import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { scratchFoga } from "../support/foga.ts";
import { until } from "../support/waiting.ts";
import { connectHttp, serveCell } from "./support.ts";

describe("a refusal, through each entrance", () => {
  let served, mcp;
  const foga = scratchFoga();

  before(async () => {
    served = await serveCell();
    await served.rig.serveRpc();
    mcp = await connectHttp(served, "agent");
  });
  afterEach(() => {
    served.intercept = undefined;
  });
  after(() => mcp.close().finally(served.close));

  async function post(path, body) {
    const headers = { "content-type": "application/json", "a2a-version": "1.0", ...served.headersOf("agent") };
    return (await fetch(`${served.url}${path}`, { method: "POST", headers, body: JSON.stringify(body) })).json();
  }

  async function overA2a(tokenId) {
    const rpc = async (method, params) => (await post("/a2a", { jsonrpc: "2.0", id: 1, method, params })).result;
    const parts = [{ data: { foga: { mode: "tender", tokenId } } }];
    const { task } = await rpc("SendMessage", { message: { messageId: randomUUID(), role: "ROLE_USER", parts } });
    const status = async () => (await rpc("GetTask", { id: task.id })).status;
    await until(async () => (await status()).state !== "TASK_STATE_WORKING");
    return (await status()).message.parts[0].text;
  }

  const overMcp = async (name, input) => (await mcp.callTool({ name, arguments: input })).content[0].text;

  for (const [gate, tender] of Object.entries({
    input: async () => "999",
    policy: () => served.post({ reward: 1n }),
  })) {
    it(`has the same gate and reason, for ${gate}`, async () => {
      const tokenId = await tender();
      const input = { tokenId, resultHash: served.answerHash };
      const typed = ["cell", "tender_precheck", "--token-id", tokenId, "--cell", served.rig.configPath];
      const [told, printed] = await Promise.all([foga.run(typed), foga.run([...typed, "--json"])]);

      const { ok, reason, ...more } = await post("/api/tender_precheck", { tokenId });
      assert.deepEqual([ok, more.gate, told.code, printed.code], [false, gate, 2, 2]);
      assert.deepEqual({ ...JSON.parse(printed.stdout), decisionId: more.decisionId }, { ok, reason, ...more });
      assert.ok(told.stdout.startsWith(`Refused at ${gate}: ${reason}\n`), told.stdout);
      assert.equal(
        (await overMcp("tender_submit", input)).replace(/ \(decision \w+\)$/, ""),
        `refused at ${gate}: ${reason}`,
      );
      assert.equal(await overA2a(tokenId), `refused at ${gate}: ${reason}`);
    });
  }

  it("is not what a failure after the gates is called", async () => {
    served.intercept = async () => ({ ok: false, gate: "execution", reason: "It reverted." });
    assert.deepEqual([await overMcp("aid_heartbeat", {}), await overA2a("1")], Array(2).fill("failed: It reverted."));
  });
});
