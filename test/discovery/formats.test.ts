import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { hashTypedData, parseEther, recoverTypedDataAddress } from "viem";
import { Contract } from "../../core/chain/contract.ts";
import { jcs, sha256Text } from "../../core/formats/json.ts";
import { aliasOf, anchorRef, KINDS, kindId, kindOf, recordIdOf } from "../../core/standards/discovery/anchors.ts";
import {
  agentDescriptor,
  descriptorHash,
  skillDescriptor,
  taskDescriptor,
} from "../../core/standards/discovery/descriptors.ts";
import { domainClaimTypedData } from "../../core/standards/discovery/domains.ts";
import { artifactOf } from "../../core/world/bundle.ts";
import { startChain } from "../support/chain.ts";
import { describePublished, published } from "../support/vectors.ts";

const ACCOUNT = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8";
const HASH = sha256Text("content");
const TASK = {
  chainId: 1,
  name: "Probe C",
  taskHash: HASH,
  reward: parseEther("0.001"),
  completions: 1n,
  acceptance: { mode: "verifier", authority: ACCOUNT },
};
const TIMED_TASK = {
  ...TASK,
  reward: 1_500_000n,
  token: { address: ACCOUNT, symbol: "USDC", decimals: 6 },
  completions: 3n,
  submitBy: 1_800_000_000n,
  settleBy: 2n ** 64n - 1n,
  judgmentWindow: 604_800n,
};
const asSent = (descriptor) => JSON.parse(jcs(descriptor));

describe("ERC-8444 descriptors", () => {
  const agent = { chainId: 1, account: ACCOUNT, name: "Cell A" };

  it("have an identifier, a name, a type, their kind, and one of url and data (8444-R39, 8444-R41)", () => {
    const descriptors = [
      ["agent", agentDescriptor(agent)],
      ["agent", agentDescriptor({ ...agent, endpoint: "https://a.example/card.json", skills: ["probe"] })],
      ["skill", skillDescriptor({ name: "probe", version: "1.0.0", summary: "Probes.", packageHash: HASH })],
      ["task", taskDescriptor(TASK)],
    ];
    for (const [kind, descriptor] of descriptors) {
      const entry = asSent(descriptor);
      assert.match(entry.identifier, new RegExp(`^urn:air:foga\\.local:${kind}s:[a-z-]+$`));
      assert.match(entry.type, /^application\//);
      assert.ok(entry.displayName);
      assert.equal(entry["value:kind"], kind);
      assert.notEqual("url" in entry, "data" in entry);
    }
  });

  it("state a tender's terms in display units, dates and durations", () => {
    assert.deepEqual(asSent(taskDescriptor(TIMED_TASK)).data, {
      wants: ["application/json"],
      bounty: { amount: "1.5", currency: "USDC", asset: `eip155:1/erc20:${ACCOUNT.toLowerCase()}` },
      cardinality: "replicated",
      copies: 3,
      acceptance: { mode: "verifier", ref: `eip155:1:${ACCOUNT.toLowerCase()}` },
      deadlines: { submitBy: "2027-01-15T08:00:00Z", judgmentWindow: "PT604800S" },
    });
  });

  it("make an identifier of any name as it is typed, and refuse a blank one", () => {
    const identifier = (name, domain) => agentDescriptor({ ...agent, name, domain }).identifier;
    assert.equal(
      identifier("  Cell A: the first! ", " Alice.Example "),
      "urn:air:alice.example:agents:cell-a-the-first",
    );
    assert.match(identifier("細胞"), /^urn:air:foga\.local:agents:[0-9a-f]{8}$/);
    assert.throws(() => identifier(" "), { message: "The agent's record needs a name." });
  });

  it("name each kind of anchor in its own way", () => {
    const anchor = { target: ACCOUNT, id: 255n };
    const account = ACCOUNT.toLowerCase();
    assert.equal(anchorRef(1, "task", anchor), `eip155:1/erc721:${account}/255`);
    assert.equal(anchorRef(1, "agent", { ...anchor, id: 0n }), `eip155:1:${account}`);
    assert.equal(anchorRef(1, "registry", anchor), `eip155:1:${account}#ff`);
    assert.equal(kindOf(kindId("market")), null);
  });
});

describePublished("ERC-8444 published vectors", () => {
  it("derives the kinds, record ids, anchors and aliases (8444-R3, 8444-R52)", () => {
    const { kinds, recordIds, aliases } = published(8444, "vectors", "identifiers.json");
    assert.deepEqual(Object.fromEntries(KINDS.map((kind) => [kind, kindId(kind)])), kinds);
    for (const { chainId, target, id, recordId, kind, anchor } of recordIds) {
      assert.equal(recordIdOf(chainId, { target, id: BigInt(id) }), recordId);
      if (anchor) assert.equal(anchorRef(chainId, kind, { target, id: BigInt(id) }), anchor);
    }
    for (const { gateway, anchor, alias } of aliases) assert.equal(aliasOf(gateway, anchor), alias);
  });

  it("hashes descriptors, leaving out the excluded members and no others (8444-R40)", () => {
    for (const { entry, descriptorHash: expected } of published(8444, "vectors", "descriptor-hash.json").cases) {
      assert.equal(descriptorHash(entry), expected);
      assert.equal(descriptorHash({ ...entry, identifier: "other", "@context": [], "value:adopted": true }), expected);
      assert.notEqual(descriptorHash({ ...entry, "value:unknown": 1 }), expected);
    }
  });

  it("writes task payloads that fit the schema with no member from the chain (8444-R42, 8444-R43)", () => {
    const validate = addFormats(new Ajv2020()).compile(published(8444, "vectors", "ai-task.schema.json"));
    for (const task of [TASK, TIMED_TASK, { ...TASK, completions: 0n }]) {
      const { type, data } = asSent(taskDescriptor(task));
      assert.equal(type, "application/ai-task+json");
      assert.ok(validate(data), JSON.stringify(validate.errors));
    }
  });

  it("accepts the signed domain claim, in the client and on chain (8444-R25)", async () => {
    const { domain, message, signature, ...expected } = published(8444, "vectors", "domain-claim.json");
    const claim = { ...message, nonce: BigInt(message.nonce), deadline: BigInt(message.deadline) };
    const typedData = domainClaimTypedData(domain.chainId, domain.verifyingContract, claim);
    assert.equal(hashTypedData(typedData), expected.digest);
    assert.equal(await recoverTypedDataAddress({ ...typedData, signature }), claim.controller);

    const chain = await startChain({ chainId: domain.chainId, initialDate: new Date("2026-11-01") });
    const { abi, deployedBytecode } = artifactOf("ARDOnchainRegistry");
    await chain.rpc("hardhat_setCode", domain.verifyingContract, deployedBytecode);
    const registry = new Contract(chain.reader, abi, domain.verifyingContract);
    await chain.wallets[0].do(registry.call("claimDomainBySig", [...Object.values(claim), signature]));

    assert.equal(await registry.read("DOMAIN_SEPARATOR"), expected.domainSeparator);
    assert.equal(await registry.read("DOMAIN_CLAIM_TYPEHASH"), expected.typeHash);
    assert.equal(await registry.read("hasClaim", [expected.domainHash, claim.controller]), true);
    assert.equal(await registry.read("nonces", [claim.controller]), BigInt(expected.nonceAfter));
  });
});
