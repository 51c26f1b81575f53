import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { parseEther, zeroAddress } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { ETHER } from "../../core/cell/caps.ts";
import { assertRefusal, outputOf, SKILL, startMarket } from "../gates/market.ts";
import { CALLERS } from "../support/cell.ts";
import { setBalance } from "../support/chain.ts";
import { until } from "../support/waiting.ts";
import { newScheme } from "./support.ts";

describe("a cell's identity", () => {
  let rig;
  let scheme;
  const ask = async (name, input) => outputOf(await rig.invoke(name, input, { caller: CALLERS.anonymous }));
  const file = () => readFileSync(rig.configPath, "utf8");

  before(async () => {
    rig = await startMarket();
    scheme = await newScheme(rig);
  });
  after(() => rig.close());

  describe("cell_status", () => {
    it("tells anyone the roles, liveness, safety, skills and policy, and no more", async () => {
      const { owner, operator, guardian } = rig.cell.config.identity;
      const { liveness, safety, policy, ...rest } = await ask("cell_status");
      assert.deepEqual(rest, {
        name: "test",
        account: rig.address,
        roles: { owner, operator, guardian, recovery: owner },
        agentId: "0",
        accountVersion: 1,
        skills: [{ name: SKILL, tokenId: "1", packageHash: rig.packageHash, offered: true }],
      });
      assert.deepEqual([liveness.map(({ state }) => state), safety.verdict], [["ACTIVE"], "Satisfied"]);
      assert.equal(policy.budget.dailyValueWei, String(parseEther("0.5")));
    });

    it("adds the books, the balances and unfinished work for the operator", async () => {
      const { jobId } = await rig.withoutMining(async () => {
        const pending = await rig.invoke("tender_mint", rig.minting(), { patienceMs: 0 });
        await until(async () => (await rig.cell.store.operations.open()).length > 0);
        const { budget, openJobs } = outputOf(await rig.invoke("cell_status"));
        assert.deepEqual([openJobs, budget.value.reservedWei], [[pending.jobId], String(parseEther("0.0008"))]);
        return pending;
      });
      const { budget, balances, openJobs, openOperations } = outputOf(await rig.invoke("cell_status"));
      assert.deepEqual(
        [openJobs, openOperations, budget.value.spentWei],
        [[], [], String(parseEther("0.0008"))],
        jobId,
      );
      assert.equal(balances.accountWei, String(await rig.balance()));
    });
  });

  describe("kya_check", () => {
    it("asks for a scheme when the cell has none (FF-37)", async () => {
      assertRefusal(await rig.invoke("kya_check", { address: rig.address }), "input", /Give schemeId and issuers/);
    });

    it("gives the best level among the named issuers, while it lasts", async () => {
      const { address } = rig.rival;
      const check = (more) => ask("kya_check", { address, ...scheme.trust, ...more });
      assert.deepEqual(await check(), { level: 0, expiresAt: "0", assertionId: null, meets: false });

      const expiresAt = (await rig.chain.now()) + 100n;
      await scheme.attest(address, 1);
      const assertionId = await scheme.attest(address, 2, { by: rig.judge, expiresAt });
      assert.deepEqual([(await check()).meets, (await check({ minLevel: 2 })).meets], [true, false]);

      const both = { issuers: [...scheme.trust.issuers, rig.judge.address], minLevel: 2 };
      assert.deepEqual(await check(both), { level: 2, expiresAt: String(expiresAt), assertionId, meets: true });
      await rig.chain.mineAt(expiresAt);
      assert.equal((await check(both)).level, 1);
    });

    it("uses the cell's own scheme and issuers by default", async () => {
      await scheme.attest(rig.address, 2);
      await rig.reopen({ config: { identity: { standing: scheme.trust } } });
      assert.equal((await ask("kya_check", { address: rig.address })).level, 2);
    });
  });

  describe("identity_resolve", () => {
    it("gives a cell's agent, liveness, record, standing and safety", async () => {
      const { aid, isContract, agent, liveness, record, standing, safety } = await ask("identity_resolve", {
        address: rig.address.toLowerCase(),
      });
      assert.deepEqual([aid, isContract], [`eip155:31337:${rig.address}`, true]);
      assert.deepEqual([agent.agentId, agent.owner, agent.isOwner], ["0", rig.address, true]);
      assert.deepEqual(record, {
        recordId: rig.identity.recordId,
        status: "Active",
        backed: true,
        displayName: "test",
      });
      assert.deepEqual([liveness[0].state, standing.level, safety.verdict], ["ACTIVE", 2, "Satisfied"]);
    });

    it("gives null for all that a bare key or another contract lacks", async () => {
      for (const address of [rig.demander.address, rig.token.address]) {
        const { agent, record, standing, safety, liveness, isContract } = await ask("identity_resolve", { address });
        assert.deepEqual([agent, record, standing, safety, liveness[0].state], [null, null, null, null, "DORMANT"]);
        assert.equal(isContract, address === rig.token.address);
      }
    });
  });

  describe("operator_rotate", () => {
    const next = privateKeyToAccount(generatePrivateKey());
    const rotate = (input, options) => rig.invoke("operator_rotate", { operator: next.address, ...input }, options);
    const limits = async () => [
      await rig.cell.account.read("operatorValidUntil"),
      (await rig.cell.account.read("budgetOf", [ETHER]))[0],
    ];

    it("refuses another role's address, no key's, the same one, and an expiry that is past or in milliseconds (ACC-4)", async () => {
      const { owner, operator, guardian } = rig.cell.config.identity;
      for (const [input, reason] of [
        [{ operator: owner }, /is the cell's owner/],
        [{ operator: guardian }, /is the cell's guardian/],
        [{ operator: rig.address }, /is the cell's own account/],
        [{ operator: zeroAddress }, /No key has the zero address/],
        [{ operator }, /is already the operator/],
        [{ validUntil: "1000" }, /must be a time to come/],
        [{ validUntil: String(Date.now()) }, /must be a time to come/],
        [{ dailyValueCapWei: String(2n ** 112n) }, /at most/],
      ]) {
        assertRefusal(await rotate(input), "input", reason);
      }
    });

    it("changes neither the file nor the chain in a simulation (NODE-6, FF-36)", async () => {
      const [before, previous] = [file(), rig.keys.operator.address];
      assert.deepEqual(outputOf(await rotate({}, { mode: "simulate" })), {
        operator: next.address,
        previous,
        gasWei: String(rig.cell.config.policy.budget.dailyGasWei),
        txHash: "0x",
      });
      assert.deepEqual([file(), await rig.cell.account.read("operator")], [before, previous]);
    });

    it("gives the new key no more than half of what the owner holds", async () => {
      const owner = rig.keys.owner.address;
      await setBalance(rig, owner, parseEther("0.01"));
      assert.equal(outputOf(await rotate({}, { mode: "simulate" })).gasWei, String(parseEther("0.005")));
      await setBalance(rig, owner, parseEther("100"));
    });

    it("changes only the limits when it is given the present operator", async () => {
      const validUntil = (await rig.chain.now()) + 86_400n;
      const operator = rig.keys.operator.address;
      outputOf(await rotate({ operator, validUntil: String(validUntil), dailyValueCapWei: "0.25 ETH" }));
      assert.deepEqual(await limits(), [validUntil, parseEther("0.25")]);
    });

    it("replaces the key under a full stop, keeps its limits, and the cell works with the new key (ACC-20, ACC-27)", async () => {
      const before = await limits();
      outputOf(await rig.invoke("guardian_suspend", { reason: "stolen", restrictions: ["fullStop"] }));
      assert.equal(outputOf(await rotate()).previous, rig.keys.operator.address);
      outputOf(await rig.invoke("guardian_resume", { reason: "replaced" }));
      assert.deepEqual([JSON.parse(file()).identity.operator, await limits()], [next.address, before]);

      assertRefusal(await rig.invoke("tender_mint", rig.minting()), "wallet", /is no longer the cell's operator/);
      await rig.reopen({ keys: { ...rig.keys, operator: next } });
      outputOf(await rig.invoke("tender_mint", rig.minting()));
    });
  });

  describe("identity_transfer", () => {
    const transfer = (to, options) => rig.invoke("identity_transfer", { to }, options);

    it("refuses the cell itself, and a contract that cannot hold the agent", async () => {
      assertRefusal(await transfer(rig.address), "input", /already holds agent 0/);
      assertRefusal(await transfer(rig.token.address), "wallet", /ERC721InvalidReceiver/);
    });

    it("gives the agent away once, which leaves the cell STALE", async () => {
      const to = rig.rival.address;
      const moved = { agentId: "0", from: rig.address, to };
      assert.deepEqual(outputOf(await transfer(to, { mode: "simulate" })), { ...moved, txHash: "0x" });
      assert.partialDeepStrictEqual(outputOf(await transfer(to)), moved);

      const { agent, liveness } = await ask("identity_resolve", { address: rig.address });
      assert.deepEqual([agent.owner, agent.isOwner, liveness[0].state], [to, false, "STALE"]);
      assertRefusal(await transfer(to), "input", /now belongs to/);
    });
  });
});
