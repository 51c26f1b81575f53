import assert from "node:assert/strict";
import { numberToHex, parseEther, parseGwei, zeroHash } from "viem";
import { termsDocument } from "../../core/standards/disputes/service-calls.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { measurementFeature } from "../../features/measurement/feature.ts";
import { recall } from "../../features/memory/experience.ts";
import { readCourt } from "../../features/services/court.ts";
import { servicesFeature } from "../../features/services/feature.ts";
import { summaryOf, termsOf } from "../../features/services/orders.ts";
import { tickOnce } from "../../node/run.ts";
import { dryFirst } from "../gates/dry-runs.ts";
import { assertRefusal, outputOf, ROOMY } from "../gates/market.ts";
import { SKILL, writeFolder, writeSkill } from "../hiring/factoring.ts";
import { CALLERS, startCell } from "../support/cell.ts";
import { scratchFoga } from "../support/foga.ts";
import { bindCourt, FILING } from "./support.ts";

const PRICE = parseEther("0.001");
const [VOTE, APPEAL] = [3600n, 600n];
const ANSWER = '{"factors":[7,13],"notes":""}';

describe("service calls", () => {
  let [client, provider, chain, world, escrow, server, judge, stranger, council, packageHash] = [];
  let serial = 0;

  const { ask } = dryFirst(servicesFeature, measurementFeature);
  const skip = async (seconds) => chain.mineAt((await chain.now()) + seconds);
  const inEscrow = ({ cell }) => escrow.read("balanceOf", [cell.address]);
  const held = ({ cell }) => chain.reader.balance(cell.address);
  const inspect = (callId) => ask(client, "service_inspect", { callId });
  const order = (changes) => ({
    ...{ provider: provider.cell.address, skill: SKILL, input: { number: 91 }, maxPrice: "0.001 ETH" },
    ...{ jobId: `call-${++serial}`, ...changes },
  });
  const buy = async (changes) => (await ask(client, "service_call", order(changes))).callId;
  const totals = async (rig) => (await ask(rig, "earnings_report", { by: "all" })).totals[0];
  const isWarned = async ({ cell }, event, callId) =>
    (await cell.store.journal.entries()).some((entry) => entry.event === event && entry.detail.callId === callId);

  async function tick(rig, turns = 1) {
    for (let turn = 0; turn < turns; turn++) {
      const { watchers } = await tickOnce(rig.catalog, [servicesFeature]);
      assert.deepEqual(
        watchers.filter(({ ok }) => !ok),
        [],
      );
    }
  }

  async function served(changes) {
    const callId = await buy(changes);
    await tick(provider);
    await tick(client);
    return callId;
  }

  /** The provider's owner acts by hand, as a dishonest provider would. */
  const byHand = (call) =>
    provider.cell.sender.send({
      keys: [`by-hand-${++serial}`],
      account: provider.keys.owner,
      call: provider.cell.account.call("execute", [call.to, 0n, call.data]),
    });

  /** The judge votes, and the client's node is left to do the rest. */
  async function hear(callId, approve) {
    const [caseId] = (await inspect(callId)).caseIds;
    const { issueId } = await ask(client, "dispute_inspect", { caseId });
    await judge.do(world.decisions.registry.call("castBallot", [issueId, 1, 0, approve]));
    await tick(client, 2);
    await skip(APPEAL + 1n);
    await tick(client, 2);
    await skip(61n);
    await tick(client, 3);
    return ask(client, "dispute_inspect", { caseId });
  }

  before(async () => {
    const config = { policy: { budget: ROOMY } };
    client = await startCell({ config });
    provider = await startCell({ on: client, config });
    ({ chain, world } = client);
    ({ escrow } = world.disputes);
    [, judge, stranger] = chain.wallets;
    for (const rig of [client, provider]) {
      await chain.rpc("hardhat_setBalance", rig.keys.operator.address, numberToHex(parseEther("10")));
      await ask(rig, "group_open", { group: ["services", "decisions", "measurement"] });
    }
    server = await serveEntrances(provider.catalog, { listen: "127.0.0.1:0" });
    writeSkill(provider.cell.config.skills.dir);
    ({ packageHash } = await ask(provider, "skill_mint", { skill: SKILL, priceEth: "0.001" }));
    const timing = { voteSeconds: Number(VOTE), appealSeconds: Number(APPEAL) };
    council = await ask(client, "council_form", { judges: [judge.address], ...timing });
  });

  after(async () => {
    await server.close();
    await Promise.all([client.close(), provider.close()]);
  });

  it("opens no call that could not be disputed, or whose provider would judge it", async () => {
    assertRefusal(await client.invoke("service_call", order()), "input", /bound to no policy.*world court/);

    const partial = await ask(client, "council_form", { judges: [provider.cell.address] });
    await bindCourt(client, partial.policyId);
    assertRefusal(
      await client.invoke("service_call", order()),
      "input",
      /is a party to the call, and one of the judges/,
    );
  });

  it("has the escrow bound by `world court`, to a council that exists", async () => {
    const env = { FOGA_RPC_URL: await provider.serveRpc() };
    const flags = ["--network", "rpc", "--world", client.worldPath, "--filing-seconds", `${FILING}`, "--json"];
    const { code, stdout, stderr } = await scratchFoga().run(["world", "court", council.policyId, ...flags], env);
    assert.equal(code, 0, stderr);
    const { bindingId, judges } = JSON.parse(stdout);
    assert.deepEqual([bindingId, judges], [await escrow.read("bindingId"), [judge.address]]);
    await assert.rejects(bindCourt(client, zeroHash), { message: `There is no council ${zeroHash}.` });
  });

  it("opens none above maxPrice or the budget, or for a skill that is not sold", async () => {
    const attempt = (changes) => client.invoke("service_call", order(changes));
    assertRefusal(await attempt({ maxPrice: "1 gwei" }), "input", /asks 0.001 ETH, and maxPrice is 0.000000001 ETH/);
    assertRefusal(await attempt({ skill: "other" }), "input", /holds no skill named other/);

    await client.reopen({ config: { policy: { budget: { perOperationValueWei: "1 gwei" } } } });
    assertRefusal(await attempt(), "budget", /perOperationValueWei/);
    await client.reopen({ config: { policy: { budget: ROOMY } } });
    assert.equal(await escrow.read("nextCallId"), 1n);
  });

  it("serves a call, gives the answer only once charged, and pays the provider after the hold", async () => {
    const before = await held(provider);
    const callId = await buy();
    await ask(provider, "service_run", { callId });
    assert.deepEqual(await ask(client, "service_result", { callId }), {
      status: "waiting",
      reason: null,
      answer: null,
    });

    await tick(provider);
    assert.equal((await ask(client, "service_result", { callId })).answer, ANSWER);
    await tick(client);
    assert.ok(await isWarned(client, "dispute-window", callId));
    assertRefusal(await provider.invoke("service_settle", { callId }), "input", /is held for \d+ s more/, {
      passing: true,
    });

    await chain.mineAt(BigInt((await inspect(callId)).heldUntil) + 1n);
    await tick(provider, 2);
    assert.equal(await held(provider), before + PRICE);
    assert.deepEqual([(await totals(provider)).income, (await totals(client)).spend], [`${PRICE}`, `${PRICE}`]);
    const { rows } = await ask(provider, "earnings_report");
    assert.equal(rows.find(({ income }) => income !== "0").skill, SKILL);
  });

  it("makes a receipt of that payment, which another cell recomputes, and finds a forged one out", async () => {
    const period = { from: "2020-01-01", to: "2100-01-01" };
    const { assertionId, receipt } = await ask(provider, "measurement_publish", period);
    assert.equal(receipt.assets[0].inflow, "0.001");
    assert.equal((await ask(client, "measurement_check", { assertionIds: [assertionId] })).pass, true);

    const forged = { ...receipt, assets: [{ ...receipt.assets[0], inflow: "5" }] };
    const [{ lines }] = (await ask(client, "measurement_check", { receipt: forged })).reports;
    const failed = lines.filter(({ pass }) => !pass).map(({ rule }) => rule);
    assert.deepEqual(failed, ["totals.inflows", "totals.net", "assertion"]);

    const earlier = await ask(provider, "measurement_make", { from: "2020-01-01", to: "2020-12-31" });
    assert.equal(earlier.receipt.assets[0].inflow, "0");
    assertRefusal(await provider.invoke("measurement_make", { from: "2100-01-01" }), "input", /`from` is later/);
  });

  it("refunds a sustained claim, with the budget spent and the group closed (NODE-11)", async () => {
    const before = await held(client);
    const callId = await served();
    await ask(client, "group_close", { group: ["services"] });
    await client.reopen({ config: { policy: { budget: { dailyGasWei: "0", dailyValueWei: "0" } } } });

    const { caseId, issueId } = await ask(client, "dispute_file", { callId, complaint: "quality" });
    await tick(provider);
    assert.ok(await isWarned(provider, "evidence-due", callId));
    await ask(client, "dispute_add_evidence", { caseId, statement: "It has no notes.", disclose: true });
    await ask(provider, "dispute_add_evidence", { caseId, statement: "None were asked for. ".repeat(100) });
    await stranger.do(world.disputes.registry.call("submitEvidence", [caseId, 0, zeroHash, "data:,noise"]));

    const { question, evidence } = await ask(client, "dispute_inspect", { caseId: issueId });
    assert.equal(question, "the deliverable conforms to the acceptance criteria");
    assert.deepEqual(
      evidence.map(({ party, input, answer, problem }) => [party, input, answer, problem]),
      [
        [client.cell.address, { number: 91 }, ANSWER, null],
        [provider.cell.address, null, null, null],
      ],
    );

    const { state, result, isEnacted } = await hear(callId, false);
    assert.deepEqual([state, result, isEnacted], ["Final", "Sustained", true]);
    assert.deepEqual([await held(client), (await totals(client)).refund], [before, `${PRICE}`]);
    const [{ subject, axis, value }] = (await recall(client.cell, [provider.cell.address])).items;
    assert.deepEqual([subject, axis, value], [provider.cell.address.toLowerCase(), "disputes", "lost"]);

    await client.reopen({ config: { policy: { budget: ROOMY } } });
    await ask(client, "group_open", { group: ["services"] });
  });

  it("leaves the charge with the provider when the council finds for it, and warns of the appeal", async () => {
    const callId = await served();
    const { caseId } = await ask(client, "dispute_file", { callId, complaint: "quality" });
    assert.equal((await hear(callId, true)).result, "NotSustained");
    assert.ok(await isWarned(client, "appeal-open", callId));
    assertRefusal(await client.invoke("dispute_enact", { caseId }), "input", /is Final, with the result NotSustained/);
    assert.equal((await inspect(callId)).state, "Held");
  });

  it("refuses a claim after the time to file", async () => {
    const callId = await served();
    await skip(FILING + 10n);
    assertRefusal(await client.invoke("dispute_file", { callId, complaint: "quality" }), "input", /ended \d+ s ago/);
  });

  it("files by itself over another version, under the binding of the delivery's time", async () => {
    const callId = await buy();
    await byHand(escrow.call("deliver", [BigInt(callId), `0x${"11".repeat(32)}`]));
    await byHand(escrow.call("settle", [BigInt(callId)]));
    await bindCourt(client, council.policyId);
    await tick(client);
    assert.match((await hear(callId, false)).question, /version actually used/);
    assert.equal((await inspect(callId)).state, "Refunded");
  });

  it("files by itself when it is charged and gets no answer in half the time", async () => {
    const callId = await buy();
    await byHand(escrow.call("deliver", [BigInt(callId), packageHash]));
    await byHand(escrow.call("settle", [BigInt(callId)]));
    await tick(client, 2);
    assert.deepEqual((await inspect(callId)).caseIds, []);

    await skip(FILING / 2n);
    await tick(client, 2);
    assert.equal((await hear(callId, false)).question, "the service was actually performed");
    assert.equal((await inspect(callId)).state, "Refunded");
  });

  it("takes back a charge that no delivery follows", async () => {
    const before = await held(client);
    const callId = await buy();
    await byHand(escrow.call("settle", [BigInt(callId)]));
    await chain.mineAt(BigInt((await inspect(callId)).heldUntil) + 1n);
    await tick(client, 2);
    assert.deepEqual([(await inspect(callId)).state, await held(client)], ["Refunded", before]);
  });

  it("keeps a deposit in the escrow only while it waits, and can fund the call again", async () => {
    const callId = await buy();
    await tick(client);
    assertRefusal(await client.invoke("service_withdraw"), "input", /0.001 ETH in the escrow, and none of it is free/);

    await skip(3601n);
    await tick(client);
    assert.deepEqual(
      [await inEscrow(client), (await ask(client, "service_result", { callId })).status],
      [0n, "givenUp"],
    );
    assertRefusal(await provider.invoke("service_run", { callId }), "input", /does not hold the price/);

    await ask(client, "service_deposit", { callId });
    await tick(client);
    await tick(provider);
    assert.equal((await ask(client, "service_result", { callId })).answer, ANSWER);
  });

  it("does not serve a call that was given up from the deposit of the next", async () => {
    const given = await buy();
    await ask(client, "service_withdraw", { giveUp: given });
    const next = await buy();
    assertRefusal(await provider.invoke("service_run", { callId: given }), "input", /^The client has given up call/);
    await tick(provider);
    assert.deepEqual([(await inspect(given)).state, (await inspect(next)).state], ["Open", "Held"]);
    await tick(client);
  });

  it("builds no call, since only an act keeps the request that its provider needs", async () => {
    assertRefusal(await client.invoke("service_call", order(), { mode: "build" }), "input", /has no build mode/);
  });

  it("does not charge for a run that fails, and the deposit comes back", async () => {
    const folder = writeSkill(provider.cell.config.skills.dir, { name: "broken" });
    writeFolder(folder, { "main.js": 'export default () => { throw new Error("no luck"); }' });
    await ask(provider, "skill_mint", { skill: "broken", priceEth: "0.001" });

    const before = await held(client);
    const callId = await served({ skill: "broken" });
    await tick(client);
    const { status, reason } = await ask(client, "service_result", { callId });
    assert.deepEqual([status, (await inspect(callId)).state, await held(client)], ["refused", "Open", before]);
    assert.match(reason, /no luck/);
  });

  it("does no work that its gas budget could not deliver, or that would cost more than it brings", async () => {
    const callId = await buy();
    const { budget } = provider.cell.config.policy;
    const { dailyGasWei } = budget;
    budget.dailyGasWei = 0n;
    assertRefusal(await provider.invoke("service_run", { callId }), "budget", /dailyGasWei/, { passing: true });
    budget.dailyGasWei = dailyGasWei;

    const mineAtFee = (fee) => chain.rpc("hardhat_setNextBlockBaseFeePerGas", numberToHex(fee)).then(() => skip(1n));
    await mineAtFee(parseGwei("100"));
    assertRefusal(await provider.invoke("service_run", { callId }), "profit", /does not cover/, { passing: true });
    await mineAtFee(1n);
    await ask(client, "service_withdraw", { giveUp: callId });
  });

  it("takes no order that is cheap, unfunded, held for too long or another call's", async () => {
    const request = { skill: SKILL, input: { number: 91 }, salt: zeroHash };
    const { disputePeriod } = await readCourt(world);
    async function ordering(changes, shown = request) {
      const deal = { provider: provider.cell.address, client: stranger.address, committedVersion: packageHash };
      const terms = termsOf({ ...deal, price: PRICE, disputePeriod, ...changes }, summaryOf(request));
      const { hash } = termsDocument(world.chainId, terms);
      const open = escrow.call("openCall", [deal.provider, terms.price, hash, packageHash, terms.disputePeriod]);
      const { callId } = escrow.event("CallOpened", await stranger.do(open));
      return provider.invoke("service_order", { callId: `${callId}`, request: shown }, { caller: CALLERS.anonymous });
    }

    assert.equal(outputOf(await ordering({ price: 1n })).reason, "A run of factor costs 0.001 ETH.");
    assert.match(outputOf(await ordering({ disputePeriod: disputePeriod + 1n })).reason, /held for \d+ s at most/);
    assertRefusal(await ordering({}), "input", /does not hold the price/);
    assertRefusal(await ordering({}, { ...request, salt: packageHash }), "input", /not the request of call/);
  });

  it("takes a charge out of the index and the books when its block is undone", async () => {
    const callId = await buy();
    const { spend } = await totals(client);
    const snapshot = await chain.rpc("evm_snapshot");
    await byHand(escrow.call("settle", [BigInt(callId)]));
    assert.equal(BigInt((await totals(client)).spend), BigInt(spend) + PRICE);

    await chain.rpc("evm_revert", snapshot);
    await chain.rpc("hardhat_mine", "0x2");
    assert.deepEqual([(await inspect(callId)).state, (await totals(client)).spend], ["Open", spend]);
    const { calls, reserved } = await ask(client, "service_list", { limit: 1 });
    assert.deepEqual([calls.map((call) => call.callId), reserved], [[callId], `${PRICE}`]);
    assert.equal((await ask(client, "service_withdraw", { giveUp: callId })).withdrawn, `${PRICE}`);
  });
});
