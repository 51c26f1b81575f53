import assert from "node:assert/strict";
import * as fc from "fast-check";
import { zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { agentWalletTypedData } from "../../core/standards/identity/agent.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { describePublished, published } from "../support/vectors.ts";
import { identityWorld } from "./support.ts";

describe("ERC-8004 Reputation Registry", () => {
  let chain, registry, reputation, register, owner, ann, bob, agentId;

  before(async () => {
    ({ chain, registry, reputation, register } = await identityWorld());
    [owner, ann, bob] = chain.wallets;
  });
  rewindAfterEach(() => chain);
  beforeEach(async () => {
    agentId = await register(owner);
  });

  const give = (client, value, { decimals = 0, tag1 = "", tag2 = "", agent = agentId } = {}) =>
    client.do(reputation.call("giveFeedback", [agent, value, decimals, tag1, tag2, "", "", zeroHash]));
  const revoke = (client, index) => client.do(reputation.call("revokeFeedback", [agentId, index]));
  const respond = (by, client, index, uri = "ipfs://reply") =>
    by.do(reputation.call("appendResponse", [agentId, client.address, index, uri, zeroHash]));
  const summary = (clients, tag1 = "", tag2 = "") =>
    reputation.read("getSummary", [agentId, clients.map(({ address }) => address), tag1, tag2]);

  it("is tied to one identity registry, which nobody can change (8004-R22)", async () => {
    assert.equal(await reputation.read("getIdentityRegistry"), registry.address);
    await assertReverts(owner.do(reputation.call("initialize", [ann.address])), "InvalidInitialization");
    await assertReverts(chain.deploy("ReputationRegistry", [ann.address]), "IdentityRegistryMissing", [ann.address]);
  });

  it("stores the value and tags, and only logs the endpoint, URI and hash (8004-R27, 8004-R29)", async () => {
    const hash = keccakText("the feedback file");
    const landed = await ann.do(
      reputation.call("giveFeedback", [agentId, -9977n, 2, "yield", "week", "https://a.example", "ipfs://f", hash]),
    );

    assert.deepEqual(await reputation.read("readFeedback", [agentId, ann.address, 1n]), [
      -9977n,
      2,
      "yield",
      "week",
      false,
    ]);
    assert.deepEqual(reputation.event("NewFeedback", landed), {
      agentId,
      clientAddress: ann.address,
      feedbackIndex: 1n,
      value: -9977n,
      valueDecimals: 2,
      indexedTag1: keccakText("yield"),
      tag1: "yield",
      tag2: "week",
      endpoint: "https://a.example",
      feedbackURI: "ipfs://f",
      feedbackHash: hash,
    });
  });

  it("counts each client's untagged items from 1, and lists each client once (8004-R26, 8004-R28, 8004-R36)", async () => {
    for (const client of [bob, ann, bob]) await give(client, 1n);

    assert.equal(await reputation.read("getLastIndex", [agentId, bob.address]), 2n);
    assert.equal(await reputation.read("getLastIndex", [agentId, ann.address]), 1n);
    assert.equal(await reputation.read("getLastIndex", [agentId + 1n, ann.address]), 0n);
    assert.deepEqual(await reputation.read("getClients", [agentId]), [bob.address, ann.address]);
  });

  it("refuses an unknown agent, over 18 decimals and a value past 10^38 (8004-R23, 8004-R24)", async () => {
    await assertReverts(give(ann, 1n, { agent: 9n }), "ERC721NonexistentToken", [9n]);
    await assertReverts(give(ann, 1n, { decimals: 19 }), "ReputationTooManyDecimals", [19]);
    for (const value of [10n ** 38n + 1n, -(10n ** 38n) - 1n])
      await assertReverts(give(ann, value), "ReputationValueTooLarge", [value]);
  });

  it("refuses feedback from the agent's owner, operator and wallet (8004-R25)", async () => {
    const deadline = (await chain.now()) + 200n;
    const agent = { chainId: chain.reader.chainId, registry: registry.address, agentId };
    const consent = await bob.account.signTypedData(
      agentWalletTypedData(agent, { newWallet: bob.address, owner: owner.address, deadline }),
    );
    await owner.do(registry.call("setAgentWallet", [agentId, bob.address, deadline, consent]));
    await owner.do(registry.call("setApprovalForAll", [ann.address, true]));

    for (const own of [owner, ann, bob])
      await assertReverts(give(own, 100n), "ReputationSelfFeedback", [own.address, agentId]);
  });

  it("lets only its client revoke an item, and only once (8004-R31)", async () => {
    await give(ann, 1n);
    await assertReverts(revoke(bob, 1n), "ReputationUnknownFeedback", [agentId, bob.address, 1n]);
    await assertReverts(revoke(ann, 0n), "ReputationUnknownFeedback", [agentId, ann.address, 0n]);

    const landed = await revoke(ann, 1n);
    assert.deepEqual(reputation.event("FeedbackRevoked", landed), {
      agentId,
      clientAddress: ann.address,
      feedbackIndex: 1n,
    });
    await assertReverts(revoke(ann, 1n), "ReputationAlreadyRevoked", [agentId, 1n]);
  });

  it("takes a response from anyone, even to a revoked item, if it has a URI (8004-R32)", async () => {
    await give(ann, 1n);
    await revoke(ann, 1n);

    assert.equal(reputation.event("ResponseAppended", await respond(bob, ann, 1n)).responder, bob.address);
    await assertReverts(respond(bob, ann, 1n, ""), "ReputationEmptyResponseURI");
    await assertReverts(respond(bob, ann, 2n), "ReputationUnknownFeedback", [agentId, ann.address, 2n]);
  });

  it("counts responses for the agent, a client, an item or chosen responders (8004-R35)", async () => {
    for (const client of [ann, ann, bob]) await give(client, 1n);
    for (const [by, client, index] of [
      [owner, ann, 1n],
      [owner, ann, 1n],
      [bob, ann, 2n],
      [owner, bob, 1n],
    ])
      await respond(by, client, index);
    const count = (client, index, responders = []) =>
      reputation.read("getResponseCount", [agentId, client, index, responders]);

    assert.equal(await count(zeroAddress, 2n), 4n);
    assert.equal(await count(ann.address, 0n), 3n);
    assert.equal(await count(ann.address, 1n), 2n);
    assert.equal(await count(zeroAddress, 0n, [bob.address]), 1n);
  });

  it("lists every client's items by default, and revoked ones only on request (8004-R34)", async () => {
    await give(bob, 5n, { tag1: "starred" });
    await give(ann, 6n, { tag1: "uptime", tag2: "day", decimals: 1 });
    await give(bob, 7n, { tag1: "uptime" });
    await revoke(bob, 1n);
    const list = (clients, tag1, includeRevoked) =>
      reputation.read("readAllFeedback", [agentId, clients, tag1, "", includeRevoked]);

    assert.deepEqual(await list([], "", false), [
      [bob.address, ann.address],
      [2n, 1n],
      [7n, 6n],
      [0, 1],
      ["uptime", "uptime"],
      ["", "day"],
      [false, false],
    ]);
    assert.deepEqual(await list([bob.address], "starred", true), [
      [bob.address],
      [1n],
      [5n],
      [0],
      ["starred"],
      [""],
      [true],
    ]);
  });

  describe("summaries", () => {
    it("need a list of clients (8004-R33)", () => assertReverts(summary([]), "ReputationClientsRequired"));

    it("give up decimals rather than overflow", async () => {
      await give(ann, 10n ** 38n);
      for (const _ of [1, 2]) await give(ann, 1n, { decimals: 18 });
      assert.deepEqual(await summary([ann]), [3n, 10n ** 38n / 3n, 0]);
    });

    it("are the true mean, to within their last digit", async () => {
      const item = fc.record({
        value: fc.bigInt(-(10n ** 38n), 10n ** 38n),
        decimals: fc.integer({ min: 0, max: 18 }),
      });
      const isTheMean = fc.asyncProperty(fc.array(item, { minLength: 1, maxLength: 4 }), async (items) => {
        agentId = await register(owner);
        for (const { value, decimals } of items) await give(ann, value, { decimals });

        const unit = (decimals) => 10n ** BigInt(18 - decimals);
        const sum = items.reduce((total, { value, decimals }) => total + value * unit(decimals), 0n);
        const [count, value, decimals] = await summary([ann]);
        assert.equal(value, sum / count / unit(decimals));
      });
      await fc.assert(isTheMean, { seed: 8004, numRuns: 20 });
    });

    describePublished("published vectors", () => {
      it("agree with the official registry's, filters included (8004-R33)", async () => {
        for (const { name, feedback, queries } of published(8004, "vectors/reputation-summary.json").cases) {
          agentId = await register(owner);
          for (const { client, value, valueDecimals, revoked, ...tags } of feedback) {
            const landed = await give(chain.wallets[client], BigInt(value), { decimals: valueDecimals, ...tags });
            if (revoked) await revoke(chain.wallets[client], reputation.event("NewFeedback", landed).feedbackIndex);
          }
          for (const { clients, tag1, tag2, expect } of queries) {
            const expected = [BigInt(expect.count), BigInt(expect.summaryValue), expect.summaryValueDecimals];
            assert.deepEqual(
              await summary(
                clients.map((client) => chain.wallets[client]),
                tag1,
                tag2,
              ),
              expected,
              name,
            );
          }
        }
      });
    });
  });
});
