import assert from "node:assert/strict";
import * as fc from "fast-check";
import { hashTypedData, maxUint64, maxUint256, pad, toFunctionSelector, zeroAddress, zeroHash } from "viem";
import { Revert } from "../../core/chain/revert.ts";
import { keccakText } from "../../core/formats/json.ts";
import { bindTypedData, readAnchor, stateOf } from "../../core/standards/liveness/anchor.ts";
import { delegate, eventNames, malleated } from "../identity/support.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { livenessWorld } from "./support.ts";

const DAY = 86_400n;

const Access = { PUBLIC: 0, ZK: 2 };

describe("ERC-8434 registry", () => {
  const [skills, tasks, reviews, digest] = ["skills", "tasks", "reviews", "content"].map(keccakText);
  let chain, identity, liveness, register, bind, give, setWallet, ann, bob, relay, agentId;

  before(async () => {
    ({ chain, identity, liveness, register, bind, give, setWallet } = await livenessWorld());
    [relay, ann, bob] = chain.wallets;
  });
  rewindAfterEach(() => chain);
  beforeEach(async () => {
    await register(relay);
    agentId = await register(ann);
  });

  const state = ({ address }) => stateOf(liveness, address);
  const setFacet = (type, from = 0n, until = 9n, access = Access.PUBLIC) =>
    liveness.call("setFacet", [type, digest, from, until, access, "ipfs://facet"]);
  const renewingWrites = () => ({
    Bound: liveness.call("bind", [identity.address, agentId]),
    LivenessWindowSet: liveness.call("setLivenessWindow", [60n]),
    DocumentURISet: liveness.call("setDocumentURI", ["ipfs://document", digest]),
    FacetSet: setFacet(skills),
    FacetCleared: liveness.call("clearFacet", [skills]),
    Unbound: liveness.call("unbind"),
  });

  it("declares its interface and ERC-165 (8434-R1)", async () => {
    const supports = (id) => liveness.read("supportsInterface", [id]);
    assert.deepEqual(await Promise.all(["0x72750a54", "0x01ffc9a7", "0xffffffff"].map(supports)), [true, true, false]);
  });

  it("fixes both windows at deployment, and has no write but an anchor's own (8434-R2)", async () => {
    assert.equal(await liveness.read("defaultLivenessWindow"), 90n * DAY);
    assert.equal(await liveness.read("maxLivenessWindow"), 365n * DAY);
    for (const windows of [
      [0n, 5n],
      [6n, 5n],
    ])
      await assertReverts(chain.deploy("AIDRegistry", windows), "AIDInvalidWindows", windows);

    const writes = liveness.abi.filter((entry) => entry.type === "function" && entry.stateMutability === "nonpayable");
    assert.equal(
      writes.map(({ name }) => name).join(" "),
      "bind bindWithSig clearFacet heartbeat retire setDocumentURI setFacet setLivenessWindow unbind",
    );
  });

  describe("binding", () => {
    it("takes an anchor from DORMANT to ACTIVE (8434-R6, 8434-R9)", async () => {
      await ann.do(liveness.call("heartbeat"));
      assert.equal(await state(ann), "DORMANT");

      const landed = await bind(ann, agentId);
      const now = await chain.now();
      assert.deepEqual(liveness.event("Bound", landed), { anchor: ann.address, registry: identity.address, agentId });
      assert.deepEqual(await readAnchor(liveness, ann.address), {
        state: "ACTIVE",
        binding: { registry: identity.address, agentId, boundAt: now },
        lastSeen: now,
        livenessWindow: 90n * DAY,
        successor: null,
        document: null,
      });
    });

    it("is open to the agent's wallet, for as long as it is the wallet (8434-R7, 8434-R27)", async () => {
      await setWallet(ann, bob, agentId);
      await bind(bob, agentId);
      assert.equal(await state(bob), "ACTIVE");

      await ann.do(identity.call("unsetAgentWallet", [agentId]));
      assert.equal(await state(bob), "STALE");
    });

    it("is refused to an anchor with a binding, even a stale one (8434-R10)", async () => {
      await bind(ann, agentId);
      await give(ann, bob, agentId);
      await assertReverts(bind(ann, await register(ann)), "AlreadyBound", [ann.address]);
    });

    it("is refused for another's agent, an unknown agent and a registry without code (8434-R11)", async () => {
      for (const [id, registry] of [
        [agentId, identity],
        [99n, identity],
        [agentId, relay],
        [0n, { address: zeroAddress }],
      ]) {
        await assertReverts(bind(bob, id, registry), "NotAgentOfAnchor", [bob.address, registry.address, id]);
      }
    });

    it("does not take an agent from an anchor that holds it, however silent (8434-R12)", async () => {
      await bind(ann, agentId);
      await setWallet(ann, bob, agentId);
      await chain.mineAt((await chain.now()) + 91n * DAY);
      await assertReverts(bind(bob, agentId), "AgentAlreadyBound", [identity.address, agentId, ann.address]);
    });

    it("displaces an anchor that no longer holds the agent (8434-R13)", async () => {
      await bind(ann, agentId);
      const lastSeen = await chain.now();
      await give(ann, bob, agentId);
      const landed = await bind(bob, agentId);

      assert.deepEqual(eventNames(liveness, landed), ["Unbound", "Bound", "Heartbeat"]);
      assert.equal(liveness.event("Unbound", landed).anchor, ann.address);
      assert.deepEqual([await state(ann), await state(bob)], ["DORMANT", "ACTIVE"]);
      assert.equal(await liveness.read("lastSeen", [ann.address]), lastSeen);
    });

    it("is undone in both directions by unbind, which needs a binding (8434-R15)", async () => {
      await assertReverts(ann.do(liveness.call("unbind")), "NotBound", [ann.address]);
      await bind(ann, agentId);
      await ann.do(liveness.call("unbind"));

      assert.deepEqual(await liveness.read("bindingOf", [ann.address]), {
        registry: zeroAddress,
        agentId: 0n,
        boundAt: 0n,
      });
      assert.equal(await liveness.read("anchorOf", [identity.address, agentId]), zeroAddress);
    });

    it("stays one-to-one through any run of binds, sales and releases (8434-R14)", async () => {
      const wallets = [relay, ann, bob];
      const step = fc.tuple(fc.constantFrom("bind", "bind", "buy", "unbind"), fc.nat(2), fc.constantFrom(0n, 1n));
      const act = {
        bind,
        unbind: (wallet) => wallet.do(liveness.call("unbind")),
        async buy(wallet, id) {
          const seller = await identity.read("ownerOf", [id]);
          await give(
            wallets.find(({ address }) => address === seller),
            wallet,
            id,
          );
        },
      };

      for (const [action, who, id] of await fc.sample(step, { seed: 8434, numRuns: 60 })) {
        await act[action](wallets[who], id).catch((error) => assert.ok(error instanceof Revert));

        const byAnchor = [zeroAddress, zeroAddress];
        for (const { address } of wallets) {
          const binding = await liveness.read("bindingOf", [address]);
          if (binding.registry === zeroAddress) continue;
          assert.equal(byAnchor[binding.agentId], zeroAddress);
          byAnchor[binding.agentId] = address;
        }
        assert.deepEqual(
          await Promise.all([0n, 1n].map((id) => liveness.read("anchorOf", [identity.address, id]))),
          byAnchor,
        );
      }
    });
  });

  describe("binding by signature", () => {
    let deadline;

    beforeEach(async () => {
      deadline = (await chain.now()) + 600n;
    });

    const typedData = (anchor, changes = {}) =>
      bindTypedData(chain.reader.chainId, liveness.address, {
        anchor: anchor.address,
        registry: identity.address,
        agentId,
        nonce: 0n,
        deadline,
        ...changes,
      });
    const submit = (anchor, signature) =>
      relay.do(liveness.call("bindWithSig", [anchor.address, identity.address, agentId, deadline, signature]));

    it("binds the signer up to the deadline, and uses its nonce up (8434-R9, 8434-R17, 8434-R23)", async () => {
      await chain.nextAt(deadline);
      const landed = await submit(ann, await ann.account.signTypedData(typedData(ann)));

      assert.deepEqual([await state(ann), await state(relay)], ["ACTIVE", "DORMANT"]);
      assert.deepEqual(liveness.event("Heartbeat", landed), { anchor: ann.address, at: deadline });
      assert.equal(await liveness.read("nonces", [ann.address]), 1n);
    });

    it("refuses a late, foreign, malleated or replayed signature (8434-R24)", async () => {
      const signature = await ann.account.signTypedData(typedData(ann));
      await assertReverts(submit(ann, await bob.account.signTypedData(typedData(ann))), "InvalidSignature");
      await assertReverts(submit(ann, malleated(signature)), "InvalidSignature");
      await assertReverts(submit({ address: zeroAddress }, "0x"), "InvalidSignature");

      await submit(ann, signature);
      await ann.do(liveness.call("unbind"));
      await assertReverts(submit(ann, signature), "InvalidSignature");

      await chain.nextAt(deadline + 1n);
      await assertReverts(
        submit(ann, await ann.account.signTypedData(typedData(ann, { nonce: 1n }))),
        "SignatureExpired",
        [deadline],
      );
    });

    it("asks a contract through ERC-1271 (8434-R25)", async () => {
      const contract = await chain.deployMock("ConsentingWalletMock");
      await give(ann, contract, agentId);
      await assertReverts(submit(contract, "0x"), "InvalidSignature");

      await ann.do(contract.call("agree", [hashTypedData(typedData(contract))]));
      await submit(contract, "0x");
      assert.equal(await state(contract), "ACTIVE");
    });

    it("takes the key's signature from an EIP-7702 account", async () => {
      await delegate(chain, ann);
      await submit(ann, await ann.account.signTypedData(typedData(ann)));
      assert.equal(await state(ann), "ACTIVE");
    });
  });

  describe("liveness", () => {
    it("lasts through the window's last second, and returns with a heartbeat (8434-R7)", async () => {
      await bind(ann, agentId);
      const end = (await chain.now()) + 90n * DAY;

      await chain.mineAt(end);
      assert.equal(await state(ann), "ACTIVE");
      await chain.mineAt(end + 1n);
      assert.equal(await state(ann), "STALE");
      await ann.do(liveness.call("heartbeat"));
      assert.equal(await state(ann), "ACTIVE");
    });

    it("is renewed by every write, after that write's own event (8434-R17)", async () => {
      for (const [event, write] of Object.entries(renewingWrites())) {
        assert.deepEqual(eventNames(liveness, await ann.do(write)), [event, "Heartbeat"]);
        assert.equal(await liveness.read("lastSeen", [ann.address]), await chain.now());
      }
    });

    it("follows the anchor's own window up to the maximum, and the default again after 0 (8434-R18)", async () => {
      const setWindow = async (seconds) =>
        liveness.event("LivenessWindowSet", await ann.do(liveness.call("setLivenessWindow", [seconds]))).window;
      await bind(ann, agentId);
      await assertReverts(setWindow(365n * DAY + 1n), "InvalidWindow", [365n * DAY + 1n]);
      assert.equal(await setWindow(365n * DAY), 365n * DAY);

      await setWindow(120n);
      await chain.mineAt((await chain.now()) + 121n);
      assert.equal(await state(ann), "STALE");

      assert.equal(await setWindow(0n), 90n * DAY);
      assert.equal(await liveness.read("livenessWindow", [ann.address]), 90n * DAY);
    });

    it("does not overflow under the longest window that a registry can have", async () => {
      const endless = await chain.deploy("AIDRegistry", [maxUint64, maxUint64]);
      await ann.do(endless.call("bind", [identity.address, agentId]));
      assert.equal(await stateOf(endless, ann.address), "ACTIVE");
    });
  });

  describe("an identity registry that misbehaves", () => {
    const [ownerOf, getAgentWallet] = ["ownerOf(uint256)", "getAgentWallet(uint256)"].map(toFunctionSelector);
    let scripted;

    const script = (selector, { address }, faults = {}) =>
      relay.do(
        scripted.call("script", [
          selector,
          maxUint256,
          { word: pad(address), length: 32n, gasToBurn: 0n, reverts: false, ...faults },
        ]),
      );

    beforeEach(async () => {
      scripted = await chain.deployMock("ScriptedIdentityMock");
      await script(ownerOf, ann);
      await script(getAgentWallet, ann);
      await bind(ann, maxUint256, scripted);
    });

    it("leaves the anchor STALE when ownerOf reverts, falls short or burns its gas (8434-R8)", async () => {
      for (const faults of [{ reverts: true }, { length: 31n }, { gasToBurn: maxUint256 }]) {
        assert.equal(await state(ann), "ACTIVE");
        await script(ownerOf, ann, faults);
        assert.equal(await state(ann), "STALE");
        await script(ownerOf, ann);
      }
    });

    it("cannot be starved of gas so that a rightful anchor is displaced", async () => {
      await script(ownerOf, bob);
      await script(getAgentWallet, ann, { gasToBurn: 80_000n });
      const takeOver = (gas) => bob.do(liveness.call("bind", [scripted.address, maxUint256], { gas }));

      await assertReverts(takeOver(110_000n), "AIDQueryNeedsGas");
      await assertReverts(takeOver(500_000n), "AgentAlreadyBound", [scripted.address, maxUint256, ann.address]);
    });
  });

  describe("documents and facets", () => {
    const types = () => liveness.read("facetTypesOf", [ann.address]);

    it("keeps one record of each type, and fills a cleared one's place with the last", async () => {
      for (const type of [skills, tasks, reviews]) await ann.do(setFacet(type));
      await ann.do(setFacet(tasks, 5n, 6n, Access.ZK));
      assert.deepEqual(await liveness.read("getFacet", [ann.address, tasks]), {
        digest,
        validFrom: 5n,
        validUntil: 6n,
        access: Access.ZK,
        uri: "ipfs://facet",
      });
      assert.deepEqual(await types(), [skills, tasks, reviews]);

      await ann.do(liveness.call("clearFacet", [skills]));
      assert.deepEqual(await types(), [reviews, tasks]);
      assert.deepEqual(await liveness.read("getFacet", [ann.address, skills]), {
        digest: zeroHash,
        validFrom: 0n,
        validUntil: 0n,
        access: 0,
        uri: "",
      });
      await assertReverts(ann.do(liveness.call("clearFacet", [skills])), "UnknownFacet", [skills]);
    });

    it("refuses a facet with no time to be valid in, or an unknown access mode (8434-R19, 8434-R20)", async () => {
      await assertReverts(ann.do(setFacet(skills, 0n, 0n)), "InvalidFacet");
      await assertReverts(ann.do(setFacet(skills, 5n, 5n)), "InvalidFacet");
      await assertReverts(ann.do(setFacet(skills, 0n, 9n, 3)), "InvalidAccess", [3]);
    });

    it("outlast an unbind, a takeover and retirement (8434-R16)", async () => {
      for (const write of Object.values(renewingWrites())) await ann.do(write);
      await ann.do(setFacet(tasks));
      await bind(ann, agentId);
      await ann.do(liveness.call("unbind"));
      await bind(ann, agentId);
      await give(ann, bob, agentId);
      await bind(bob, agentId);
      await ann.do(liveness.call("retire", [zeroAddress]));

      assert.deepEqual(await types(), [tasks]);
      assert.deepEqual(await liveness.read("documentURI", [ann.address]), ["ipfs://document", digest]);
    });
  });

  describe("retirement", () => {
    it("releases the agent, names the successor and overrides every other state (8434-R5, 8434-R21)", async () => {
      await bind(ann, agentId);
      const landed = await ann.do(liveness.call("retire", [bob.address]));

      assert.deepEqual(eventNames(liveness, landed), ["Unbound", "Retired"]);
      assert.equal(await liveness.read("anchorOf", [identity.address, agentId]), zeroAddress);
      assert.equal(await liveness.read("isRetired", [ann.address]), true);
      const { state, binding, successor } = await readAnchor(liveness, ann.address);
      assert.deepEqual({ state, binding, successor }, { state: "RETIRED", binding: null, successor: bob.address });
    });

    it("ends every write for the anchor (8434-R22)", async () => {
      const retire = liveness.call("retire", [zeroAddress]);
      const signed = liveness.call("bindWithSig", [ann.address, identity.address, agentId, 0n, "0x"]);
      assert.deepEqual(eventNames(liveness, await ann.do(retire)), ["Retired"]);

      for (const write of [...Object.values(renewingWrites()), liveness.call("heartbeat"), retire, signed]) {
        await assertReverts(ann.do(write), "AIDRetired", [ann.address]);
      }
    });
  });
});
