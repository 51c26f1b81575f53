import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { zeroAddress, zeroHash } from "viem";
import { z } from "zod";
import { saveJson } from "../../core/files.ts";
import { commitmentOf } from "../../core/zk/key-set.ts";
import { holderSecretOf } from "../../features/standing/papers.ts";
import { read } from "../../node/capability.ts";
import { commandOf, takenOptions } from "../../scripts/reference/capability-options.ts";
import { inputOf } from "../../tasks/capabilities/input.ts";
import { capabilityNamed } from "../../tasks/capabilities/lookup.ts";
import { outline } from "../../tasks/capabilities/outline.ts";
import { reportAnswer } from "../../tasks/capabilities/print.ts";
import { startMarket } from "../gates/market.ts";
import { scratchDir } from "../support/files.ts";
import { assertRefused, scratchProject } from "../support/project.ts";

describe("the command line", () => {
  describe("options", () => {
    const typed = (name, args) => inputOf(capabilityNamed(name), commandOf(capabilityNamed(name), []).options, args);

    it("become numbers, flags, lists and JSON only where the schema has them (NODE-46)", () => {
      assert.deepEqual(typed("tender_list", { limit: " 5", includeClosed: "TRUE" }), { limit: 5, includeClosed: true });
      assert.deepEqual(typed("skill_run", { tokenId: "7", input: '{"a": [1]}' }), { tokenId: "7", input: { a: [1] } });
      for (const restrictions of ["noNewRisk,fullStop", '["noNewRisk", "fullStop"]']) {
        const input = typed("guardian_suspend", { reason: "[1], true", restrictions });
        assert.deepEqual(input, { reason: "[1], true", restrictions: ["noNewRisk", "fullStop"] });
      }
    });

    it("add to --args and count before it, and bad JSON is told by its option", () => {
      const args = '{"tokenId": "1", "amountWei": "2"}';
      assert.deepEqual(typed("tender_fund", { args, tokenId: "3" }), { tokenId: "3", amountWei: "2" });
      assert.throws(() => typed("tender_fund", { args: "[]" }), { message: "--args must be a JSON object." });
      assert.throws(() => typed("skill_run", { input: "{a: 1}" }), { message: /^--input is not JSON/ });
    });

    it("reach a field whose name Hardhat or the command has taken (NODE-46)", async () => {
      const text = z.string();
      const capability = read({
        input: z.strictObject({ version: text, network: text, mode: text, taskURI: text }),
        output: text,
      });
      const { options } = commandOf(capability, await takenOptions());
      assert.deepEqual(Object.keys(options), ["fieldVersion", "fieldNetwork", "fieldMode", "taskUri"]);
      assert.deepEqual(inputOf(capability, options, { fieldVersion: "2", taskUri: "u" }), {
        version: "2",
        taskURI: "u",
      });
    });
  });

  it("shows a person ether, dates and tables, but a token's units and a document as they are (NODE-46)", () => {
    const output = {
      rewardWei: "1500000000000000",
      asset: zeroAddress,
      submitBy: "1800000000",
      settleBy: "0",
      token: { rewardWei: "5", asset: "0xA" },
      input: { feeWei: "1" },
      skills: [{ name: "a", offered: true }],
      gates: [{ gate: "safety", ok: true, reason: "passed" }],
      later: [],
    };
    assert.deepEqual(outline(output), [
      "reward    0.0015 ETH",
      `asset     ${zeroAddress}`,
      "submitBy  2027-01-15T08:00:00Z",
      "settleBy  never",
      "token",
      "  reward  5 units of 0xA",
      "  asset   0xA",
      'input     {"feeWei":"1"}',
      "skills",
      "  - name     a",
      "    offered  yes",
      "gates",
      "  gate    ok   reason",
      "  safety  yes  passed",
      "later     none",
    ]);
  });

  it("exits 2 for a refusal, 3 while a job is pending, and 1 when nothing was decided (NODE-46)", () => {
    const exitCodeAt = (gate) => {
      reportAnswer({ line() {} }, { ok: false, gate, reason: "No." }, { json: false });
      return process.exitCode;
    };
    const codes = ["budget", "conflict", "pending", "unavailable"].map(exitCodeAt);
    process.exitCode = undefined;
    assert.deepEqual(codes, [2, 2, 3, 1]);
  });

  describe("as a process", () => {
    let rig;
    let project;
    const home = scratchDir();
    const foga = (args, env) => project.hardhat(args, { FOGA_HOME: home, ...env });
    const onCell = (args, env) => foga([...args, "--cell", rig.configPath], env);

    before(async () => {
      [rig, project] = await Promise.all([startMarket(), scratchProject()]);
      await rig.serveRpc();
    });
    after(() => rig.close());

    it("lists and describes the catalog without a cell, as each caller sees it (NODE-46)", async () => {
      const [open, builder, schema] = await Promise.all([
        project.json(["cell", "list", "--public"]),
        project.json(["cell", "list", "--caller", "key:agent", "--level", "build"]),
        project.json(["cell", "schema", "tender-fund"]),
      ]);
      assert.ok(open.capabilities.every(({ action, visibility }) => action === "read" && visibility === "public"));
      const offered = Object.fromEntries(builder.capabilities.map(({ name, modes }) => [name, modes]));
      assert.deepEqual([offered.tender_fund, offered.skill_mint], [["simulate", "build"], undefined]);
      assert.deepEqual(schema.inputSchema.required, ["tokenId", "amountWei"]);
    });

    it("loads no key to read, only the guardian's to suspend, and keeps a stranger's escape codes off the terminal (NODE-46)", async () => {
      const { tokenId } = await rig.post({ task: { skill: "\u001b[2Jx", packageHash: rig.packageHash, input: {} } });
      const broken = { FOGA_OPERATOR_KEY: "not a key", FOGA_OWNER_KEY: "not a key" };
      const [inspected, keyless] = await Promise.all([
        onCell(["cell", "tender_inspect", "--token-id", tokenId], broken),
        onCell(["cell", "guardian_suspend", "--reason", "drill"], broken),
      ]);
      assert.match(inspected.stdout, /^skill +\[2Jx$.*^reward +0\.001 ETH$/ms);
      assertRefused(keyless, /needs the guardian's key/, /FOGA_GUARDIAN_KEY/);

      const env = { ...broken, FOGA_GUARDIAN_KEY: rig.privateKeys.guardian };
      const { code, stdout } = await onCell(["cell", "guardian_suspend", "--reason", "drill"], env);
      assert.equal(code, 0);
      assert.match(stdout, /^Done\.$.*^state +Suspended$/ms);
    });

    it("loads the operator's key for the one read that derives a secret from it", async () => {
      const file = JSON.parse(readFileSync(rig.configPath, "utf8"));
      await saveJson(rig.configPath, { ...file, groups: ["standing"] });
      const args = ["cell", "standing_commitment", "--scheme-id", zeroHash, "--json"];
      const { stdout } = await onCell(args, { FOGA_OPERATOR_KEY: rig.privateKeys.operator }).finally(() =>
        saveJson(rig.configPath, file),
      );
      const secret = await holderSecretOf(rig.cell, zeroHash);
      assert.equal(JSON.parse(stdout).output.commitment, String(commitmentOf(secret)));
    });

    it("exits 5 from a preflight that fails (NODE-33)", async () => {
      const out = join(home, "preflight.json");
      const [told, printed] = await Promise.all([
        onCell(["node", "preflight", "--no-executors", "--out", out]),
        onCell(["node", "preflight", "--no-executors", "--json"]),
      ]);
      assert.deepEqual([told.code, printed.code], [5, 5]);
      assert.match(told.stdout, /^Fail +account: safety +The cell's safety binding is NotSatisfied/m);
      assert.deepEqual(JSON.parse(readFileSync(out, "utf8")).rows, JSON.parse(printed.stdout).rows);
    });
  });
});
