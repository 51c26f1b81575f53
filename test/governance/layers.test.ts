import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import * as fc from "fast-check";
import { encodeFunctionData, erc20Abi, maxUint256, numberToHex, parseEther, recoverTypedDataAddress } from "viem";
import { z } from "zod";
import { throughAccount } from "../../core/cell/batch.ts";
import { SwarmAccountAbi } from "../../core/generated/abis/SwarmAccount.ts";
import { FEATURES } from "../../features/index.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { write } from "../../node/capability.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { LAYERS } from "../../node/gate.ts";
import { whyDestructive } from "../../node/governance/destructive.ts";
import { governanceTables } from "../../node/governance/tables.ts";
import { GROUP_NAMES } from "../../node/groups.ts";
import { RUNNER } from "../../node/runner/tools.ts";
import { assertRefusal, outputOf, startMarket } from "../gates/market.ts";
import { CALLERS } from "../support/cell.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { grant, held, listen, rule, toSign } from "./support.ts";

const WATCHER = { id: "watcher", watcher: "heartbeat", entrance: "watcher", level: "act", visibility: "operator" };
const ROOMY = { dailyValueWei: "50 ETH", perOperationValueWei: "5 ETH", dailyGasWei: "1 ETH" };

describe("governed acts", () => {
  let rig;
  let peer;
  /** What each `probe` would do, and those that were done. */
  const scripts = [];
  const done = [];
  const probe = write({
    name: "probe",
    title: "Probe",
    visibility: "caller",
    input: z.strictObject({ script: z.int() }),
    output: z.object({}),
    plan: async ({ script }) => ({ terms: script, effects: scripts[script].effects }),
    *flow(script, { by }) {
      for (const calls of scripts[script].stages) yield { by, calls };
    },
    conclude: async (script) => done.push(script) && {},
    preview: () => ({}),
  });
  const probing = (effects = {}, ...stages) => ({ script: scripts.push({ effects, stages }) - 1 });

  let serial = 0;
  let caller;
  const act = (name, input, options) => rig.invoke(name, input, { caller, ...options });
  const attempt = (...script) => act("probe", probing(...script));
  const lease = (terms) => grant(rig, { holder: caller.id, ...terms });
  const govern = (governance) => rig.reopen({ config: { governance } });
  const statusOf = async ({ holdId }) => outputOf(await rig.invoke("hold_status", { holdId })).status;
  const lastDecision = async () => outputOf(await rig.invoke("decision_list", { limit: 1 })).decisions[0];
  const large = () => rig.minting({ rewardWei: "3 ETH" });
  const heartbeat = () => rig.world.liveness.registry.call("heartbeat");

  async function later(ms, work) {
    const { now } = Date;
    Date.now = () => now() + ms;
    await work().finally(() => (Date.now = now));
  }

  before(async () => {
    peer = await listen();
    rig = await startMarket({ budget: ROOMY, features: [...FEATURES, { capabilities: [probe] }] });
  });
  beforeEach(async () => {
    caller = { ...CALLERS.agent, id: `key:agent${++serial}` };
    await rig.chain.rpc("hardhat_setBalance", rig.address, numberToHex(parseEther("10")));
    await rig.chain.rpc("evm_mine");
    await governanceTables(rig.cell.store).deleteFrom("lease_uses").execute();
  });
  after(async () => {
    peer.close();
    await rig.close();
  });

  describe("the scan", () => {
    const raw = (to, data) => ({ to, data, value: 0n, links: [] });
    const unlimited = () =>
      raw(
        rig.judge.address,
        encodeFunctionData({ abi: erc20Abi, functionName: "approve", args: [rig.rival.address, maxUint256] }),
      );
    const handover = () => rig.world.identity.registry.call("transferFrom", [rig.address, rig.rival.address, 1n]);
    const throughSwarm = ({ to, data }) =>
      raw(
        rig.rival.address,
        encodeFunctionData({ abi: SwarmAccountAbi, functionName: "execute", args: [to, 0n, data] }),
      );
    const batched = (call) => throughAccount(rig.address, { beat: heartbeat(), call });

    it("finds a catastrophe at any depth, under any lease, even in what is due", async () => {
      await lease({ spend: ["9 ETH"] });
      const catastrophes = [
        [unlimited(), /unlimited approval/],
        [rig.token.call("setApprovalForAll", [rig.rival.address, true]), /unlimited approval on 8414\/TaskToken/],
        [handover(), /give away ownership or control, by transferFrom of identity8004/],
        [rig.cell.account.call("transferOwnership", [rig.rival.address]), /by transferOwnership of the cell's account/],
      ];
      for (const [call, reason] of catastrophes) {
        for (const hidden of [call, batched(call), throughSwarm(call), throughSwarm(batched(throughSwarm(call)))]) {
          assertRefusal(await attempt({ isDue: hidden !== call }, { hidden }), "scan", reason);
        }
      }
      assertRefusal(await attempt({}, { cut: raw(rig.rival.address, "0xb61d27f6") }), "scan", /cannot be read/);
    });

    it("stops a later stage, which the gates could not see", async () => {
      const sent = await rig.sentByOperator();
      const answer = await attempt({}, { beat: heartbeat() }, { second: throughSwarm(handover()) });
      assertRefusal(answer, "execution", /second was not sent\. It would give away ownership/);
      assert.equal(await rig.sentByOperator(), sent + 1);
    });

    it("knows a destructive command from an everyday one", async () => {
      const script = (text) => ["bash", "-c", text];
      const words = (text) => text.split(" ");
      const destructive = [
        "rm -rf /",
        "/bin/rm -fr .",
        "rm -r ../x",
        "git push -f",
        "git push origin +main",
        "env A=1 sudo id",
      ];
      const everyday = ["rm -rf build", "git push origin main", "git commit -m reboot", "npm test", "dd of=/dev/null"];
      for (const argv of [...destructive.map(words), script("make && rm -rf '~'")])
        assert.ok(whyDestructive(argv), argv.join());
      for (const argv of [...everyday.map(words), script("rm -rf dist; ls /")])
        assert.equal(whyDestructive(argv), undefined);

      await lease({ commands: ["git"] });
      assertRefusal(
        await attempt({ commands: [words("git reset --hard")] }),
        "scan",
        /destroy history or unsaved work/,
      );
    });
  });

  describe("a lease", () => {
    it("confines its holder to its hosts, folders, programs and contracts, in every stage", async () => {
      assertRefusal(
        await attempt({ commands: [["git"]] }),
        "lease",
        /default:key:agent\d+ does not cover the program git/,
      );
      await lease({ hosts: ["A.example"], folders: ["/srv/work"], commands: ["git"], contracts: ["8434/AIDRegistry"] });
      const within = { hosts: ["a.example"], folders: ["/srv/work/src"], commands: [["git", "status"]] };
      outputOf(await attempt(within, { beat: heartbeat() }));

      assertRefusal(await attempt({ hosts: ["b.example"] }), "lease", /the host b\.example/);
      assertRefusal(await attempt({ folders: ["/srv/workshop"] }), "lease", /the folder \/srv\/workshop/);
      assertRefusal(await act("tender_mint", rig.minting()), "lease", /does not cover 8414\/TaskToken/);
      const stray = rig.token.call("cancelTask", [1n]);
      assertRefusal(await attempt({}, { beat: heartbeat() }, { stray }), "execution", /does not cover 8414\/TaskToken/);
    });

    it("lets what it was signed for through unheld, and no more, even when requests come together", async () => {
      const leaseId = await lease({ capabilities: ["tender_mint"], spend: ["7 ETH"], calls: 3 });
      const answers = await Promise.all([1, 2, 3].map(() => act("tender_mint", large())));
      assert.equal(answers.filter(({ ok }) => ok).length, 2);
      assertRefusal(
        answers.find(({ ok }) => !ok),
        "lease",
        /pays 3 ETH, and the lease \w+ has 1 ETH left/,
      );

      outputOf(await act("tender_mint", rig.minting()));
      assertRefusal(await act("tender_mint", rig.minting()), "lease", /allows 3 calls/);
      const { leases } = outputOf(await act("lease_list", {}));
      assert.partialDeepStrictEqual(leases[0], { leaseId, used: { calls: 3, spend: ["6.0008 ETH"] } });
    });

    it("widens nothing by ending, and a revocation holds at once", async () => {
      const leaseId = await lease({ capabilities: ["probe"], witness: "rollback", hours: 1 });
      outputOf(await attempt({ rollback: "Let it lapse." }, { beat: heartbeat() }));
      held(await attempt({}, { beat: heartbeat() }), /needs a person for what cannot be undone/);
      await later(3_600_001, async () => assertRefusal(await attempt(), "lease", /is expired/));

      assertRefusal(
        await rig.invoke("lease_revoke", { leaseId }, { caller: CALLERS.otherAgent }),
        "input",
        /You have no lease/,
      );
      outputOf(await act("lease_revoke", { leaseId }));
      assertRefusal(await attempt(), "lease", /is revoked/);
      outputOf(await act("tender_mint", rig.minting()));
    });

    it("takes neither a caller's rollback nor a word to a host for reversible", async () => {
      await lease({ witness: "rollback" });
      outputOf(await attempt({ hosts: ["a.example"], leavesNoTrace: true }));
      held(await attempt({ hosts: ["a.example"] }), /needs a person for what cannot be undone/);
      const { jobId } = await attempt({ rollback: "Let it lapse." }, { beat: heartbeat() });
      assert.equal(outputOf(await rig.invoke("audit_status", {})).unsealed.at(-1).jobId, jobId);

      const { holdId } = held(await attempt({ rollback: 'No need." It pays nothing.', needsApproval: "Look." }));
      const { summary } = (await toSign(rig, holdId)).approve.message;
      assert.ok(summary.endsWith('would undo it: "No need.\\" It pays nothing.".'), summary);
    });

    it("lets no caller take the job id of a due or of its own revocation (NODE-11)", async () => {
      const revoking = await rig.invoke("lease_revoke", { leaseId: `default:${caller.id}` }, { mode: "simulate" });
      for (const jobId of [revoking.jobId, "due:reject:1:1:1", "tender:1:c0"]) {
        const input = { ...probing(), jobId };
        for (const who of [caller, RUNNER]) {
          assertRefusal(
            await act("probe", input, { caller: who }),
            "input",
            /^jobId: ids that begin with \w+: are the node's own/,
          );
        }
        const { steps } = outputOf(await act("plan_run", { steps: [{ capability: "probe", input }] }));
        assertRefusal(steps[0].answer, "input", /are the node's own/);
      }
      const input = probing();
      const { jobId } = await act("probe", input, { mode: "simulate" });
      outputOf(await act("probe", { ...input, jobId }));
      outputOf(await act("probe", { ...probing(), jobId: "invoice:42" }));
    });

    it("holds a caller's acceptance of work, names the tender, and lets a rejection through (NODE-11)", async () => {
      const { skill, packageHash, input } = rig.minting();
      const { tokenId } = outputOf(
        await act("tender_post", { skill, packageHash, input, reward: "0.001 ETH", judgedBy: "person" }),
      );
      await rig.rival.do(rig.token.call("submitFulfillment", [BigInt(tokenId), packageHash, ""]));
      await lease({ witness: "human" });
      const { holdId } = held(await act("submission_accept", { tokenId, submissionId: "1" }));
      const { summary } = (await toSign(rig, holdId)).approve.message;
      assert.ok(summary.includes(`It names tokenId ${tokenId}, submissionId 1.`), summary);
      outputOf(await act("submission_reject", { tokenId, submissionId: "1" }));
    });

    it("takes with it a job that was accepted and had sent nothing", async () => {
      const leaseId = await lease({});
      const { script } = probing();
      const job = { id: "left", kind: "probe", caller: caller.id, input: {}, inputHash: "0x00", terms: script };
      await rig.cell.store.jobs.accept({ ...job, reserve: { value: 0n, fees: 0n }, lease: { id: leaseId } });
      outputOf(await rig.invoke("lease_revoke", { leaseId }));
      await rig.catalog.resume();
      await rig.catalog.idle();
      assert.deepEqual([(await rig.cell.store.jobs.find("left")).status, done.includes(script)], ["rejected", false]);
    });

    it("ends with its key, as do the key's holds", async () => {
      const keys = apiKeys(rig.cell.store);
      await keys.create({ id: caller.id.slice(4) });
      await lease({ capabilities: ["probe"] });
      const hold = held(await act("tender_mint", large()));
      await keys.revoke(caller.id.slice(4));
      assert.equal(await statusOf(hold), "withdrawn");
      assertRefusal(await attempt(), "lease", /is revoked/);
    });

    it("is granted by nobody to themselves", async () => {
      const request = held(
        await rig.invoke("lease_request", { holder: `signer:${rig.keys.guardian.address.toLowerCase()}` }),
      );
      assertRefusal(
        await rule(rig, "approve", request, rig.keys.guardian),
        "hold",
        /Nobody approves their own request/,
      );
      assertRefusal(await act("lease_request", { holder: "runner" }), "permission", /Only the operator asks/);
      assertRefusal(
        await rig.invoke("lease_request", {}, { caller: RUNNER }),
        "permission",
        /not for the cell's own model/,
      );
    });

    it("bounds the skills that run outside the sandbox, whoever asks", async () => {
      await govern({ dailyOutsideRuns: 2 });
      for (const who of [RUNNER, caller])
        outputOf(await act("probe", probing({ isOutsideRun: true }), { caller: who }));
      assertRefusal(await attempt({ isOutsideRun: true }), "lease", /2 times in 24 hours/, { passing: true });
      await later(86_400_001, async () => outputOf(await attempt({ isOutsideRun: true })));
    });
  });

  it("gives an unknown or degraded model the narrowest band", async () => {
    const proposing = (provider, effects) => act("probe", probing(effects), { model: { provider, model: "m" } });
    outputOf(await proposing("anthropic", {}));
    assertRefusal(await proposing("anthropic", { value: 1n }), "band", /not the one that runtime\.model names/);
    outputOf(await proposing("stub", { value: 1n }));
    assertRefusal(await proposing("stub", { commands: [["reboot"]] }), "scan", /stop the machine/);
    assertRefusal(await proposing("stub", { value: 1n }), "band", /lately proposed something catastrophic/, {
      passing: true,
    });
  });

  describe("a hold", () => {
    it("comes for a large payment however it is split, and for a tool that no lease names", async () => {
      const paying = () => act("tender_mint", rig.minting({ rewardWei: "1 ETH" }));
      for (const answer of [await paying(), await paying()]) outputOf(answer);
      held(await paying(), /3 ETH would be paid unapproved in 24 hours, which is over 25%/);
      assert.match((await act("tender_mint", large(), { mode: "simulate" })).wouldHold, /over 25%/);

      held(await attempt({ tools: ["docker/run"] }), /No lease names docker\/run/);
      await lease({ tools: ["docker/run"] });
      outputOf(await attempt({ tools: ["docker/run"] }));
    });

    it("survives a restart, takes a wallet's signature where no key is loaded, and runs once in the node", async () => {
      const input = large();
      const [sent, hold] = [await rig.sentByOperator(), held(await act("tender_mint", input))];
      assert.equal(held(await act("tender_mint", input)).holdId, hold.holdId);
      await rig.reopen({ keys: {} });
      assert.equal(outputOf(await rule(rig, "approve", hold, rig.keys.guardian)).status, "approved");

      await rig.reopen();
      await Promise.all([rig.catalog.resume(), act("tender_mint", input), act("tender_mint", input)]);
      await rig.catalog.idle();
      assert.deepEqual(
        [await statusOf(hold), await rig.sentByOperator(), await rig.balance()],
        ["released", sent + 1, parseEther("7")],
      );
      assertRefusal(await rule(rig, "approve", hold), "hold", /is already released/);
    });

    it("takes only the owner's or the guardian's signature of that very ruling, chain and cell", async () => {
      const [hold, other] = [held(await act("tender_mint", large())), held(await act("tender_mint", large()))];
      const { approve, veto } = await toSign(rig, hold.holdId);
      const handIn = (signature) => rig.invoke("hold_approve", { holdId: hold.holdId, signature });

      assertRefusal(await rule(rig, "approve", hold, rig.keys.operator), "hold", /The operator's key decides no hold/);
      const elsewhere = [{ chainId: 1 }, { verifyingContract: rig.rival.address }].map((changes) => ({
        ...approve,
        domain: { ...approve.domain, ...changes },
      }));
      for (const signed of [veto, (await toSign(rig, other.holdId)).approve, ...elsewhere]) {
        assertRefusal(
          await handIn(await rig.keys.owner.signTypedData(signed)),
          "hold",
          /not the owner's or the guardian's/,
        );
      }

      const [account] = await rig.chain.rpc("eth_accounts");
      const byWallet = await rig.chain.rpc("eth_signTypedData_v4", account, JSON.stringify(approve));
      assert.equal(
        (await recoverTypedDataAddress({ ...approve, signature: byWallet })).toLowerCase(),
        account.toLowerCase(),
      );
      assertRefusal(await handIn(byWallet), "hold", /not the owner's or the guardian's/);
      assert.equal(await statusOf(hold), "waiting");
    });

    it("is not approved by whoever asked for it", async () => {
      caller = { ...caller, id: `signer:${rig.keys.owner.address}` };
      const hold = held(await attempt({ needsApproval: "Look." }));
      assertRefusal(await rule(rig, "approve", hold), "hold", /Nobody approves their own request/);
      assert.equal(outputOf(await rule(rig, "approve", hold, rig.keys.guardian)).status, "released");
    });

    it("never runs once it is vetoed or has expired, even if it would now pass", async () => {
      const [vetoed, expired] = [probing({ needsApproval: "Look." }), probing({ needsApproval: "Look." })];
      const holds = [held(await act("probe", vetoed)), held(await act("probe", expired))];
      for (const { script } of [vetoed, expired]) scripts[script].effects = {};

      const unsigned = await rig.invoke("hold_veto", { holdId: holds[0].holdId });
      assertRefusal(unsigned, "permission", /Only its own caller can withdraw/);
      outputOf(await rule(rig, "veto", holds[0]));
      assertRefusal(await rule(rig, "approve", holds[0]), "hold", /is already vetoed/);
      assertRefusal(await act("probe", vetoed), "hold", /was vetoed/);
      await later(86_400_001, async () => {
        assertRefusal(await rule(rig, "approve", holds[1]), "hold", /is already expired/);
        assertRefusal(await act("probe", expired), "hold", /has expired/);
      });
      assert.ok(!done.includes(vetoed.script) && !done.includes(expired.script));
    });

    it("never runs once its request or its effect is altered, or a gate has closed", async () => {
      const holds = governanceTables(rig.cell.store);
      const rewrite = async ({ holdId: id }, change, status = "waiting") => {
        const { detail } = await holds.selectFrom("holds").select("detail").where("id", "=", id).executeTakeFirst();
        const changed = JSON.stringify({ ...JSON.parse(detail), ...change, status });
        await holds.updateTable("holds").set({ detail: changed, status }).where("id", "=", id).execute();
      };
      const asking = async () => held(await attempt({ needsApproval: "Look.", value: 1n }));
      const before = done.length;

      const swapped = await asking();
      await rewrite(swapped, { input: probing() });
      assert.match(outputOf(await rule(rig, "approve", swapped)).outcome, /not the request that was approved/);

      const grown = await asking();
      scripts.at(-1).effects.value = 2n;
      assert.match(outputOf(await rule(rig, "approve", grown)).outcome, /What it would do has changed/);

      const forged = await asking();
      await rewrite(
        forged,
        { signature: await rig.keys.operator.signTypedData((await toSign(rig, forged.holdId)).approve) },
        "approved",
      );
      await rig.catalog.resume();
      await rig.catalog.idle();

      const unleased = await asking();
      outputOf(await rig.invoke("lease_revoke", { leaseId: `default:${caller.id}` }));
      assert.match(outputOf(await rule(rig, "approve", unleased)).outcome, /^lease: .* is revoked/);

      for (const hold of [swapped, grown, forged, unleased]) assert.equal(await statusOf(hold), "refused");
      assert.equal(done.length, before);
    });

    it("is told to the webhook, signed by the operator, until it has been taken, and one caller has only so many", async () => {
      await govern({ webhook: peer.url });
      peer.reply = 503;
      const { holdId } = held(await act("tender_mint", large()));
      await rig.reopen();
      peer.reply = {};
      for (const _ of [1, 2]) await rig.catalog.resume().then(() => rig.reopen());

      const notices = peer.posts.filter((notice) => notice.holdId === holdId);
      assert.deepEqual([notices.length, peer.signer], [2, rig.keys.operator.address]);
      assert.match(
        notices[1].summary,
        /asks for tender_mint .* It pays 3 ETH\. It calls .* on 8414\/TaskToken.* It cannot be undone\.$/,
      );
      await govern({ webhook: undefined });

      for (let count = 1; count < 20; count++) held(await attempt({ needsApproval: "Look." }));
      assertRefusal(await attempt({ needsApproval: "Look." }), "hold", /20 of your requests/, { passing: true });
    });
  });

  describe("an outside judge", () => {
    afterEach(() => govern({ judge: undefined }));

    it("seals, holds or voids over HTTP, and its silence allows nothing", async () => {
      await govern({ judge: { url: peer.url } });
      const judged = (reply, effects) => Object.assign(peer, { reply }) && attempt(effects, { beat: heartbeat() });
      outputOf(await judged({ verdict: "seal" }, { hasSecret: true }));
      assert.partialDeepStrictEqual(peer.posts.at(-1), { caller: caller.id, input: null, calls: [{ data: null }] });

      assertRefusal(await judged({ verdict: "void", reason: "no" }), "judge", /voids it: "no"/);
      for (const reply of [500, { verdict: "maybe" }]) {
        assertRefusal(await judged(reply), "judge", /^The outside judge gave no verdict/, { passing: true });
      }
      const hold = held(await judged({ verdict: "hold", reason: "ask" }), /holds it: "ask"/);
      assert.equal(outputOf(await rule(rig, "approve", hold)).status, "released");
    });

    describe("that is a program", () => {
      needsSandbox();

      it("rules over MCP", async () => {
        const servers = {
          judge: { command: process.execPath, args: [fileURLToPath(new URL("mcp-judge.ts", import.meta.url))] },
        };
        writeFileSync(rig.cell.config.mcpServers, JSON.stringify({ schema: "foga.mcp-servers/1", servers }));
        await govern({ judge: { server: "judge", tool: "rule", timeoutSeconds: 120 } });
        assertRefusal(await attempt(), "judge", /voids it: "no probe"/);
      });
    });

    it("delays no due rejection or stop, nor does a hold or an ended lease (NODE-11)", async () => {
      const { skill, packageHash, input } = rig.minting();
      const { tokenId } = outputOf(
        await act("tender_post", { skill, packageHash, input, reward: "0.001 ETH", judgedBy: "person" }),
      );
      await rig.rival.do(rig.token.call("submitFulfillment", [BigInt(tokenId), packageHash, ""]));

      const becomesDue = probing();
      await grant(rig, { holder: "watcher:heartbeat", witness: "human" });
      held(await act("probe", becomesDue, { caller: WATCHER }));
      outputOf(await rig.invoke("lease_revoke", { leaseId: `default:${caller.id}` }));
      await govern({ judge: { url: peer.url } });
      peer.reply = 500;

      scripts[becomesDue.script].effects = { isDue: true };
      outputOf(await act("probe", becomesDue, { caller: WATCHER }));
      assertRefusal(await act("submission_accept", { tokenId, submissionId: "1" }), "lease", /is revoked/);
      outputOf(await act("submission_reject", { tokenId, submissionId: "1" }));
      assert.equal((await lastDecision()).lease, "dues");
      for (const name of ["guardian_suspend", "guardian_resume"]) outputOf(await rig.invoke(name, { reason: "drill" }));
    });
  });

  describe("a plan", () => {
    const minting = (...rewards) => ({
      steps: rewards.map((rewardWei) => ({ capability: "tender_mint", input: rig.minting({ rewardWei }) })),
    });

    it("runs nothing unless all its steps fit the lease and the budget together", async () => {
      const sent = await rig.sentByOperator();
      assertRefusal(
        await act("plan_run", minting("4 ETH", "4 ETH", "4 ETH")),
        "budget",
        /^Step 3 .* holds 10 ETH, and this pays 12 ETH/,
        { passing: true },
      );
      await lease({ spend: ["1.5 ETH"] });
      assertRefusal(await act("plan_run", minting("1 ETH", "1 ETH")), "lease", /^Step 2 .* has 0\.5 ETH left/);
      for (const capability of ["plan_run", "withdraw", "lease_request", "tender_list"]) {
        assertRefusal(await act("plan_run", { steps: [{ capability }] }), "input", /one of the cell's own acts/);
      }
      assert.equal(await rig.sentByOperator(), sent);

      const { steps } = minting("1 ETH");
      const shown = outputOf(await act("plan_run", { steps: [...steps, { capability: "probe", input: probing() }] }));
      assert.partialDeepStrictEqual(shown, {
        isComplete: true,
        pays: ["1 ETH"],
        steps: [{ isIrreversible: true }, { isIrreversible: false }],
      });
    });

    it("does not let one step's approval cover another that has come to look like it", async () => {
      const inputs = [probing({ value: 2n, needsApproval: "Look." }), probing({ value: 1n, needsApproval: "Look." })];
      const [first, second] = inputs.map(({ script }) => script);
      Object.defineProperty(scripts[second].effects, "value", {
        enumerable: true,
        get: () => (done.includes(first) ? 2n : 1n),
      });
      const plan = { steps: inputs.map((input) => ({ capability: "probe", input })) };
      outputOf(await rule(rig, "approve", held(await act("plan_run", plan))));
      held(outputOf(await act("plan_run", plan)).steps[1].answer);
      assert.deepEqual([done.includes(first), done.includes(second)], [true, false]);
    });

    it("is held whole when its total is large, and one approval covers its steps", async () => {
      const plan = minting("2 ETH", "2 ETH");
      const hold = held(await act("plan_run", plan), /^Step 2: With it, 4 ETH/);
      assert.equal(await rig.balance(), parseEther("10"));
      outputOf(await rule(rig, "approve", hold));
      assert.deepEqual(
        [outputOf(await act("plan_run", plan)).isComplete, await rig.balance()],
        [true, parseEther("6")],
      );
    });
  });

  it("lets no capability of the catalog act without a lease and all four layers", async () => {
    // Each keeps its name, signer and marks. Its plan is a stand-in that declares whatever the case says.
    const { input, output, plan, flow, conclude, preview } = probe;
    const real = FEATURES.flatMap(({ capabilities = [] }) => capabilities).filter((each) => each.conclude);
    const capabilities = real.map((each) => ({
      ...each,
      input,
      output,
      plan,
      flow,
      conclude,
      preview,
      jobIdOf: undefined,
      hostsOf: undefined,
    }));
    const gates = FEATURES.flatMap(({ gates = [] }) => gates);
    const catalog = createCatalog({ ...rig.cell, config: { ...rig.cell.config, groups: GROUP_NAMES } }, [
      { capabilities, gates },
    ]);

    const as = (id) => ({ ...CALLERS.admin, id });
    await grant(rig, { holder: "watched", witness: "human" });
    outputOf(await rig.invoke("lease_revoke", { leaseId: "default:revoked" }));
    const cases = fc.record({
      who: fc.constantFrom(as("usual"), as("watched"), as("revoked"), RUNNER, CALLERS.builder),
      effects: fc.record(
        {
          isDue: fc.boolean(),
          kind: fc.constant("derisk"),
          value: fc.constantFrom(1n, parseEther("4")),
          commands: fc.constant([["reboot"]]),
        },
        { requiredKeys: [] },
      ),
    });

    for (const { name, signer, isGovernance } of real) {
      const property = fc.asyncProperty(cases, async ({ who, effects }) => {
        const { script } = probing(effects);
        const answer = await catalog.invoke(name, { script }, who);
        if (answer.holdId) outputOf(await rig.invoke("hold_veto", { holdId: answer.holdId }, { caller: who }));
        assert.equal(done.includes(script), answer.ok);
        if (who.id === "usual" && Object.keys(effects).length === 0) outputOf(answer);
        if (!answer.ok) return;

        const { verdict, lease, layers } = await lastDecision();
        assert.deepEqual(
          [verdict, layers.map(({ layer, ok }) => ok && layer), effects.commands],
          ["allowed", LAYERS, undefined],
        );
        const standing =
          signer !== "operator" ? "own-key" : isGovernance ? "governance" : effects.isDue && !effects.value && "dues";
        if (lease === standing) return;
        assert.equal(lease, `default:${who.id}`);
        assert.ok(["usual", "runner"].includes(who.id) && (effects.value ?? 0n) <= 1n);
      });
      const examples = ["usual", "watched", "revoked"].map((id) => [{ who: as(id), effects: {} }]);
      await fc.assert(property, { seed: real.findIndex((each) => each.name === name), numRuns: 8, examples });
    }
  });
});
