import assert from "node:assert/strict";
import { mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { signSeal } from "../../core/audit/seal.ts";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { subjectOf } from "../../features/audit/record.ts";
import { assertRefusal, outputOf } from "../gates/market.ts";
import { serveToolbox } from "../mcp/server.ts";
import { hostCurrentAgent, serveSite } from "../peers/agents.ts";
import { CALLERS, startCell } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { scratchFoga } from "../support/foga.ts";
import { needsSandbox } from "../support/sandbox.ts";

describe("a governed cell", () => {
  let rig, toolbox, site, expert;
  const foga = scratchFoga();
  const ask = async (name, input) => outputOf(await rig.invoke(name, input));
  const act = (name, input) => rig.invoke(name, input, { caller: CALLERS.agent });
  const basesOf = ({ claims }) => claims.map(({ basis }) => basis);

  /** The owner approves what was held. Gives its result. */
  async function approve({ gate, holdId, reason }) {
    assert.equal(gate, "held", reason);
    const signature = await rig.keys.owner.signTypedData((await ask("hold_status", { holdId })).toSign.approve);
    const { jobId } = await ask("hold_approve", { holdId, signature });
    return (await rig.cell.store.jobs.find(jobId)).result;
  }

  /** Leaves a finished job as a crash would have: begun, and with no result. */
  async function interrupt(jobId) {
    const { jobs } = rig.cell.store;
    await jobs.reopen(await jobs.find(jobId));
  }

  before(async () => {
    [rig, toolbox, site] = [await startCell(), await serveToolbox(), await serveSite()];
    const servers = { box: { url: toolbox.url } };
    writeFileSync(rig.cell.config.mcpServers, JSON.stringify({ schema: "foga.mcp-servers/1", servers }));
    const { registry } = rig.world.identity;
    const uri = inlineUri({ name: "Expert", services: [{ name: "A2A", endpoint: hostCurrentAgent(site) }] });
    expert = String(
      registry.event("Registered", await rig.chain.wallets[1].do(registry.call("register", [uri]))).agentId,
    );
  });

  after(async () => {
    toolbox.close();
    site.close();
    await rig.close();
  });

  it("does nothing off the chain until the owner opens those groups", async () => {
    for (const name of ["command_run", "tool_list", "tool_call", "request_route"]) {
      assertRefusal(await act(name, {}), "permission", /which is closed/);
    }
    const domain = { topics: [" Invoices"], routes: [{ topic: "law", agentId: expert }] };
    await rig.reopen({ config: { groups: ["commands", "tools", "peers"], domain } });
  });

  describe("running a command", () => {
    needsSandbox();
    const home = realpathSync(scratchDir());
    const folder = join(home, "project");
    const appending = { folder, argv: ["sh", "-c", "echo ran >> log"] };
    const log = () => readFileSync(join(folder, "log"), "utf8");

    it("needs a lease that names the folder and the program", async () => {
      mkdirSync(folder);
      symlinkSync(home, join(folder, "up"));
      assertRefusal(await act("command_run", appending), "lease", /does not cover the folder/);
      await approve(
        await act("lease_request", { capabilities: ["command_run"], folders: [folder], commands: ["sh", "cat"] }),
      );
      assertRefusal(await act("command_run", { folder, argv: ["ls"] }), "lease", /the program ls/);
      assertRefusal(await act("command_run", { ...appending, folder: join(folder, "up") }), "lease", /the folder/);
      assertRefusal(await act("command_run", { ...appending, folder: rig.dir }), "input", /the cell's own files/);
    });

    it("cannot read a wallet planted in the home folder, and labels its claims", async () => {
      writeFileSync(join(home, "wallet.json"), "planted key");
      const output = outputOf(
        await act("command_run", { folder, argv: ["cat", "../wallet.json"], rollback: "none needed" }),
      );
      assert.deepEqual([output.exitCode, output.untrusted.stdout], [1, ""]);
      assert.match(output.untrusted.stderr, /No such file|not permitted/);
      assert.deepEqual(basesOf(output), ["observed", "derived", "interpreted", "speculative"]);
    });

    it("does not run in a folder that holds a wallet", async () => {
      mkdirSync(join(folder, ".wallet"));
      writeFileSync(join(folder, ".wallet/operator.key"), "planted key");
      const answer = await act("command_run", { folder, argv: ["cat", ".wallet/operator.key"] });
      rmSync(join(folder, ".wallet"), { recursive: true });
      assertRefusal(answer, "execution", /^No command runs beside a wallet's key/);
    });

    it("never runs again after a crash: it says that the outcome is unknown", async () => {
      const request = { ...appending, jobId: "append" };
      outputOf(await act("command_run", request));
      await interrupt("append");
      assertRefusal(await act("command_run", request), "execution", /may or may not have had its effect/);
      assert.equal(log(), "ran\n");
    });
  });

  describe("calling a tool", () => {
    const counting = { server: "box", tool: "count", input: { text: "a b c" } };

    it("is held, and reaches no server, unless a lease names the tool", async () => {
      const held = await act("tool_call", counting);
      assert.deepEqual(toolbox.seen, []);
      const output = await approve(held);
      assert.deepEqual([output.untrusted.structured, basesOf(output)], [{ words: 3 }, ["observed", "interpreted"]]);

      await approve(await act("lease_request", { capabilities: ["tool_call"], tools: ["box/count"] }));
      assert.equal(outputOf(await act("tool_call", { ...counting, jobId: "count" })).isError, false);
      assertRefusal(await act("tool_call", { server: "box", tool: "process" }), "held", /box\/process/, {
        passing: true,
      });
      assertRefusal(await act("tool_call", { ...counting, server: "other" }), "input", /No MCP server named "other"/);
      assert.equal(outputOf(await act("tool_list", { server: "box" })).untrusted[0].name, "count");
    });

    it("is not made again after a crash", async () => {
      const requests = toolbox.seen.length;
      await interrupt("count");
      assertRefusal(await act("tool_call", { ...counting, jobId: "count" }), "execution", /interrupted/);
      assert.equal(toolbox.seen.length, requests);
    });
  });

  it("keeps a request in its domain, routes one over A2A, and holds any other", async () => {
    assert.equal(outputOf(await act("request_route", { topic: "INVOICES", text: "hi" })).routedTo, null);
    const held = await act("request_route", { topic: "medicine", text: "ouch", agentId: expert });
    assertRefusal(held, "held", /outside the cell's domain/, { passing: true });
    assert.deepEqual(site.seen, []);
    assert.equal((await approve(held)).untrusted.text, "You said ouch");

    const routed = outputOf(await act("request_route", { topic: "law", text: "may I?", agentId: "0" }));
    assert.deepEqual([routed.routedTo, routed.untrusted.text], [expert, "You said may I?"]);
    assert.deepEqual(basesOf(routed), ["interpreted", "derived", "observed", "interpreted"]);
  });

  describe("sealing its record", () => {
    const sealBy = async (key) => signSeal(key, await subjectOf(rig.cell), await rig.cell.store.journal.head());

    async function audit(...args) {
      const env = args[0] === "seal" ? { FOGA_GUARDIAN_KEY: rig.privateKeys.guardian } : {};
      const { code, stdout, stderr } = await foga.run(["audit", ...args, "--json"], env);
      assert.notEqual(stdout, "", stderr);
      return { code, ...JSON.parse(stdout) };
    }

    it("leaves an irreversible act unsealed until a witness who is not the operator signs", async () => {
      const { jobId, operations } = await rig.invoke("aid_heartbeat", {});
      assert.equal((await ask("audit_status", {})).unsealed.at(-1).jobId, jobId);
      const [receipt] = await rig.cell.store.journal.latest(0, 1, "irreversible-receipt");
      assert.deepEqual(receipt.detail.txHashes, [operations[0].txHash]);

      const { operator, owner } = rig.keys;
      assertRefusal(await rig.invoke("audit_seal", { seal: await sealBy(operator) }), "input", /operator cannot seal/);
      assertRefusal(await rig.invoke("audit_seal", { seal: await sealBy(owner) }), "input", /not a witness/);
      await rig.reopen({ config: { witnesses: [owner.address] } });
      await ask("audit_seal", { seal: await sealBy(owner) });
      const { seal, unsealedActs } = await ask("audit_status", {});
      assert.deepEqual([seal.witness, unsealedActs], [owner.address, 0]);
    });

    it("is sealed, exported and witnessed by another cell from the command line, and an anchor shows a cut tail", async () => {
      const rpc = await rig.serveRpc();
      const cell = ["--cell", rig.configPath];
      const { code, seal, path, txHash } = await audit("seal", "--anchor", ...cell);
      assert.deepEqual([code, txHash.length], [0, 66]);

      assert.equal((await audit("export", "record.jsonl", ...cell)).sealedThrough, seal.seq);
      const found = await audit("verify", "record.jsonl", "--witness", rig.keys.guardian.address, "--seal", path);
      assert.deepEqual([found.code, found.sealedThrough, found.hasOutsideEvidence], [0, seal.seq, true]);

      const witness = await startCell({ on: rig, config: { rpc } });
      const { stdout } = await foga.run(["audit", "seal", "record.jsonl", "--cell", witness.configPath, "--json"], {
        FOGA_GUARDIAN_KEY: witness.privateKeys.guardian,
      });
      await witness.close();
      await rig.reopen({ config: { witnesses: [rig.keys.owner.address, witness.keys.guardian.address] } });
      assert.ok((await ask("audit_seal", { seal: JSON.parse(stdout).seal })).sealedThrough > seal.seq);

      // The operator goes back to the earlier seal, and leaves nothing of the later one.
      rmSync(path);
      const { db, decisions } = rig.cell.store;
      const [earlier] = await rig.cell.store.journal.latest(0, 3, "sealed");
      const cut = await db.deleteFrom("journal").where("seq", ">", earlier.seq).returning("event").execute();
      const kept = (await decisions.count()) - cut.filter(({ event }) => event === "decision").length;
      await db.deleteFrom("decisions").where("seq", ">", kept).execute();

      const { code: failed, fault } = await audit("verify", ...cell);
      const anchor = `the anchor of ${rig.keys.guardian.address}`;
      assert.deepEqual(
        [failed, fault],
        [3, `The record ends at entry ${earlier.seq}, but ${anchor} covers ${seal.seq}.`],
      );
    });
  });
});
