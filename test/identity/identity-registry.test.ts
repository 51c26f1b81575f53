import assert from "node:assert/strict";
import { hashTypedData, keccak256, stringToHex, zeroAddress } from "viem";
import { agentWalletTypedData } from "../../core/standards/identity/agent.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { describePublished, published } from "../support/vectors.ts";
import { delegate, eventNames, identityWorld, malleated } from "./support.ts";

describe("ERC-8004 Identity Registry", () => {
  let chain, registry, register, owner, other, payee;

  before(async () => {
    ({ chain, registry, register } = await identityWorld());
    [, owner, other, payee] = chain.wallets;
  });
  rewindAfterEach(() => chain);

  const entry = (metadataKey, metadataValue) => ({ metadataKey, metadataValue });
  const walletLogs = (landed) => registry.events("MetadataSet", landed).map(({ metadataValue }) => metadataValue);

  describe("registration", () => {
    it("mints one agent in each of three forms, with ids that count up from 0 (8004-R1, 8004-R2, 8004-R3)", async () => {
      const ids = [await register(owner), await register(owner, "ipfs://b"), await register(other, "ipfs://c", [])];

      assert.deepEqual(ids, [0n, 1n, 2n]);
      assert.deepEqual(await Promise.all(ids.map((id) => registry.read("tokenURI", [id]))), [
        "",
        "ipfs://b",
        "ipfs://c",
      ]);
      assert.equal(await registry.read("ownerOf", [2n]), other.address);
      assert.equal(await registry.read("balanceOf", [owner.address]), 2n);
    });

    it("logs a registration in the official registry's order (8004-R4)", async () => {
      const bare = await owner.do(registry.call("register", []));
      const full = await owner.do(registry.call("register", ["ipfs://a", [entry("kya", "0x01")]]));

      assert.deepEqual(eventNames(registry, bare), ["Transfer", "Registered", "MetadataSet"]);
      assert.deepEqual(eventNames(registry, full), [
        "Transfer",
        "MetadataUpdate",
        "Registered",
        "MetadataSet",
        "MetadataSet",
      ]);
      assert.deepEqual(registry.event("Registered", full), { agentId: 1n, agentURI: "ipfs://a", owner: owner.address });
      assert.deepEqual(walletLogs(full), [owner.address.toLowerCase(), "0x01"]);
    });

    it("makes the owner the first wallet, which reads as 20 raw bytes of metadata (8004-R5)", async () => {
      const id = await register(owner);
      assert.equal(await registry.read("getAgentWallet", [id]), owner.address);
      assert.equal(await registry.read("getMetadata", [id, "agentWallet"]), owner.address.toLowerCase());
    });

    it("refuses to mint to a contract that cannot hold the token", async () => {
      const wallet = await chain.deployMock("ConsentingWalletMock");
      await assertReverts(owner.do(wallet.call("register", [registry.address])), "ERC721InvalidReceiver", [
        wallet.address,
      ]);
    });

    it("keeps its logs true when the receiver hands the agent on from inside the mint", async () => {
      const receiver = await chain.deployMock("ForwardingReceiverMock");
      const landed = await owner.do(receiver.call("registerFor", [registry.address, other.address]));

      assert.deepEqual(walletLogs(landed), [receiver.address.toLowerCase(), "0x"]);
      assert.equal(await registry.read("getAgentWallet", [0n]), zeroAddress);
    });

    it("bears the official name and interfaces, and a version that marks it as local", async () => {
      const supports = (id) => registry.read("supportsInterface", [id]);
      assert.deepEqual([await registry.read("name"), await registry.read("symbol")], ["AgentIdentity", "AGENT"]);
      assert.equal(await registry.read("getVersion"), "2.0.0+local");
      for (const id of ["0x01ffc9a7", "0x80ac58cd", "0x5b5e139f", "0x49064906"]) assert.equal(await supports(id), true);
      assert.equal(await supports("0x780e9d63"), false);
    });
  });

  describe("management", () => {
    const writesTo = (id) => [
      registry.call("setAgentURI", [id, "ipfs://new"]),
      registry.call("setMetadata", [id, "key", "0x01"]),
      registry.call("unsetAgentWallet", [id]),
    ];

    it("replaces the URI and names who did (8004-R6)", async () => {
      const agentId = await register(owner, "ipfs://old");
      const landed = await owner.do(registry.call("setAgentURI", [agentId, "ipfs://new"]));

      assert.equal(await registry.read("tokenURI", [agentId]), "ipfs://new");
      assert.deepEqual(eventNames(registry, landed), ["MetadataUpdate", "URIUpdated"]);
      assert.deepEqual(registry.event("URIUpdated", landed), {
        agentId,
        newURI: "ipfs://new",
        updatedBy: owner.address,
      });
    });

    it("lets approved addresses and operators manage an agent, and no stranger (8004-R7)", async () => {
      const id = await register(owner);
      for (const write of [...writesTo(id), registry.call("setAgentWallet", [id, other.address, 0n, "0x"])]) {
        await assertReverts(other.do(write), "IdentityNotAuthorized", [other.address, id]);
      }

      await owner.do(registry.call("approve", [other.address, id]));
      await owner.do(registry.call("setApprovalForAll", [payee.address, true]));
      for (const write of writesTo(id)) for (const manager of [other, payee]) await manager.do(write);
      assert.equal(await registry.read("tokenURI", [id]), "ipfs://new");
    });

    it("stores bytes under a key, which may be emptied again (8004-R8)", async () => {
      const id = await register(owner, "", [entry("a", "0x0102")]);
      const landed = await owner.do(registry.call("setMetadata", [id, "b", "0xef"]));
      const read = (key) => registry.read("getMetadata", [id, key]);

      assert.deepEqual([await read("a"), await read("b"), await read("c")], ["0x0102", "0xef", "0x"]);
      assert.equal(registry.event("MetadataSet", landed).indexedMetadataKey, keccak256(stringToHex("b")));

      await owner.do(registry.call("setMetadata", [id, "a", "0x"]));
      assert.equal(await read("a"), "0x");
    });

    it("gives a value back whole, whether it fits its slot or not, and whatever it replaced (8004-R8)", async () => {
      const id = await register(owner, "", []);
      for (const byte of ["ff", "00"]) {
        for (const length of [31, 32, 1, 255, 20, 33, 0]) {
          const value = `0x${byte.repeat(length)}`;
          await owner.do(registry.call("setMetadata", [id, "a", value]));
          assert.equal(await registry.read("getMetadata", [id, "a"]), value);
        }
      }
    });

    it("keeps the key agentWallet from being set as metadata (8004-R9)", async () => {
      const id = await register(owner);
      await assertReverts(
        owner.do(registry.call("setMetadata", [id, "agentWallet", other.address])),
        "IdentityReservedKey",
      );
      await assertReverts(register(owner, "", [entry("agentWallet", other.address)]), "IdentityReservedKey");
    });

    it("refuses writes to an unknown agent, and reads its wallet and metadata as empty", async () => {
      for (const write of writesTo(7n)) await assertReverts(owner.do(write), "ERC721NonexistentToken", [7n]);
      await assertReverts(registry.read("tokenURI", [7n]), "ERC721NonexistentToken", [7n]);
      assert.equal(await registry.read("getAgentWallet", [7n]), zeroAddress);
      assert.equal(await registry.read("getMetadata", [7n, "agentWallet"]), "0x");
    });
  });

  describe("the agent's wallet", () => {
    let agentId, deadline;

    beforeEach(async () => {
      agentId = await register(owner, "ipfs://a", [entry("kept", "0x01")]);
      deadline = (await chain.now()) + 200n;
    });

    const consent = (newWallet, changes = {}) =>
      agentWalletTypedData(
        { chainId: chain.reader.chainId, registry: registry.address, agentId },
        { newWallet, owner: owner.address, deadline, ...changes },
      );
    const setWallet = (wallet, signature, by = deadline) =>
      owner.do(registry.call("setAgentWallet", [agentId, wallet, by, signature]));
    const signedByPayee = (changes) => payee.account.signTypedData(consent(payee.address, changes));
    const wallet = () => registry.read("getAgentWallet", [agentId]);

    it("changes on the new wallet's signature, and can be unset (8004-R10, 8004-R11, 8434-R26)", async () => {
      const set = await setWallet(payee.address, await signedByPayee());
      assert.equal(await wallet(), payee.address);

      const unset = await owner.do(registry.call("unsetAgentWallet", [agentId]));
      assert.equal(await wallet(), zeroAddress);
      assert.deepEqual([...walletLogs(set), ...walletLogs(unset)], [payee.address.toLowerCase(), "0x"]);
    });

    it("takes a contract's consent through ERC-1271 (8004-R10)", async () => {
      const contract = await chain.deployMock("ConsentingWalletMock");
      await assertReverts(setWallet(contract.address, "0x"), "IdentityInvalidWalletSignature", [contract.address]);

      await owner.do(contract.call("agree", [hashTypedData(consent(contract.address))]));
      await setWallet(contract.address, "0x");
      assert.equal(await wallet(), contract.address);
    });

    it("takes the key's signature from an EIP-7702 account", async () => {
      await delegate(chain, payee);
      await setWallet(payee.address, await signedByPayee());
      assert.equal(await wallet(), payee.address);
    });

    it("refuses another's signature, one given to another owner, and a malleated one (8004-R10)", async () => {
      const signatures = [
        await owner.account.signTypedData(consent(payee.address)),
        await signedByPayee({ owner: other.address }),
        malleated(await signedByPayee()),
      ];
      for (const signature of signatures) {
        await assertReverts(setWallet(payee.address, signature), "IdentityInvalidWalletSignature", [payee.address]);
      }
    });

    it("does not let a signature be used again to undo a later change", async () => {
      const signature = await signedByPayee();
      await setWallet(payee.address, signature);
      await owner.do(registry.call("unsetAgentWallet", [agentId]));
      await assertReverts(setWallet(payee.address, signature), "IdentityInvalidWalletSignature");
    });

    it("refuses the zero address, a past deadline and one more than five minutes off", async () => {
      await assertReverts(setWallet(zeroAddress, "0x"), "IdentityZeroWallet");

      await chain.nextAt(deadline + 1n);
      await assertReverts(setWallet(payee.address, "0x"), "IdentityDeadlinePassed", [deadline]);

      await chain.nextAt(deadline + 100n);
      await assertReverts(setWallet(payee.address, "0x", deadline + 401n), "IdentityDeadlineTooFar", [deadline + 401n]);

      await chain.nextAt(deadline + 200n);
      await setWallet(payee.address, await signedByPayee({ deadline: deadline + 500n }), deadline + 500n);
    });

    it("is cleared by any transfer, even to the same owner, while the rest stays (8004-R12, 8434-R26)", async () => {
      const landed = await owner.do(registry.call("transferFrom", [owner.address, owner.address, agentId]));
      assert.equal(await wallet(), zeroAddress);
      assert.deepEqual(eventNames(registry, landed), ["MetadataSet", "Transfer"]);

      await setWallet(payee.address, await signedByPayee());
      await owner.do(registry.call("transferFrom", [owner.address, other.address, agentId]));
      assert.equal(await wallet(), zeroAddress);
      assert.equal(await registry.read("getMetadata", [agentId, "kept"]), "0x01");
      assert.equal(await registry.read("tokenURI", [agentId]), "ipfs://a");
    });
  });
});

describePublished("ERC-8004 wallet vectors", () => {
  it("builds the digests that the official registry accepts", () => {
    for (const { domain, message, digest } of published(8004, "vectors/agent-wallet-eip712.json").cases) {
      const agent = { chainId: domain.chainId, registry: domain.verifyingContract, agentId: BigInt(message.agentId) };
      const consent = { newWallet: message.newWallet, owner: message.owner, deadline: BigInt(message.deadline) };
      assert.equal(hashTypedData(agentWalletTypedData(agent, consent)), digest);
    }
  });
});
