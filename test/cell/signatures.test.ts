import assert from "node:assert/strict";
import * as fc from "fast-check";
import {
  bytesToHex,
  concat,
  decodeFunctionData,
  hashMessage,
  hashTypedData,
  maxUint256,
  numberToHex,
  pad,
  parseSignature,
  slice,
  toPrefixedMessage,
  zeroAddress,
  zeroHash,
} from "viem";
import { hashTypedData as hashNested, wrapTypedDataSignature } from "viem/experimental/erc7739";
import { Permit, permit as pairsOf } from "../../core/cell/permissions.ts";
import {
  registerSignedSpend,
  setSigningRule,
  signAsOperator,
  signAsOwner,
  signMessageAsOwner,
} from "../../core/cell/signatures.ts";
import { bindTypedData, stateOf } from "../../core/standards/liveness/anchor.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { DAY, startNursery } from "./nursery.ts";

const CURVE_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;
const fields = (list) =>
  list.split(",").map((field) => Object.fromEntries(field.split(" ").map((part, i) => [["type", "name"][i], part])));

describe("a cell account's signatures", () => {
  let n;
  let cell;
  let owner;
  let operator;
  let letter;
  let permit;
  before(async () => {
    n = await startNursery();
    cell = await n.bear({ tokenCaps: [{ asset: n.shop.address, daily: 100n }] });
    [owner, operator] = [n.owner.account, n.operator.account];

    const domain = { name: "Shop", chainId: n.world.chainId, verifyingContract: n.shop.address };
    letter = {
      domain,
      types: {
        Letter: fields("Person[] to,string text,bytes seal,uint8[2][] grid"),
        Person: fields("string name,Home home"),
        Home: fields("address at"),
      },
      primaryType: "Letter",
      message: { to: [{ name: "Bø", home: { at: zeroAddress } }], text: "0x12", seal: "0x12", grid: [] },
    };
    permit = (value) => ({
      domain,
      types: { Permit: fields("address owner,address spender,uint256 value,uint256 nonce,uint256 deadline") },
      primaryType: "Permit",
      message: { owner: cell.address, spender: n.stranger.address, value, nonce: 0n, deadline: maxUint256 },
    });
  });
  rewindAfterEach(() => n.chain);

  async function counts(hash, signature, { account } = cell) {
    const answer = await account.read("isValidSignature", [hash, signature]);
    assert.match(answer, /^0x(1626ba7e|ffffffff)$/);
    return answer === "0x1626ba7e";
  }
  const operatorCounts = async (typed) =>
    counts(hashTypedData(typed), await signAsOperator(operator, cell.account, typed));

  async function openToOperator(form, subject = cell) {
    await subject.admin("setOperatorSigning", true);
    await n.owner.do(setSigningRule(subject.account, form, true));
  }

  async function verifierDomain() {
    const [, name, version, chainId, verifyingContract, salt] = await cell.account.read("eip712Domain");
    return { name, version, chainId, verifyingContract, salt };
  }

  it("counts the owner's, on a message or typed data, even under a full stop (ACC-23)", async () => {
    await cell.suspend(["full-stop"]);
    assert.equal(await counts(hashMessage("hello"), await signMessageAsOwner(owner, cell.account, "hello")), true);
    assert.equal(await counts(hashTypedData(letter), await signAsOwner(owner, cell.account, letter)), true);
    assert.equal(await counts(hashTypedData(permit(1n)), await signAsOwner(owner, cell.account, letter)), false);
    assert.equal(
      await counts(hashTypedData(letter), await signAsOwner(n.guardian.account, cell.account, letter)),
      false,
    );
  });

  it("counts that of an owner which is itself a contract (ACC-23)", async () => {
    const parent = await n.bear({ salt: 1n });
    await cell.admin("transferOwnership", parent.address);
    await parent.byOwner({ accept: cell.account.call("acceptOwnership") });

    // What the cell asks its owner to have signed is typed data, which the parent nests once more.
    const { salt, ...domain } = await verifierDomain();
    const types = { PersonalSign: fields("bytes prefixed") };
    const nested = { domain, types, primaryType: "PersonalSign", message: { prefixed: toPrefixedMessage("hi") } };
    const signature = await signAsOwner(owner, parent.account, nested);

    assert.equal(await counts(hashMessage("hi"), signature), true);
    assert.equal(await counts(hashMessage("hi"), await signMessageAsOwner(owner, cell.account, "hi")), false);
  });

  it("is bound to this account, and says that it speaks ERC-7739 (ACC-22)", async () => {
    const twin = await n.bear({ salt: 1n });
    const hash = hashTypedData(letter);

    assert.equal(await counts(hash, await signAsOwner(owner, cell.account, letter), twin), false);
    assert.equal(await counts(hashMessage("hi"), await signMessageAsOwner(owner, cell.account, "hi"), twin), false);
    assert.equal(await counts(hash, await owner.sign({ hash })), false);
    assert.equal(await cell.account.read("isValidSignature", [`0x${"7739".repeat(16)}`, "0x"]), "0x77390001");
  });

  it("answers a malleable or malformed signature as invalid, without reverting (ACC-22)", async () => {
    const { r, s, v } = parseSignature(await signMessageAsOwner(owner, cell.account, "hi"));
    const mirrored = concat([r, pad(numberToHex(CURVE_ORDER - BigInt(s))), numberToHex(55n - v)]);
    assert.equal(await counts(hashMessage("hi"), mirrored), false);

    await openToOperator(letter);
    const good = Buffer.from((await signAsOperator(operator, cell.account, letter)).slice(2), "hex");
    const flipped = fc.nat(good.length - 1).map((at) => good.map((byte, i) => (i === at ? byte ^ 0x80 : byte)));
    const cut = fc.nat(good.length - 1).map((at) => good.subarray(at + 1));
    const isInvalid = fc.asyncProperty(
      fc.oneof(flipped, cut, fc.uint8Array({ maxLength: 200 })),
      async (bytes) => !(await counts(hashTypedData(letter), bytesToHex(bytes))),
    );
    await fc.assert(isInvalid, { seed: 7739, numRuns: 150 });
  });

  it("counts the operator's only while it is switched on, unexpired and Satisfied (ACC-24)", async () => {
    await n.owner.do(setSigningRule(cell.account, letter, true));
    assert.equal(await operatorCounts(letter), false);
    await cell.admin("setOperatorSigning", true);
    assert.equal(await operatorCounts(letter), true);

    await cell.suspend(["derisk-only"]);
    assert.equal(await operatorCounts(letter), false);
    await cell.resume();

    const validUntil = (await n.chain.now()) + DAY;
    await cell.admin("setOperatorExpiry", validUntil);
    assert.equal(await operatorCounts(letter), true);
    await n.chain.mineAt(validUntil + 1n);
    assert.equal(await operatorCounts(letter), false);
  });

  it("counts the operator's only for an opened type in an opened domain (ACC-24)", async () => {
    await openToOperator(letter);
    assert.equal(await operatorCounts(permit(1n)), false);
    assert.equal(await operatorCounts({ ...letter, domain: { ...letter.domain, name: "Other" } }), false);
    assert.equal(await counts(hashMessage("hi"), await signMessageAsOwner(operator, cell.account, "hi")), false);
    assert.equal(
      await counts(hashTypedData(letter), await signAsOperator(n.stranger.account, cell.account, letter)),
      false,
    );

    await n.owner.do(setSigningRule(cell.account, letter, false));
    assert.equal(await operatorCounts(letter), false);
  });

  it("does not let the operator pass a permit off as an opened type (ACC-24)", async () => {
    await openToOperator(letter);
    const typed = permit(maxUint256);
    const signed = await operator.sign({ hash: hashNested({ ...typed, verifierDomain: await verifierDomain() }) });
    const [, letterContents] = decodeFunctionData({
      abi: cell.account.abi,
      data: registerSignedSpend(cell.account, letter).data,
    }).args;

    for (const claimed of ["0x", slice(letterContents, 0, 32), letterContents]) {
      const signature = wrapTypedDataSignature({ ...typed, signature: concat([signed, claimed]) });
      assert.equal(await counts(hashTypedData(typed), signature), false);
    }
  });

  it("counts one that moves a token only once it is charged to that token's cap (ACC-24)", async () => {
    const register = (typed) => ({ register: registerSignedSpend(cell.account, typed) });
    await assertReverts(cell.byOperator(register(permit(60n))), "OperatorNotAllowed");
    await cell.admin("setPermissions", pairsOf(cell.account, ["registerSignedSpend"], Permit.open), true);
    await assertReverts(cell.byOperator(register(permit(60n))), "SignedSpendNotOpen");

    await openToOperator(permit(0n));
    assert.equal(await operatorCounts(permit(60n)), false);
    await assertReverts(n.operator.do(register(permit(60n)).register), "NotThroughExecute");

    await cell.byOperator(register(permit(60n)));
    assert.equal(await operatorCounts(permit(60n)), true);
    assert.equal(await operatorCounts(permit(41n)), false);
    await assertReverts(cell.byOperator(register(permit(41n))), "DailyValueCapExceeded", [n.shop.address, 41n, 40n]);

    await n.owner.do(setSigningRule(cell.account, permit(0n), false));
    await assertReverts(cell.byOperator(register(permit(1n))), "SignedSpendNotOpen");
  });

  it("opens no token's type without the field that holds its amount (ACC-24)", async () => {
    const daiLike = { ...permit(0n), types: { Permit: fields("address holder,address spender,bool allowed") } };
    assert.throws(() => setSigningRule(cell.account, daiLike, true), /Permit has no field "value"/);

    await cell.admin("setSigningRule", zeroHash, zeroHash, { isOpen: true, token: n.shop.address, amountField: 1 });
    const register = cell.account.call("registerSignedSpend", [zeroHash, pad("0x", { size: 63 })]);
    await assertReverts(cell.byOwner({ register }), "SignedSpendTooShort", [1]);
  });

  it("lets a relayer bind the cell with the operator's signature, but not during a suspension (ACC-24)", async () => {
    const { identity, liveness, chainId } = n.world;
    const unbound = await n.bear({ salt: 1n }, { calls: { register: identity.registry.call("register", []) } });
    const { agentId } = identity.registry.event("Registered", unbound.landed);
    const message = {
      anchor: unbound.address,
      registry: identity.registry.address,
      agentId,
      nonce: 0n,
      deadline: (await n.chain.now()) + DAY,
    };
    const typed = bindTypedData(chainId, liveness.registry.address, message);
    await openToOperator(typed, unbound);

    const signature = await signAsOperator(operator, unbound.account, typed);
    const relay = () =>
      n.stranger.do(
        liveness.registry.call("bindWithSig", [message.anchor, message.registry, agentId, message.deadline, signature]),
      );
    await unbound.suspend(["derisk-only"]);
    await assertReverts(relay(), "InvalidSignature");
    await unbound.resume();
    await relay();
    assert.equal(await stateOf(liveness.registry, unbound.address), "ACTIVE");
  });
});
