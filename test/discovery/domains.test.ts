import assert from "node:assert/strict";
import * as fc from "fast-check";
import { numberToHex, zeroAddress } from "viem";
import { unlessReverted } from "../../core/chain/revert.ts";
import { keccakText } from "../../core/formats/json.ts";
import { controllerDid } from "../../core/standards/discovery/descriptors.ts";
import { domainBindingOf, domainClaimTypedData } from "../../core/standards/discovery/domains.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { scriptedSigner } from "../support/scripted.ts";
import { discoveryWorld } from "./support.ts";

const DOMAIN = "alice.example";
const DOMAIN_HASH = keccakText(DOMAIN);

describe("ERC-8444 domain claims", () => {
  let chain, discovery, registry, alice, bob;
  const claim = (by, domain = DOMAIN) => by.do(registry.call("claimDomain", [domain]));
  const release = (by) => by.do(registry.call("releaseDomain", [DOMAIN]));

  before(async () => {
    ({ chain, discovery, alice, bob } = await discoveryWorld());
    ({ registry } = discovery);
  });
  rewindAfterEach(() => chain);

  it("takes 1 to 253 bytes of lower-case labels joined by single dots (8444-R18)", async () => {
    await claim(alice, "a".repeat(253));
    await claim(alice, "xn--bcher-kva.example");
    for (const domain of ["", ".", ".a", "a.", "a..b", "A.example", "a b", "a_b", "bücher.example", "a".repeat(254)]) {
      await assertReverts(claim(alice, domain), "InvalidDomain");
    }
  });

  it("agrees with the rule's pattern on the characters at the edges of its ranges (8444-R18)", async () => {
    const domains = fc.string({ unit: fc.constantFrom(..."az09-..`{/:,"), maxLength: 5 });
    const agrees = fc.asyncProperty(domains, async (domain) => {
      const outcome = await unlessReverted(alice.simulate(registry.call("claimDomain", [domain])));
      assert.equal(outcome !== null, /^[a-z0-9-]+(\.[a-z0-9-]+)*$/.test(domain));
    });
    await fc.assert(agrees, { seed: 8444, numRuns: 100 });
  });

  it("records a claim once, and leaves nonces alone (8444-R19, 8444-R21, 8444-R26)", async () => {
    const claimed = registry.event("DomainClaimed", await claim(alice));

    assert.deepEqual(claimed, { domainHash: DOMAIN_HASH, controller: alice.address, domain: DOMAIN });
    assert.equal(await registry.read("hasClaim", [DOMAIN_HASH, alice.address]), true);
    assert.equal(await registry.read("nonces", [alice.address]), 0n);
    await assertReverts(claim(alice), "AlreadyClaimed");
  });

  it("lets no crowd of claimants lock the owner out (8444-R20)", async () => {
    const data = registry.call("claimDomain", [DOMAIN]).data;
    for (let index = 0; index < 64; index++) {
      const from = numberToHex(0x10000 + index, { size: 20 });
      await chain.rpc("hardhat_impersonateAccount", from);
      await chain.rpc("hardhat_setBalance", from, numberToHex(10n ** 18n));
      await chain.rpc("eth_sendTransaction", { from, to: registry.address, data, gas: "0x30000" });
    }

    await claim(alice);
    assert.equal((await registry.read("claimsOf", [DOMAIN_HASH])).length, 65);
  });

  it("releases the sender's own claim, and moves the last claimant into the gap (8444-R27)", async () => {
    const carol = chain.wallets[3];
    for (const wallet of [alice, bob, carol]) await claim(wallet);

    assert.deepEqual(registry.event("DomainReleased", await release(alice)), {
      domainHash: DOMAIN_HASH,
      controller: alice.address,
    });
    assert.deepEqual(await registry.read("claimsOf", [DOMAIN_HASH]), [carol.address, bob.address]);
    await assertReverts(release(alice), "NotClaimed");
  });

  describe("by signature", () => {
    async function relay({ signer = alice, signature, ...changes } = {}) {
      const message = { domain: DOMAIN, controller: alice.address, nonce: 0n, deadline: 2n ** 40n, ...changes };
      signature ??= await signer.account.signTypedData(
        domainClaimTypedData(chain.reader.chainId, registry.address, message),
      );
      return bob.do(registry.call("claimDomainBySig", [...Object.values(message), signature]));
    }

    it("gives the claim to the signer, under the same checks, and uses its nonce (8444-R22, 8444-R26)", async () => {
      await assertReverts(relay({ domain: "Alice.example" }), "InvalidDomain");
      await relay();

      assert.deepEqual(await registry.read("claimsOf", [DOMAIN_HASH]), [alice.address]);
      assert.equal(await registry.read("nonces", [alice.address]), 1n);
      await assertReverts(relay({ nonce: 1n }), "AlreadyClaimed");
    });

    it("holds up to its deadline and no later (8444-R23)", async () => {
      const deadline = (await chain.now()) + 100n;
      await chain.nextAt(deadline);
      await relay({ deadline });
      await assertReverts(relay({ domain: "late.example", nonce: 1n, deadline }), "SignatureExpired", [deadline]);
    });

    it("cannot be replayed after a release (8444-R24)", async () => {
      await relay();
      await release(alice);
      await assertReverts(relay(), "BadNonce", [1n, 0n]);
    });

    it("must be the controller's, and the zero address has none (8444-R25)", async () => {
      await assertReverts(relay({ signer: bob }), "InvalidSignature");
      await assertReverts(relay({ signature: "0x1234" }), "InvalidSignature");
      await assertReverts(relay({ controller: zeroAddress, signature: `0x${"00".repeat(65)}` }), "InvalidSignature");
    });

    it("asks a contract by ERC-1271 (8444-R25)", async () => {
      const [willing, unwilling] = [await scriptedSigner(chain, true), await scriptedSigner(chain, false)];
      await assertReverts(relay({ controller: unwilling.address }), "InvalidSignature");
      await relay({ controller: willing.address, signature: "0x" });
      assert.deepEqual(await registry.read("claimsOf", [DOMAIN_HASH]), [willing.address]);
    });

    it("still takes the key's signature from an EIP-7702 account", async () => {
      const delegate = await scriptedSigner(chain, false);
      await chain.rpc("hardhat_setCode", alice.address, `0xef0100${delegate.address.slice(2)}`);
      await relay();
      assert.equal(await registry.read("hasClaim", [DOMAIN_HASH, alice.address]), true);
    });
  });

  describe("a record's binding", () => {
    const URN = `urn:air:${DOMAIN}:skills:probe`;
    const bindingOf = (manifest, urn = URN) =>
      domainBindingOf(discovery, { urn, controller: alice.address }, async () => manifest);
    const did = (chainId = chain.reader.chainId) => controllerDid(chainId, alice.address);

    it("follows the table, first match first (8444-R49)", async () => {
      const acknowledging = { "value:controllers": [did()] };
      assert.equal((await bindingOf(acknowledging, "")).binding, "none");
      assert.equal((await bindingOf(acknowledging)).binding, "third-party");
      await claim(alice);
      assert.equal((await bindingOf(undefined)).binding, "claimed");
      await claim(bob);
      assert.equal((await bindingOf(undefined)).binding, "contested");
      assert.equal((await bindingOf(acknowledging)).binding, "verified");
    });

    it("is verified by the manifest's list or by any entry, in any letter case, on this chain only (8444-R48)", async () => {
      await claim(alice);
      const checksummed = `did:pkh:eip155:${chain.reader.chainId}:${alice.address}`;
      assert.equal((await bindingOf({ entries: [null, { "value:controller": checksummed }] })).binding, "verified");
      for (const manifest of [{ "value:controllers": [did(1)] }, { "value:controllers": did() }, [did()], null]) {
        assert.equal((await bindingOf(manifest)).binding, "claimed");
      }
    });

    it("makes the URN canonical only where a verifying manifest lists exactly it (8444-R50)", async () => {
      await claim(alice);
      const isCanonical = async (identifier, controllers) =>
        (await bindingOf({ "value:controllers": controllers, entries: [{ identifier }] })).canonical;

      assert.equal(await isCanonical(URN, [did()]), true);
      assert.equal(await isCanonical(`${URN}2`, [did()]), false);
      assert.equal(await isCanonical(URN, []), false);
    });
  });
});
