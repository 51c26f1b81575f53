import assert from "node:assert/strict";
import { encodeAbiParameters, keccak256, parseEventLogs, stringToHex, toHex, zeroAddress, zeroHash } from "viem";
import { sha256Text } from "../../core/formats/json.ts";
import { assertReverts, rewindAfterEach, startChain } from "../support/chain.ts";
import { TERMS } from "../tenders/market.ts";

const [DOCUMENT, REVISED] = ["# One", "# Two"];
const [ROOT, NEXT_ROOT] = [sha256Text("root 1"), sha256Text("root 2")];
const URI = "ipfs://package";

/** ERC-8338 and ERC-8414 promise the same of their tokens, under different names and rule numbers. */
const STANDARDS = [
  {
    Kind: "Skill",
    interfaces: ["0x734553a6", "0x7050dd2c"],
    mintArguments: (to, authority, ...rest) => [to, authority, ...rest],
    rules: {
      interfaces: "8338-R1, 8338-R2, 8338-R3",
      unknown: "8338-R4, 8338-R19",
      mint: "8338-R5, 8338-R6",
      zero: "8338-R7",
      authority: "8338-R8, 8338-R9",
      transfer: "8338-R10",
      handover: "8338-R11",
      update: "8338-R12, 8338-R13",
      overflow: "8338-R14",
      uri: "8338-R15",
      freeze: "8338-R16, 8338-R17, 8338-R18",
      publish: "8338-R21, 8338-R23, 8338-R24",
      revise: "8338-R20, 8338-R22, 8338-R25, 8338-R26",
    },
  },
  {
    Kind: "Task",
    interfaces: ["0xcdaeb26d", "0xc319d532", "0xeb078d05"],
    mintArguments: (to, authority, ...rest) => [to, authority, to, ...rest, TERMS],
    rules: {
      interfaces: "8414-R1, 8414-R2, 8414-R3",
      unknown: "8414-R4, 8414-R17",
      mint: "8414-R5, 8414-R6",
      zero: "8414-R7",
      authority: "8414-R8, 8414-R11",
      transfer: "8414-R11",
      handover: "8414-R10",
      update: "8414-R12",
      overflow: "8414-R13",
      uri: "8414-R14",
      freeze: "8414-R15, 8414-R16",
      publish: "8414-R18, 8414-R19",
      revise: "8414-R17, 8414-R20, 8414-R21",
    },
  },
];

for (const { Kind, interfaces, mintArguments, rules } of STANDARDS) {
  describe(`${Kind}Token's packages`, () => {
    const kind = Kind.toLowerCase();
    let chain, token, owner, authority, stranger, minted;

    const mint = ({
      to = owner.address,
      by = authority.address,
      document = sha256Text(DOCUMENT),
      root = ROOT,
      uri = URI,
    }) => stranger.do(token.call(`mint${Kind}`, mintArguments(to, by, document, root, uri)));
    const write = (name, ...args) => authority.do(token.call(name, [1n, ...args]));
    const read = (name) => token.read(name, [1n]);
    const binding = async () => Object.values(await read(`${kind}Of`));
    const logged = ({ logs }) =>
      parseEventLogs({ abi: token.abi, logs }).map((log) => [log.eventName, ...Object.values(log.args)]);

    before(async () => {
      chain = await startChain();
      [, owner, authority, stranger] = chain.wallets;
      token = await chain.deploy(`${Kind}Token`, ["Name", "SYM"]);
      minted = await mint({});
    });
    rewindAfterEach(() => chain);

    it(`declares ERC-165, ERC-721, its metadata and the standard's interfaces (${rules.interfaces})`, async () => {
      for (const id of ["0x01ffc9a7", "0x80ac58cd", "0x5b5e139f", ...interfaces]) {
        assert.equal(await token.read("supportsInterface", [id]), true, id);
      }
      assert.equal(await token.read("supportsInterface", ["0xffffffff"]), false);
      assert.deepEqual(
        [await token.read("name"), await token.read("symbol"), await read("tokenURI")],
        ["Name", "SYM", URI],
      );
    });

    it(`answers no view of an unknown token (${rules.unknown})`, async () => {
      const views = token.abi.filter(
        ({ stateMutability, inputs }) => stateMutability === "view" && inputs[0]?.name === "tokenId",
      );
      assert.ok(views.length >= 9);
      for (const { name, inputs } of views) {
        const rest = inputs.slice(1).map(({ type }) => (type === "address" ? owner.address : 1n));
        await assertReverts(token.read(name, [2n, ...rest]), "ERC721NonexistentToken", [2n]);
      }
    });

    it(`mints version 1 with its authority, and logs both (${rules.mint})`, async () => {
      assert.deepEqual(await binding(), [sha256Text(DOCUMENT), ROOT, 1n]);
      assert.deepEqual([await read("updateAuthorityOf"), await token.read("nextId")], [authority.address, 2n]);
      assert.deepEqual(logged(minted).slice(0, 3), [
        ["Transfer", zeroAddress, owner.address, 1n],
        [`${Kind}Updated`, 1n, sha256Text(DOCUMENT), ROOT, 1n],
        [`${Kind}UpdateAuthorityChanged`, 1n, zeroAddress, authority.address],
      ]);
    });

    it(`refuses a zero hash, a zero address and an empty URI (${rules.zero})`, async () => {
      await assertReverts(mint({ document: zeroHash }), "PackageZeroHash");
      await assertReverts(mint({ root: zeroHash }), "PackageZeroHash");
      await assertReverts(write(`update${Kind}`, zeroHash, NEXT_ROOT), "PackageZeroHash");
      await assertReverts(write(`update${Kind}WithDocument`, "0x01", zeroHash), "PackageZeroHash");
      await assertReverts(mint({ to: zeroAddress }), "ERC721InvalidReceiver");
      await assertReverts(mint({ by: zeroAddress }), "PackageZeroAuthority");
      await assertReverts(mint({ uri: "" }), "PackageEmptyURI");
    });

    it(`lets neither the owner nor an approved address write (${rules.authority})`, async () => {
      await owner.do(token.call("approve", [stranger.address, 1n]));
      const writes = {
        [`update${Kind}`]: [ROOT, NEXT_ROOT],
        [`update${Kind}WithDocument`]: ["0x01", NEXT_ROOT],
        [`publish${Kind}Document`]: [stringToHex(DOCUMENT)],
        [`set${Kind}URI`]: [URI],
        setUpdateAuthority: [owner.address],
        [`freeze${Kind}`]: [],
      };
      for (const [name, args] of Object.entries(writes)) {
        for (const by of [owner, stranger]) {
          await assertReverts(by.simulate(token.call(name, [1n, ...args])), "PackageNotUpdateAuthority", [
            1n,
            by.address,
          ]);
        }
      }
    });

    it(`keeps the authority through a transfer (${rules.transfer})`, async () => {
      await owner.do(token.call("transferFrom", [owner.address, stranger.address, 1n]));
      assert.deepEqual([await read("ownerOf"), await read("updateAuthorityOf")], [stranger.address, authority.address]);
    });

    it(`hands the authority over, but never to zero (${rules.handover})`, async () => {
      await assertReverts(write("setUpdateAuthority", zeroAddress), "PackageZeroAuthority");
      assert.deepEqual(logged(await write("setUpdateAuthority", stranger.address)), [
        [`${Kind}UpdateAuthorityChanged`, 1n, authority.address, stranger.address],
      ]);
      await assertReverts(write(`freeze${Kind}`), "PackageNotUpdateAuthority");
    });

    it(`updates to a new root, with or without a new document (${rules.update})`, async () => {
      await assertReverts(write(`update${Kind}`, sha256Text(REVISED), ROOT), "PackageUnchanged", [1n]);
      assert.deepEqual(logged(await write(`update${Kind}`, sha256Text(DOCUMENT), NEXT_ROOT)), [
        [`${Kind}Updated`, 1n, sha256Text(DOCUMENT), NEXT_ROOT, 2n],
      ]);
      await write(`update${Kind}`, sha256Text(REVISED), ROOT);
      assert.deepEqual(await binding(), [sha256Text(REVISED), ROOT, 3n]);
    });

    it(`refuses to count past the last version (${rules.overflow})`, async () => {
      // The packages follow ERC-721's six slots and the last id; the version sits above the authority.
      const slot = BigInt(keccak256(encodeAbiParameters([{ type: "uint256" }, { type: "uint256" }], [1n, 7n]))) + 2n;
      const word = ((2n ** 64n - 1n) << 160n) | BigInt(authority.address);
      await chain.rpc("hardhat_setStorageAt", token.address, toHex(slot), toHex(word, { size: 32 }));

      await assertReverts(write(`update${Kind}`, ROOT, NEXT_ROOT), "Panic", [0x11n]);
    });

    it(`moves the URI without a new version (${rules.uri})`, async () => {
      assert.deepEqual(logged(await write(`set${Kind}URI`, "ar://moved")), [[`${Kind}URIUpdated`, 1n, "ar://moved"]]);
      assert.deepEqual([await read(`${kind}URI`), (await binding())[2]], ["ar://moved", 1n]);
      await assertReverts(write(`set${Kind}URI`, ""), "PackageEmptyURI");
    });

    it(`freezes the content for good, and nothing else (${rules.freeze})`, async () => {
      assert.deepEqual(logged(await write(`freeze${Kind}`)), [[`${Kind}Frozen`, 1n]]);
      assert.equal(await read(`is${Kind}Frozen`), true);
      await assertReverts(write(`freeze${Kind}`), "PackageFrozen", [1n]);
      await assertReverts(write(`update${Kind}`, ROOT, NEXT_ROOT), "PackageFrozen", [1n]);
      await assertReverts(write(`update${Kind}WithDocument`, "0x01", NEXT_ROOT), "PackageFrozen", [1n]);

      await write(`set${Kind}URI`, "ar://moved");
      await write(`publish${Kind}Document`, stringToHex(DOCUMENT));
      await write("setUpdateAuthority", stranger.address);
      assert.equal(await read("updateAuthorityOf"), stranger.address);
    });

    it(`publishes only the document that it commits to (${rules.publish})`, async () => {
      assert.equal(await read(`hasOnchain${Kind}Document`), false);
      await assertReverts(read(`${kind}Document`), "PackageNoDocument", [1n]);
      await assertReverts(write(`publish${Kind}Document`, stringToHex(REVISED)), "PackageDocumentMismatch");

      assert.deepEqual(logged(await write(`publish${Kind}Document`, stringToHex(DOCUMENT))), [
        [`${Kind}DocumentPublished`, 1n, sha256Text(DOCUMENT)],
      ]);
      assert.equal(await read(`${kind}Document`), stringToHex(DOCUMENT));
      assert.deepEqual(await binding(), [sha256Text(DOCUMENT), ROOT, 1n]);
    });

    it(`changes a published document, even to an empty one, only together with its hash (${rules.revise})`, async () => {
      assert.deepEqual(logged(await write(`update${Kind}WithDocument`, stringToHex(REVISED), NEXT_ROOT)), [
        [`${Kind}Updated`, 1n, sha256Text(REVISED), NEXT_ROOT, 2n],
        [`${Kind}DocumentPublished`, 1n, sha256Text(REVISED)],
      ]);
      await assertReverts(write(`update${Kind}`, sha256Text(DOCUMENT), ROOT), "PackageDocumentMismatch");
      await write(`update${Kind}`, sha256Text(REVISED), ROOT);

      await write(`update${Kind}WithDocument`, "0x", NEXT_ROOT);
      assert.deepEqual([await read(`hasOnchain${Kind}Document`), await read(`${kind}Document`)], [true, "0x"]);
      assert.deepEqual(await binding(), [sha256Text(""), NEXT_ROOT, 4n]);
    });
  });
}
