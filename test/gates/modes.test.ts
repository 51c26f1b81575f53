import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { signSeal } from "../../core/audit/seal.ts";
import { Permit, permit } from "../../core/cell/permissions.ts";
import { subjectOf } from "../../features/audit/record.ts";
import { backupOf, restart } from "../custody/support.ts";
import { CALLERS } from "../support/cell.ts";
import { assertDry } from "./dry-runs.ts";
import { outputOf, SKILL, startMarket } from "./market.ts";

describe("simulating and building", () => {
  let rig;
  before(async () => {
    rig = await startMarket();
  });
  after(() => rig.close());

  function hiring() {
    const { skill, packageHash, input } = rig.minting();
    return { skill, packageHash, input, reward: "0.0008 ETH", judgedBy: "person" };
  }
  const hired = async () => ({ tokenId: outputOf(await rig.invoke("tender_post", hiring())).tokenId });
  async function submitted() {
    const { tokenId } = await hired();
    await rig.rival.do(rig.token.call("submitFulfillment", [BigInt(tokenId), rig.packageHash, ""]));
    return { tokenId, submissionId: "1" };
  }

  async function ruling(verdict, calls) {
    const { holdId } = await rig.invoke("lease_request", { calls });
    const { toSign } = outputOf(await rig.invoke("hold_status", { holdId }));
    return { holdId, signature: await rig.keys.owner.signTypedData(toSign[verdict]) };
  }

  const sealed = async () => ({
    seal: await signSeal(rig.keys.guardian, await subjectOf(rig.cell), await rig.cell.store.journal.head()),
  });

  /** For each write: what makes it possible, and then its input. */
  const REQUESTS = {
    tender_precheck: async () => ({ tokenId: (await rig.post()).tokenId }),
    tender_submit: async () => (await rig.post()).submission,
    tender_mint: () => rig.minting({ record: true }),
    tender_fund: async () => ({ tokenId: (await rig.post({ isDraft: true })).tokenId, amountWei: "1" }),
    skill_run: () => ({ skill: SKILL, input: { document: "sample-filing.txt" } }),
    skill_mint: () => ({ skill: "foga-probe" }),
    docs_publish: () => ({}),
    withdraw: () => ({ amount: "0.1 ETH" }),
    aid_heartbeat: () => ({}),
    operator_rotate: () => ({ operator: rig.rival.address }),
    identity_transfer: () => ({ to: rig.rival.address }),
    binding_present: () => ({ bindingIds: [rig.identity.bindingId] }),
    guardian_suspend: () => ({ reason: "drill" }),

    async token_open() {
      await rig.reopen({ config: { policy: { budget: { dailyValueWei: "7 ETH" } } } });
      return { token: "ETH" };
    },
    tender_post: () => hiring(),
    submission_accept: submitted,
    submission_reject: submitted,
    tender_cancel: hired,

    async tender_reclaim() {
      const input = await hired();
      outputOf(await rig.invoke("tender_cancel", input));
      return input;
    },
    async tender_release() {
      const tender = await rig.post({ judgmentWindow: 1n });
      await rig.submitByHand(tender);
      await rig.chain.mineAt((await rig.chain.now()) + 5n);
      return { tokenId: tender.tokenId, submissionId: "1" };
    },
    async tender_settle() {
      const tender = await rig.post();
      await rig.submitByHand(tender);
      return { tokenId: tender.tokenId, submissionId: "1" };
    },
    async credit_withdraw() {
      const tender = await rig.post({ isJudged: true });
      await rig.submitByHand(tender);
      await rig.acceptUndelivered(tender);
      return { tokenId: tender.tokenId };
    },
    skill_offer: () => ({ skill: SKILL }),
    skill_withdraw: () => ({ skill: SKILL }),
    skill_update() {
      appendFileSync(join(rig.cell.config.skills.dir, SKILL, "SKILL.md"), "\nOne more line.\n");
      return { skill: SKILL };
    },
    async operator_refill() {
      await rig.chain.rpc("hardhat_setBalance", rig.keys.operator.address, "0x1000000000000");
      await rig.chain.rpc("evm_mine");
      return {};
    },
    async scope_open() {
      const close = rig.cell.account.call("setPermissions", [permit(rig.token, ["mintTask"], Permit.open), false]);
      await rig.cell.sender.send({ keys: ["close"], account: rig.keys.owner, call: close });
      return {};
    },
    lease_request: () => ({ calls: 3 }),
    lease_revoke: () => ({ leaseId: "default:runner" }),
    plan_run: () => ({ steps: [{ capability: "aid_heartbeat" }] }),
    hold_approve: () => ruling("approve", 1),
    hold_veto: () => ruling("veto", 2),
    audit_seal: sealed,
    audit_anchor: sealed,
    group_open: () => ({ group: ["swarms"] }),
    async group_close() {
      outputOf(await rig.invoke("group_open", { group: ["swarms"] }));
      return { group: ["swarms"] };
    },
    async guardian_resume() {
      outputOf(await rig.invoke("guardian_suspend", { reason: "drill" }));
      return { reason: "over" };
    },
    async restore_confirm() {
      await restart(rig, await backupOf(rig));
      return {};
    },
  };

  it("are tried here for every write outside the groups (FF-36)", () => {
    const writes = rig.catalog.offersFor(CALLERS.admin, []).filter(({ modes }) => modes.length > 0);
    assert.deepEqual(writes.map(({ capability }) => capability.name).sort(), Object.keys(REQUESTS).sort());
  });

  for (const [name, prepare] of Object.entries(REQUESTS)) {
    it(`${name} leaves its decision and nothing else, and needs no key (NODE-6, FF-36)`, async () => {
      const input = await prepare();
      await rig.reopen({ keys: {} });
      await assertDry(rig, name, input);
      await rig.reopen();
    });
  }
});
