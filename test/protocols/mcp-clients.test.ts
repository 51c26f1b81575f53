import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { REWARD } from "../runtime/support.ts";
import { until } from "../support/waiting.ts";
import { call, commandFor, connectHttp, MCP_CLIENTS, serveCell } from "./support.ts";

describe("real MCP clients", () => {
  let served;
  before(async () => {
    served = await serveCell();
    await served.rig.serveRpc();
  });
  after(() => served.close());

  /** Listing the tools first makes each client check every result against its tool's schema. */
  async function walk(client, tokenId, { revision }) {
    const before = await served.balance();
    try {
      assert.equal(client.getNegotiatedProtocolVersion?.(), revision);
      await client.listTools();
      const { tenders } = await call(client, "tender_list");
      assert.equal(tenders[0].tokenId, tokenId);

      const { task } = await call(client, "tender_inspect", { tokenId });
      assert.equal((await call(client, "tender_precheck", { tokenId })).eligible, true);
      const { output: run } = await call(client, "skill_run", { skill: task.skill, tokenId });
      const { output, jobId } = await call(client, "tender_submit", { tokenId, resultHash: run.resultHash });

      assert.deepEqual([output.status, output.paidWei], ["Accepted", String(REWARD)]);
      assert.equal(await served.balance(), before + REWARD);
      return (await served.rig.cell.store.jobs.find(jobId)).caller;
    } finally {
      await client.close();
    }
  }

  for (const [name, kind] of Object.entries(MCP_CLIENTS)) {
    it(`the ${name} client walks a tender from listing to payment over HTTP (ENT-18, ENT-19)`, async () => {
      const tokenId = await served.post();
      assert.equal(await walk(await connectHttp(served, "agent", kind), tokenId, kind), "key:agent");
    });

    it(`the ${name} client walks a tender from listing to payment over stdio (ENT-18, ENT-19)`, async () => {
      const tokenId = await served.post();
      const env = { FOGA_OPERATOR_KEY: served.rig.privateKeys.operator };
      const client = kind.create();
      await client.connect(new kind.Stdio(commandFor(served, name === "legacy" ? ["node", "mcp"] : ["mcp"], env)));
      assert.equal(await walk(client, tokenId, kind), "operator");
    });
  }

  function start(env) {
    const { command, args, ...options } = commandFor(served, ["mcp"], env);
    const child = spawn(command, args, options);
    const written = { stdout: "" };
    child.stdout.on("data", (chunk) => (written.stdout += chunk));
    const ended = Promise.all([once(child, "close"), text(child.stderr)]).then(([[code], stderr]) => ({
      code,
      stderr,
    }));
    return { child, written, ended };
  }

  it("keeps stdout for the protocol, offers no act without a key, and ends with its stdin (ENT-18, F13)", async () => {
    const noisy = join(served.rig.dir, "noisy.mjs");
    writeFileSync(noisy, 'process.stdin.once("resume", () => console.log("[a banner]"));');
    const { child, written, ended } = start({ NODE_OPTIONS: `--import=${pathToFileURL(noisy)}` });

    const params = { protocolVersion: "2024-11-05", capabilities: {}, clientInfo: { name: "test", version: "1" } };
    const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    send({ id: 1, method: "initialize", params });
    child.stdin.write("not JSON\n");
    send({ id: 2, method: "tools/list" });
    await until(() => written.stdout.split("\n").length > 2);
    child.stdin.end();

    const { code, stderr } = await ended;
    const [greeting, listing, ...rest] = written.stdout.trimEnd().split("\n").map(JSON.parse);
    assert.deepEqual([code, greeting.result.protocolVersion, rest], [0, "2024-11-05", []]);
    assert.match(stderr, /^\[a banner\]$/m);

    const names = listing.result.tools.map(({ name }) => name);
    const offered = ["evidence_export", "tender_submit_build", "tender_submit"].map((name) => names.includes(name));
    assert.deepEqual(offered, [true, true, false]);
  });

  it("says on stderr alone why it cannot start (ENT-18, F13)", async () => {
    const { written, ended } = start({ FOGA_OWNER_KEY: served.rig.privateKeys.owner });
    const { code, stderr } = await ended;
    assert.deepEqual([code, written.stdout], [1, ""]);
    assert.match(stderr, /FOGA_OWNER_KEY/);
  });
});
