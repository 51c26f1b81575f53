import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import * as fc from "fast-check";
import { getAddress, numberToHex, zeroAddress, zeroHash } from "viem";
import { sum } from "../../core/amounts.ts";
import { cellActor } from "../../core/cell/actor.ts";
import { transfer } from "../../core/chain/call.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { amendment, propose } from "../../core/flows/swarm-proposals.ts";
import { decisionAdapterAt } from "../../core/standards/swarms/contracts.ts";
import { termId, WORKER } from "../../core/standards/swarms/identifiers.ts";
import { amendPack } from "../../core/standards/swarms/pack.ts";
import { readCharter } from "../../core/standards/swarms/swarm.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { findDelegate, through } from "../../features/swarms/delegate.ts";
import { commitmentOf, divide, isPaid } from "../../features/swarms/shares.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { toolsOf } from "../../node/runner/tools.ts";
import { assertRefusal, ROOMY } from "../gates/market.ts";
import { forkPoint } from "../runtime/support.ts";
import { CALLERS } from "../support/cell.ts";
import { send } from "../support/http.ts";
import { ANSWER, APPEAL, ask, REWARD, startTeam, untried, VOTE, WINDOW } from "./team.ts";

describe("cells in a team", () => {
  let t;
  let [buyer, lead, ann, judge] = [];
  before(async () => {
    t = await startTeam();
    ({ buyer, lead, ann, judge } = t);
  });
  after(() => t.close());

  const balances = (...rigs) => Promise.all(rigs.map(({ cell }) => t.chain.reader.balance(cell.address)));
  const incomeOf = async (rig, asset = zeroAddress) =>
    BigInt((await ask(rig, "earnings_report", {})).totals.find((total) => total.asset === asset)?.income ?? 0);
  const inspect = (swarmId, rig = ann) => ask(rig, "swarm_inspect", { swarmId });
  const issueOf = (issueId) => ask(judge, "issue_inspect", { issueId });

  /** Hands in work that nobody judges, and lets the lead claim it. */
  async function unjudged(reward) {
    const swarm = await t.submitted(reward);
    await t.skip(WINDOW + 1n);
    await ask(lead, "swarm_claim", { swarmId: swarm.swarmId });
    return swarm;
  }

  describe("tool groups", () => {
    const CLOSED =
      "swarm_list is in the group swarms, which is closed. The owner opens it with `foga cell group_open --group swarms`.";
    const mayJoin = async ({ cell, world }) => {
      const { to, data } = world.swarms.registry.call("join", [zeroHash, zeroHash, zeroHash]);
      return ((await cell.account.read("permissionOf", [to, data.slice(0, 10)])) & 1) === 1;
    };

    it("shows every entrance only what is open, and refuses the rest with the way to open it", async () => {
      const server = await serveEntrances(buyer.catalog, { listen: "127.0.0.1:0" });
      const as = `Bearer ${await apiKeys(buyer.cell.store).create({ id: "agent" })}`;
      const client = new Client({ name: "test", version: "1" });
      const requestInit = { headers: { authorization: as } };
      await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server.url), { requestInit }));
      const listedBy = async () =>
        [
          (await send(server.url, "/api/capabilities", { as })).body.capabilities.map(({ name }) => name),
          Object.keys((await send(server.url, "/openapi.json", { as })).body.paths).map((path) => path.slice(5)),
          (await client.listTools(undefined, { cacheMode: "bypass" })).tools.map(({ name }) => name),
          toolsOf(buyer.catalog, {}).map(({ name }) => name),
        ].map((names) => names.includes("swarm_list"));

      try {
        assert.deepEqual([await listedBy(), await mayJoin(buyer)], [[false, false, false, false], false]);
        const { status, body } = await send(server.url, "/api/swarm_list", { as });
        assert.deepEqual([status, body.reason], [403, CLOSED]);
        const { isError, content } = await client.callTool({ name: "swarm_list", arguments: {} });
        assert.deepEqual([isError, content[0].text], [true, `refused at permission: ${CLOSED}`]);

        await ask(buyer, "group_open", { group: ["swarms"] });
        assert.deepEqual([await listedBy(), await mayJoin(buyer)], [[true, true, true, true], true]);
        assert.deepEqual(JSON.parse(readFileSync(buyer.configPath, "utf8")).groups, ["swarms", "decisions"]);

        await ask(buyer, "group_close", { group: ["swarms"] });
        assert.deepEqual([await listedBy(), await mayJoin(buyer)], [[false, false, false, false], false]);
      } finally {
        await client.close();
        await server.close();
      }
    });

    it("are the owner's to open, and say when there is nothing to do", async () => {
      const opening = { group: ["decisions"] };
      assertRefusal(await ann.invoke("group_open", opening, { caller: CALLERS.agent }), "permission", /operator vis/);
      assertRefusal(await ann.invoke("group_open", opening), "input", /^Already open: decisions\.$/);
      assertRefusal(await ann.invoke("group_close", { group: ["peers"] }), "input", /^Already closed: peers\.$/);
    });

    it("once closed still let a member leave and a lead share, and then close the delegate", async () => {
      const { swarmId } = await unjudged();
      await ask(ann, "group_close", { group: ["swarms"] });
      assert.match((await ask(lead, "group_close", { group: ["swarm-leading"] })).next, /The delegate stays open/);

      await ask(ann, "swarm_leave", { swarmId });
      const [before] = await balances(ann);
      await t.tick(lead);
      assert.ok((await balances(ann))[0] - before >= (REWARD * 2n) / 3n);

      assert.deepEqual((await ask(lead, "group_close", { group: ["swarm-leading"] })).calls, ["delegate.execute"]);
      const closed = await findDelegate(lead.cell);
      await ask(ann, "group_open", { group: ["swarms"] });
      await ask(lead, "group_open", { group: ["swarm-leading"] });
      assert.deepEqual([closed.isOpen, await findDelegate(lead.cell)], [false, { ...closed, isOpen: true }]);
    });
  });

  describe("a swarm", () => {
    it("divides any amount to the last unit, and gives nobody less than its part", async () => {
      const weights = fc.array(fc.integer({ min: 1, max: 1_000_000 }), { minLength: 1, maxLength: 32 });
      const property = fc.property(fc.bigInt(0n, 2n ** 128n), weights, (total, list) => {
        const parts = divide(
          total,
          list.map((weight) => ({ account: zeroAddress, weight })),
        ).map(({ amount }) => amount);
        assert.equal(sum(parts), total);
        assert.ok(parts.every((part, at) => (part + 1n) * sum(list.map(BigInt)) > total * BigInt(list[at])));
      });
      await fc.assert(property, { seed: 7 });
    });

    it("counts a token's false as no payment, and its silence as one", () => {
      assert.deepEqual([null, zeroHash, "0x", numberToHex(1, { size: 32 })].map(isPaid), [false, false, true, true]);
    });

    it("seats only the invited, under the charter that they read, and waits for all of them", async () => {
      const tokenId = await t.post();
      const members = [{ account: ann.cell.address }];
      const { swarmId } = await ask(lead, "swarm_form", { tokenId, members, terms: "Ann checks." });

      const [listed] = (await ask(ann, "swarm_list", {})).swarms;
      assert.deepEqual([listed.swarmId, listed.seat, listed.lead], [swarmId, "INVITED", lead.cell.address]);
      assert.equal((await ask(judge, "swarm_list", { tokenId })).swarms[0].seat, null);
      const { terms, charterHash, charterFault } = await inspect(swarmId);
      assert.deepEqual([terms, charterFault], ["Ann checks.", null]);

      const intrusion = t.world.swarms.registry.call("join", [swarmId, termId(WORKER), charterHash]);
      await assert.rejects(t.stranger.actor.simulate({ intrusion }), /SAI_Gated/);
      assertRefusal(
        await ann.invoke("swarm_join", { swarmId, charterHash: zeroHash }),
        "input",
        /does not have this hash/,
      );
      const early = await lead.invoke("swarm_submit", { swarmId, answer: ANSWER });
      assertRefusal(early, "input", new RegExp(`lacks ${ann.cell.address}`), { passing: true });

      await ask(ann, "swarm_leave", { swarmId });
      assertRefusal(await lead.invoke("swarm_submit", { swarmId, answer: ANSWER }), "input", /has left, so the swarm/);
      assert.equal((await ask(lead, "swarm_leave", { swarmId })).isDissolved, true);
      assert.equal((await inspect(swarmId)).state, "DISSOLVED");
    });

    it("refuses a member named twice, and a judge as a member", async () => {
      const tokenId = await t.post();
      const form = (account) => lead.invoke("swarm_form", { tokenId, members: [{ account }] });
      assertRefusal(await form(lead.cell.address), "input", /^An account is named twice/);
      assertRefusal(await form(t.council.adapter), "input", /nobody accepts their own work/);
    });

    it("is paid on its council's word and shares by weight, all by watchers, and each share is in the books", async () => {
      const [held, earned] = [await balances(lead, ann), [await incomeOf(lead), await incomeOf(ann)]];
      const { swarmId, tokenId, account } = await t.submitted();
      const issueId = await t.opened(tokenId);

      await t.tick(judge);
      assert.equal((await t.told(judge, "ballot-due", "issueId", issueId)).length, 1);
      assert.equal((await issueOf(issueId)).answer, ANSWER);
      assertRefusal(await ann.invoke("ballot_cast", { issueId, approve: true }), "input", /nobody accepts their own/);
      assertRefusal(await lead.invoke("swarm_leave", { swarmId }), "input", /awaits its judge/);
      await t.rule(issueId, true);
      assertRefusal(await judge.invoke("ballot_cast", { issueId, approve: true }), "input", /awaits no ballot/);

      await t.tick(lead);
      assertRefusal(await lead.invoke("issue_advance", { issueId }), "input", /open to an appeal/, { passing: true });
      await t.skip(APPEAL + 1n);
      for (const _ of ["finalize", "enact", "share"]) await t.tick(lead);

      const { state, outcome, shares, payouts } = await inspect(swarmId);
      const due = [lead, ann].map(({ cell }) => BigInt(shares.find((each) => each.account === cell.address).amount));
      assert.deepEqual([state, outcome, payouts.length, sum(due)], ["DISSOLVED", "ACHIEVED", 2, REWARD]);
      assert.ok(due[1] - (REWARD * 2n) / 3n <= 1n);
      assert.deepEqual(await balances(lead, ann), [held[0] + due[0], held[1] + due[1]]);
      assert.deepEqual([await incomeOf(lead), await incomeOf(ann)], [earned[0] + due[0], earned[1] + due[1]]);
      assert.equal(await t.chain.reader.balance(account), 0n);

      await t.tick(ann);
      assert.equal((await t.told(ann, "share-received", "swarmId", swarmId))[0].got, String(due[1]));
    });

    it("takes a share out of the books when a reorganization undoes it", async () => {
      const { swarmId } = await unjudged();
      const earned = await incomeOf(ann);
      const reorganize = await forkPoint(ann);
      const { calls, as } = await lead.invoke("swarm_share", { swarmId }, { mode: "build" });
      await t.chain.rpc("hardhat_impersonateAccount", as);
      const nonce = await t.chain.rpc("eth_getTransactionCount", as, "latest");
      await t.chain.rpc("eth_sendTransaction", { from: as, to: calls[0].to, data: calls[0].data, nonce });
      assert.ok((await incomeOf(ann)) > earned);

      await reorganize();
      await t.chain.rpc("hardhat_mine", numberToHex(2));
      assert.equal(await incomeOf(ann), earned);
      await ask(lead, "swarm_share", { swarmId });
    });

    it("pays the others when a token refuses one member, who is told, and later paid by the owner", async () => {
      const { swarmId, account } = await unjudged("3 USD");
      await t.minter.do(t.dollar.call("setBlocked", [ann.cell.address, true]));
      const { paid, undelivered } = await ask(lead, "swarm_share", { swarmId });
      assert.deepEqual(paid, [{ account: lead.cell.address, amount: "1000000" }]);
      assert.deepEqual(undelivered, [{ account: ann.cell.address, amount: "2000000" }]);
      assert.equal(await t.dollar.read("balanceOf", [account]), 2_000_000n);
      assert.equal(await incomeOf(lead, t.dollar.address), 1_000_000n);

      await t.tick(ann);
      const [{ got, due }] = await t.told(ann, "share-short", "swarmId", swarmId);
      assert.deepEqual([got, due], ["0", "2000000"]);

      assertRefusal(await lead.invoke("swarm_recover", { swarmId }), "input", /cannot be paid/);
      assertRefusal(await ann.invoke("swarm_recover", { swarmId }), "input", /^This cell did not lead/);
      await t.minter.do(t.dollar.call("setBlocked", [ann.cell.address, false]));
      assert.deepEqual((await ask(lead, "swarm_recover", { swarmId })).paid, undelivered);
      for (const _ of ["first", "again"]) assert.equal(await incomeOf(ann, t.dollar.address), 2_000_000n);
    });

    it("pays the others when a member's contract passes its trial and then refuses, and the owner pays it later", async () => {
      const ONLY_FROM_A_KEY = "0x3233146009575f5ffd5b00";
      const member = t.chain.wallets[5];
      const setCode = (code) => t.chain.rpc("hardhat_setCode", member.address, code);
      async function rewarded() {
        const tokenId = await t.post();
        const { swarmId, account } = await ask(lead, "swarm_form", { tokenId, members: [{ account: member.address }] });
        const { charterHash } = await inspect(swarmId);
        await member.do(t.world.swarms.registry.call("applyToJoin", [swarmId, termId(WORKER), charterHash]));
        await ask(lead, "swarm_submit", { swarmId, answer: ANSWER });
        await t.skip(WINDOW + 1n);
        await ask(lead, "swarm_claim", { swarmId });
        return { swarmId, account };
      }
      const payees = ({ paid, undelivered }) => [paid, undelivered].map((each) => each.map(({ account }) => account));
      const leftOut = [[lead.cell.address], [getAddress(member.address)]];
      const [first, second] = [await rewarded(), await rewarded()];

      await setCode(ONLY_FROM_A_KEY);
      assert.deepEqual(payees(await ask(lead, "swarm_share", { swarmId: first.swarmId })), leftOut);

      const ONLY_IN_AN_EVEN_BLOCK = "0x4360011615600957fe5b00";
      await setCode(ONLY_IN_AN_EVEN_BLOCK);
      await t.chain.rpc("hardhat_mine", numberToHex(2n - (BigInt(await t.chain.rpc("eth_blockNumber")) % 2n)));
      assertRefusal(await lead.invoke("swarm_share", { swarmId: second.swarmId }), "execution", /./);
      await t.chain.rpc("evm_mine");
      assert.deepEqual(payees(await ask(lead, "swarm_share", { swarmId: second.swarmId })), leftOut);

      await setCode("0x");
      await ask(lead, "swarm_recover", { swarmId: first.swarmId, to: t.stranger.address });
      assert.deepEqual(payees(await ask(lead, "swarm_recover", { swarmId: second.swarmId })), [leftOut[1], []]);
      for (const { account } of [first, second]) assert.equal(await t.chain.reader.balance(account), 0n);
    });

    it("shares though a caller has given the watcher's job id to other work", async () => {
      const { swarmId } = await unjudged();
      const squatting = { judges: [t.person.address], jobId: `due:swarm-share:${swarmId}:1` };
      const caller = { ...CALLERS.agent, entrance: "cli" };
      assert.equal((await lead.invoke("council_form", squatting, { caller })).ok, true);
      await t.tick(lead);
      assert.equal((await inspect(swarmId)).state, "DISSOLVED");
    });

    it("lets no caller of the lead change the shares over a member's head, or give one to a stranger", async () => {
      const tokenId = await t.post();
      const { swarmId } = await ask(lead, "swarm_form", { tokenId, members: [{ account: ann.cell.address }] });
      const proposing = (account) => lead.invoke("swarm_propose", { swarmId, shares: [{ account }] });
      const unheard = new RegExp(`^${ann.cell.address} would have no say`);
      assertRefusal(await proposing(lead.cell.address), "input", unheard);

      // Anyone can open a proposal without the node.
      const { swarms, reader } = t.world;
      const adapter = decisionAdapterAt(reader, (await findDelegate(lead.cell)).adapter);
      const opened = (proposal) =>
        runFlow("aside", propose(t.stranger.actor, adapter, { ...proposal, roster: [lead.cell.address] }));
      const commitment = commitmentOf([{ account: lead.cell.address, weight: 1 }], "");
      const greedy = amendment(swarms, swarmId, amendPack(await readCharter(swarms, swarmId), { commitment }));
      const { issueId } = await opened(greedy);
      await t.join(ann, swarmId);
      assertRefusal(await lead.invoke("ballot_cast", { issueId, approve: true }), "input", unheard);
      assertRefusal(await proposing(t.stranger.address), "input", /is no member of the swarm/);
      await ask(lead, "ballot_cast", { issueId, approve: false });
      await ask(lead, "swarm_leave", { swarmId });
    });

    it("shows its members what the lead's operator key paid outside the charter", async () => {
      const { swarmId, account } = await unjudged();
      await t.skip(86_400n);
      await t.tick(ann);
      assert.equal((await t.told(ann, "share-overdue", "swarmId", swarmId)).length, 1);

      const { cell, keys } = lead;
      const take = through(cell, [(await findDelegate(cell)).address, account], transfer(t.stranger.address, REWARD));
      await cellActor(cell.sender.signer(keys.operator), cell.address).send("aside", { take });
      await t.tick(lead);
      for (const rig of [lead, ann]) {
        await t.tick(rig);
        assert.equal((await t.told(rig, "share-short", "swarmId", swarmId)).length, 1);
        const [{ account: taker, amount }] = (await inspect(swarmId, rig)).payouts;
        assert.deepEqual([taker, amount], [getAddress(t.stranger.address), String(REWARD)]);
      }
    });

    it("holds what it promises to others, and its pending work, to the lead's own limits", async () => {
      await t.skip(86_400n);
      const [first, second] = [await t.team(), await t.team()];
      const submit = ({ swarmId }) => lead.invoke("swarm_submit", { swarmId, answer: ANSWER });
      const under = (budget, tenders) =>
        lead.reopen({
          config: { policy: { budget: { ...ROOMY, ...budget }, tenders: { maxRiskWei: "1 ETH", ...tenders } } },
        });

      await under({ perOperationValueWei: "0.0005 ETH" });
      assertRefusal(await submit(first), "shares", /over the 0.0005 ETH of perOperationValueWei/);
      const shares = [{ account: lead.cell.address }, { account: ann.cell.address, weight: 3 }];
      const { issueId } = await ask(ann, "swarm_propose", { swarmId: second.swarmId, shares });
      assertRefusal(await lead.invoke("ballot_cast", { issueId, approve: true }), "shares", /over the 0.0005 ETH/);
      await under({ dailyValueWei: "0.001 ETH" });
      assert.equal((await submit(first)).ok, true);
      assertRefusal(await submit(second), "shares", /dailyValueWei allows 0.001 ETH/, { passing: true });
      await under({ maxConcurrentCommitments: 1 });
      assertRefusal(await submit(second), "budget", /has 1 unsettled commitments/, { passing: true });
      await under({}, { maxRiskWei: "0.0015 ETH" });
      assertRefusal(await submit(second), "verifier", /maxRiskWei allows 0.0015 ETH/, { passing: true });
      await under({});
    });

    it("changes its shares when every member approves, but not for work that is already handed in", async () => {
      const { swarmId } = await t.team();
      const annsWeight = async () =>
        (await inspect(swarmId)).shares.find((each) => each.account === ann.cell.address).weight;
      async function approved(weight) {
        const shares = [{ account: lead.cell.address }, { account: ann.cell.address, weight }];
        const { issueId } = await ask(ann, "swarm_propose", { swarmId, shares });
        const { proposed } = await ask(lead, "issue_inspect", { issueId });
        assert.equal(proposed.shares.find((each) => each.account === ann.cell.address).weight, weight);
        for (const rig of [lead, ann]) await ask(rig, "ballot_cast", { issueId, approve: true });
        return issueId;
      }

      assertRefusal(await ann.invoke("swarm_propose", { swarmId }), "input", /^This would change nothing/);
      await approved(3);
      for (const _ of ["settle", "enact"]) await t.tick(ann);
      assert.equal(await annsWeight(), 3);
      await t.tick(lead);
      const [{ millionths }] = await t.told(lead, "swarm-amended", "swarmId", swarmId);
      assert.equal(millionths, 250_000);

      const issueId = await approved(99);
      await ask(lead, "swarm_submit", { swarmId, answer: ANSWER });
      for (const _ of ["settle", "enact"]) await t.tick(ann);
      assert.deepEqual([(await issueOf(issueId)).isEnacted, await annsWeight()], [true, 3]);
    });

    it("does nothing under its lead's stop, not even with the operator's own key", async () => {
      const { swarmId } = await t.team();
      await ask(lead, "guardian_suspend", { reason: "drill" });
      const acts = { swarm_submit: { swarmId, answer: ANSWER }, swarm_propose: { swarmId, terms: "More." } };
      for (const [name, input] of Object.entries({ ...acts, council_form: { judges: [t.person.address] } })) {
        assertRefusal(await lead.invoke(name, input), "safety", /NotSatisfied \(Suspended\)/, { passing: true });
      }
      await ask(lead, "guardian_resume", { reason: "over" });
    });
  });

  describe("a council", () => {
    const statusOf = async (swarmId) => (await inspect(swarmId)).work?.status;

    it("rejects through the buyer's watcher, though its group is closed, and hears an appeal first", async () => {
      await ask(buyer, "group_close", { group: ["decisions"] });
      const { swarmId, tokenId } = await t.submitted();
      const issueId = await t.opened(tokenId);
      assertRefusal(await lead.invoke("issue_appeal", { issueId }), "input", /is Deciding, and only a Provisional/);
      await t.rule(issueId, false);
      await t.tick(buyer);

      await t.tick(lead);
      assert.equal((await t.told(lead, "appeal-open", "issueId", issueId)).length, 1);
      assert.equal((await ask(lead, "issue_appeal", { issueId })).round, 2);
      await t.rule(issueId, false, 2);
      assert.equal(await statusOf(swarmId), "Pending");
      for (const _ of ["settle", "enact"]) await t.tick(buyer);

      const { outcome, isEnacted } = await issueOf(issueId);
      assert.deepEqual([outcome, isEnacted, await statusOf(swarmId)], ["No", true, undefined]);
      assert.equal((await ask(lead, "swarm_leave", { swarmId })).isDissolved, true);
      assert.equal((await inspect(swarmId)).outcome, "ABANDONED");
    });

    it("is asked again when it decides nothing, and its judges are warned as their time runs out", async () => {
      const { tokenId } = await t.submitted();
      const first = await t.opened(tokenId);
      await t.skip((VOTE * 9n) / 10n);
      await t.tick(judge);
      assert.equal((await t.told(judge, "ballot-due", "issueId", first))[0].isUrgent, true);

      await t.skip(VOTE);
      await t.tick(buyer);
      assert.equal((await issueOf(first)).outcome, "NoDecision");
      assert.notEqual(await t.opened(tokenId), first);
    });

    it("costs a cell nothing where it has no stake", async () => {
      const { tokenId } = await t.submitted();
      await t.rule(await t.opened(tokenId), true);
      const block = await t.chain.rpc("eth_blockNumber");
      for (const rig of [judge, ann]) await t.tick(rig);
      assert.equal(await t.chain.rpc("eth_blockNumber"), block);
    });

    it("can be driven by hand, by a cell that has no stake", async () => {
      const { swarmId, tokenId } = await t.submitted();
      const { issueId } = await ask(judge, "case_open", { tokenId, submissionId: "1" });
      const advance = async () => (await ask(judge, "issue_advance", { issueId })).step;
      await t.rule(issueId, true);
      const settled = await advance();
      await t.skip(APPEAL + 1n);
      assert.deepEqual([settled, await advance(), await advance()], ["settle", "finalize", "enact"]);
      assert.equal(await statusOf(swarmId), "Accepted");
      assertRefusal(await judge.invoke("issue_advance", { issueId }), "input", /is Final, and nothing is left/);
    });

    it("is not formed of a judge named twice, or with a threshold that it cannot reach", async () => {
      const { address } = t.person;
      assertRefusal(await ann.invoke("council_form", { judges: [address, address] }), "input", /named twice/);
      assertRefusal(await ann.invoke("council_form", { judges: [address], k: 2 }), "input", /^2 of 1 judges/);
    });
  });

  describe("every write above", () => {
    it("was simulated and built first, which left only decisions (FF-36)", () => {
      assert.deepEqual([...untried], []);
    });
  });
});
