import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { zeroHash } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { createFetcher } from "../../core/net/fetcher.ts";
import { rate } from "../../core/standards/identity/feedback.ts";
import { REGISTRATION_TYPE } from "../../core/standards/identity/registration.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { peersFeature } from "../../features/peers/feature.ts";
import { registrationWatcher } from "../../features/peers/files.ts";
import { ratingWatcher } from "../../features/peers/rate.ts";
import { createIdentifier } from "../../node/access/identify.ts";
import { setGroups } from "../../node/config-file.ts";
import { startNode, tickOnce } from "../../node/run.ts";
import { newScheme } from "../capabilities/support.ts";
import { dryFirst } from "../gates/dry-runs.ts";
import { assertRefusal, outputOf, ROOMY } from "../gates/market.ts";
import { CHECKER, SKILL, writeSkill } from "../hiring/factoring.ts";
import { startCell } from "../support/cell.ts";
import { until } from "../support/waiting.ts";
import { hostCurrentAgent, hostOldAgent, serveSite } from "./agents.ts";

const base64 = (bytes) => Buffer.from(bytes).toString("base64");
const idsOf = ({ agents }) => agents.map(({ agentId }) => agentId);

describe("peers", () => {
  let buyer, worker, chain, world, site, server, stranger, workerId, packageHash;

  const dry = dryFirst(peersFeature);
  const ask = (name, input) => dry.ask(buyer, name, input);
  const inspect = (agentId) => ask("agent_inspect", { agentId });
  const search = async (input) => idsOf(await ask("agent_search", input));
  const serving = (name, endpoint) => register(inlineUri({ name: "Peer", services: [{ name, endpoint }] }));

  async function register(uri, by = stranger) {
    const { registry } = world.identity;
    return String(registry.event("Registered", await by.do(registry.call("register", [uri]))).agentId);
  }

  async function tick(watcher) {
    const { watchers } = await tickOnce(buyer.catalog, [{ watchers: [watcher] }]);
    assert.deepEqual(
      watchers.filter(({ ok }) => !ok),
      [],
    );
  }

  before(async () => {
    buyer = await startCell({ config: { policy: { budget: ROOMY } } });
    ({ chain, world } = buyer);
    stranger = chain.wallets[1];
    const policy = { budget: ROOMY, tenders: { acceptance: [buyer.cell.address] } };
    const signers = { allow: [{ address: buyer.cell.address }] };
    worker = await startCell({ on: buyer, config: { policy, access: { signers }, presence: { name: "Zoë Factors" } } });
    [site, server] = [await serveSite(), await serveEntrances(worker.catalog, { listen: "127.0.0.1:0" })];
    writeSkill(worker.cell.config.skills.dir);
    ({ packageHash } = outputOf(await worker.invoke("skill_mint", { skill: SKILL })));

    await buyer.cell.follower.catchUp();
    assert.deepEqual(await buyer.cell.store.db.selectFrom("agents").select("id").execute(), []);
    await ask("group_open", { group: ["peers"] });
    [workerId] = await search({ text: "FACTOR zoe" });
  });

  after(async () => {
    site.close();
    await server.close();
    for (const rig of [worker, buyer]) await rig.close();
  });

  describe("find", () => {
    it("knows every agent from the registry's events, from id 0, and pages through them (F16)", async () => {
      assert.deepEqual(await search({}), ["1", "0"]);
      assert.deepEqual(await search({ limit: 1, before: "1" }), ["0"]);
      assert.equal((await inspect(workerId)).wallet, worker.cell.address);
      assertRefusal(await buyer.invoke("agent_inspect", { agentId: "99" }), "input", /no agent 99/);
    });

    it("reads the inline forms in use, says what was odd, and lists past a bad file (F15, 8004-R13)", async () => {
      const file = JSON.stringify({
        type: REGISTRATION_TYPE,
        name: "Météo #1",
        description: "天气预报",
        registrations: [{}],
      });
      const good = [
        `data:application/json;base64,${base64(`\uFEFF${file}`)}`,
        `data:application/json,${encodeURIComponent(file)}`,
        `data:application/json;enc=gzip;level=6;base64,${base64(gzipSync(file))}`,
        `data:application/json;base64,${file}`,
        ` ${file}`,
      ];
      const bad = {
        "data:application/json;base64,!!": "The document's `data:` URI is malformed.",
        '{"name":': "The file is not JSON.",
        "data:,[]": "The file is not a JSON object.",
        "ipfs://../admin": "The URI is not a data, http, https or ipfs URI.",
        "agent.eth": "The URI is not a data, http, https or ipfs URI.",
        [`data:;enc=gzip;base64,${base64(gzipSync(Buffer.alloc(2 ** 20)))}`]:
          "The file is not gzip, or unpacks to over 262144 bytes.",
      };
      const ids = [];
      for (const uri of good) ids.unshift(await register(uri));
      for (const uri of Object.keys(bad)) await register(uri);
      const endpoints = [
        null,
        { name: "email", endpoint: "a@b.example" },
        { name: "email", endpoint: "c.eth", skills: ["Rain"] },
      ];
      const odd = await register(inlineUri({ name: "Odd\u001b", endpoints, x402support: { network: "base" } }));

      assert.deepEqual(await search({ text: "meteo 天气" }), ids);
      assert.deepEqual(await search({ text: "meteo factors" }), []);
      assert.deepEqual(await search({ skill: "rain" }), [odd]);
      const [first, ...rest] = (await ask("agent_search", { limit: 7 })).agents;
      assert.deepEqual(rest.map(({ unreadable }) => unreadable).reverse(), Object.values(bad));
      assert.deepEqual(
        [first.name, first.services.length, first.takesX402, first.oddities.length],
        ["Odd", 2, true, 6],
      );
    });

    it("fetches files in the background only, one for each host in a turn, and keeps a failure to its agent", async () => {
      site.routes.set("/far.json", () => ({ name: "Faraway" }));
      site.routes.set("/ipfs/QmCid", () => ({ name: "Pinned" }));
      const [far, down] = [await register(`${site.url}/far.json`), await register(`${site.url}/down.json`)];
      const pinned = await register("ipfs://QmCid");
      assert.match((await inspect(far)).unreadable, /has not been fetched/);
      assert.equal(site.seen.length, 0);

      await tick(registrationWatcher);
      assert.equal(site.seen.length, 1);
      for (let turn = 0; turn < 2; turn++) await tick(registrationWatcher);
      assert.equal(site.seen.length, 2);
      assert.deepEqual(await search({ text: "faraway" }), [far]);
      assert.match((await inspect(down)).unreadable, /answered 503/);

      buyer.cell.config.runtime.fetch.ipfsGateway = site.url;
      await tick(registrationWatcher);
      assert.deepEqual(await search({ text: "pinned" }), [pinned]);
    });

    it("finds a skill, and the agent whose wallet holds it, but not one that was only sent to that wallet", async () => {
      const gift = await register(inlineUri({ name: "Gift" }));
      await stranger.do(
        world.identity.registry.call("transferFrom", [stranger.address, worker.cell.address, BigInt(gift)]),
      );
      assert.deepEqual(await search({ skill: SKILL.toUpperCase() }), [workerId]);
      const { skills } = await ask("skill_search", { text: SKILL });
      assert.deepEqual(
        skills.map((skill) => [skill.name, skill.packageHash, skill.agent.agentId]),
        [[SKILL, packageHash, workerId]],
      );
    });

    it("finds by standing, by the latest word of a trusted issuer, until it expires", async () => {
      const { trust, attest } = await newScheme({ chain, world });
      buyer.cell.config.identity.standing = trust;
      await attest(buyer.cell.address, 2, { by: chain.wallets[7] });
      await attest(worker.cell.address, 2);
      assert.deepEqual(await search({ minLevel: 2 }), [workerId]);

      const expiresAt = (await chain.now()) + 100n;
      await attest(worker.cell.address, 1, { expiresAt });
      assert.deepEqual([await search({ minLevel: 2 }), await search({ minLevel: 1, text: "zoe" })], [[], [workerId]]);
      await chain.mineAt(expiresAt);
      assert.deepEqual(await search({ minLevel: 1 }), []);
    });

    it("takes the new holder of an agent for its wallet once it has anchored itself there (8004-R12)", async () => {
      const [heir, { registry }] = [chain.wallets[6], world.identity];
      const agentId = await register(inlineUri({ name: "Moved" }));
      await stranger.do(registry.call("transferFrom", [stranger.address, heir.address, BigInt(agentId)]));
      assert.equal((await inspect(agentId)).wallet, null);
      await heir.do(world.liveness.registry.call("bind", [registry.address, BigInt(agentId)]));
      assert.equal((await inspect(agentId)).wallet, heir.address);
    });
  });

  describe("call", () => {
    it("asks an agent built on the A2A SDK 1.0", async () => {
      const agentId = await serving("A2A", hostCurrentAgent(site));
      const { protocol, isSigned, untrusted } = await ask("agent_call", { agentId, text: "hello" });
      assert.deepEqual(
        [protocol, isSigned, untrusted],
        ["a2a 1.0", false, { text: "You said hello", data: [{ sdk: "1" }] }],
      );
    });

    it("records a call as an act that cannot be undone", async () => {
      const [{ isIrreversible }] = await buyer.cell.store.decisions.list({ capability: "agent_call", limit: 1 });
      assert.equal(isIrreversible, true);
    });

    it("asks an agent built on the A2A SDK 0.3, and then about its task", async () => {
      const agentId = await serving("a2a", hostOldAgent(site));
      const answer = await ask("agent_call", { agentId, text: "hello" });
      assert.deepEqual(
        [answer.protocol, answer.state, answer.untrusted.text],
        ["a2a 0.3", "completed", "You said hello"],
      );
      assert.deepEqual(await ask("agent_call", { agentId, taskId: answer.taskId }), answer);
    });

    it("signs as the cell once its owner has introduced it, in a way that no other callee accepts", async () => {
      const { registry } = world.identity;
      const moveTo = async (services) => {
        const call = registry.call("setAgentURI", [BigInt(workerId), inlineUri({ name: "Zoë Factors", services })]);
        await cellActor(worker.cell.sender.signer(worker.keys.operator), worker.cell.address).send(services[0].name, {
          call,
        });
      };
      await moveTo([{ name: "MCP", endpoint: new URL("/mcp", server.url).href }]);
      const tools = async () =>
        (await ask("agent_call", { agentId: workerId, protocol: "mcp" })).untrusted.data[0].tools;
      const mayRun = async () => (await tools()).some(({ name }) => name === "skill_run");
      assert.equal(await mayRun(), false);
      await ask("agent_introduce", { agentId: workerId });
      assert.equal(await mayRun(), true);
      const listed = await ask("agent_call", { agentId: workerId, tool: "tender_list" });
      assert.deepEqual([listed.isSigned, listed.untrusted.data[0].tenders], [true, []]);

      await moveTo([{ name: "A2A", endpoint: hostCurrentAgent(site) }]);
      await ask("agent_call", { agentId: workerId, text: "hello" });
      const { headers, path, body } = site.seen.at(-1);
      const shownTo = ({ cell }) =>
        createIdentifier(cell)(headers.authorization, { method: "POST", path, body: Buffer.from(body) });
      await assert.rejects(shownTo(buyer), /The signature is not one by/);
      assert.equal((await shownTo(worker)).id, `signer:${buyer.cell.address}`);

      await ask("agent_introduce", { agentId: workerId, revoke: true });
      assert.equal((await ask("agent_call", { agentId: workerId, text: "hello" })).isSigned, false);
    });

    it("reaches no private address, no host that it did not declare, and nothing in a simulation", async () => {
      const { fetcher } = buyer.cell;
      const named = `http://peer.test:${site.port}`;
      const resolve = async () => ["127.0.0.1"];
      const agentId = await serving("A2A", `${named}/new/card.json`);
      const call = (more, options) => buyer.invoke("agent_call", { agentId, text: "hello", ...more }, options);
      hostCurrentAgent(site);
      site.seen.length = 0;
      try {
        buyer.cell.fetcher = createFetcher({ resolve });
        assertRefusal(await call(), "execution", /peer.test is a private or local address/);
        const file = await register(`${named}/far.json`);
        await tick(registrationWatcher);
        assert.match((await inspect(file)).unreadable, /private or local address/);

        buyer.cell.fetcher = createFetcher({ resolve, allow: ["loopback"] });
        assert.equal(outputOf(await call({}, { mode: "simulate" })).state, "unsent");
        assert.equal(site.seen.length, 0);
        assertRefusal(await call(), "execution", /leads to .127.0.0.1., which it has not registered/);
        assert.equal(outputOf(await call({ alsoHost: "127.0.0.1" })).state, "completed");
      } finally {
        buyer.cell.fetcher = fetcher;
      }
    });
  });

  it("are found through a running node once a command has opened the group, though no block has come", async () => {
    const node = await startNode({ catalog: worker.catalog, features: [], watch: false });
    try {
      await until(async () => worker.cell.follower.head?.number === BigInt(await chain.rpc("eth_blockNumber")));
      await setGroups(worker.configPath, () => ["peers"]);
      await until(() => worker.cell.config.groups.includes("peers"));
      assert.deepEqual(idsOf(outputOf(await worker.invoke("agent_search", { text: "zoe" }))), [workerId]);
    } finally {
      await node.stop();
    }
  });

  describe("rate", () => {
    const reputation = async (agentId = workerId) => (await inspect(agentId)).reputation;

    it("praises accepted work once, cites its payment, and so meets a policy (8004-R30, 8004-R37)", async () => {
      buyer.cell.config.policy.peers.minRaters = 1;
      const greet = () => buyer.invoke("agent_call", { agentId: workerId, text: "hello" });
      assertRefusal(await greet(), "policy", /from 0 payers, and policy.peers asks for 0 from 1/, { passing: true });

      const posting = { skill: SKILL, packageHash, input: { number: 91 }, reward: "0.001 ETH", checker: CHECKER };
      const { tokenId } = await ask("tender_post", posting);
      const found = async (more) =>
        (await ask("tender_search", { skill: SKILL, ...more })).tenders.map((each) => each.tokenId);
      const wanted = [{}, { text: "Number 91" }, { text: "92" }, { minRaters: 1 }];
      assert.deepEqual(await Promise.all(wanted.map(found)), [[tokenId], [tokenId], [], []]);
      const reputedSkills = async () => (await ask("skill_search", { minScore: 90 })).skills.map(({ name }) => name);
      assert.deepEqual(await reputedSkills(), []);
      const { resultHash } = outputOf(await worker.invoke("skill_run", { skill: SKILL, tokenId }));
      outputOf(await worker.invoke("tender_submit", { tokenId, resultHash }));
      const payment = `tender:${tokenId}:1`;
      assertRefusal(await buyer.invoke("agent_rate", { payment }), "input", /is not a payment that this cell has made/);

      const { txHash } = await ask("submission_accept", { tokenId, submissionId: "1" });
      assert.deepEqual([await found(), await found({ includeClosed: true })], [[], [tokenId]]);
      for (let turn = 0; turn < 2; turn++) await tick(ratingWatcher);

      const [{ args }, ...more] = await world.identity.reputation.scan("NewFeedback");
      const { proofOfPayment } = await (await fetch(args.feedbackURI)).json();
      assert.deepEqual([args.clientAddress, proofOfPayment.txHash, more], [buyer.cell.address, txHash, []]);
      assert.deepEqual(await reputation(), { score: 100, ratings: 1, raters: 1 });
      assert.deepEqual(await search({ minScore: 90 }), [workerId]);
      assert.deepEqual(await reputedSkills(), [SKILL]);
      outputOf(await greet());

      const own = outputOf(await worker.invoke("tender_post", { ...posting, checker: undefined, judgedBy: "person" }));
      assert.deepEqual(await found({ minRaters: 1, includeClosed: true }), [own.tokenId]);
    });

    it("counts a released charge once, from its payer to its payee, until it is revoked (8004-R31)", async () => {
      const [client, provider, other] = chain.wallets.slice(2);
      const agentId = await register(inlineUri({ name: "Provider" }), provider);
      const { escrow } = world.disputes;
      await client.do(escrow.call("deposit", [], { value: 5n }));
      const opening = escrow.call("openCall", [provider.address, 5n, packageHash, packageHash, 2_592_000n]);
      const { callId } = escrow.event("CallOpened", await client.do(opening));
      await provider.do(escrow.call("deliver", [callId, packageHash]));
      await provider.do(escrow.call("settle", [callId]));
      await chain.nextAt((await chain.now()) + 2_592_001n);
      const txHash = (await provider.do(escrow.call("release", [callId]))).receipts[0].transactionHash;

      const give = (by, changes) => {
        const rating = {
          agentId: BigInt(agentId),
          score: 40,
          txHash,
          payee: provider.address,
          createdAt: "",
          ...changes,
        };
        return by.do(rate(world.identity, by.address, rating));
      };
      await give(other);
      await give(client, { txHash: zeroHash });
      await give(client, { score: 101 });
      await give(client, { agentId: BigInt(workerId) });
      assert.deepEqual([(await reputation(agentId)).ratings, (await reputation()).ratings], [0, 1]);

      await give(client);
      await give(client, { score: 100 });
      const figure = { score: 40, ratings: 1, raters: 1 };
      assert.deepEqual(await reputation(agentId), figure);

      const snapshot = await chain.rpc("evm_snapshot");
      await client.do(world.identity.reputation.call("revokeFeedback", [BigInt(agentId), 3n]));
      assert.deepEqual(await reputation(agentId), { score: null, ratings: 0, raters: 0 });
      await chain.rpc("evm_revert", snapshot);
      await chain.rpc("hardhat_mine", "0x2");
      assert.deepEqual(await reputation(agentId), figure);

      await buyer.cell.follower.rebuild();
      assert.deepEqual(await search({ minRaters: 1 }), [agentId, workerId]);
      assert.deepEqual(await search({ skill: SKILL }), [workerId]);
    });
  });
});
