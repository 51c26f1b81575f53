import assert from "node:assert/strict";
import { keccak256, stringToHex, zeroAddress, zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { registerScheme } from "../../core/flows/standing.ts";
import { keccakText } from "../../core/formats/json.ts";
import { attestedDescriptor, ladder, schemeInputOf } from "../../core/standards/standing/descriptors.ts";
import { schemeIdOf } from "../../core/standards/standing/identifiers.ts";
import { readScheme } from "../../core/standards/standing/schemes.ts";
import { assertReverts } from "../support/chain.ts";
import { UNKNOWN, useLedger } from "./ledger.ts";

describe("ERC-8419 schemes", () => {
  const t = useLedger();
  const scheme = (id) => t.schemes.read("getScheme", [id]);

  it("derives the id from a nonce of the sender's own, and makes the sender controller (8419-R15, 8419-R16)", async () => {
    const input = t.schemeInput();
    for (const nonce of [0n, 1n]) {
      assert.equal(await t.schemes.read("schemeNonce", [t.rival.address]), nonce);
      const landed = await t.rival.do(t.schemes.call("registerScheme", [input]));

      const controller = t.rival.address;
      const schemeId = schemeIdOf({ chainId: 31337, schemeRegistry: t.schemes.address, controller, nonce, ...input });
      const expected = { ...input, controller, verifierCodehash: zeroHash };
      assert.deepEqual(t.schemes.event("SchemeRegistered", landed), { ...expected, schemeId });
      assert.deepEqual(await scheme(schemeId), { ...expected, frozen: false });
    }
  });

  for (const [rule, changes, error, args] of [
    ["an unknown mode (8419-R17)", { mode: 2, binding: 3 }, "KYA_InvalidMode", [2]],
    ["an unknown binding (8419-R17)", { binding: 3, resultKind: 3 }, "KYA_InvalidBinding", [3]],
    ["an unknown result kind (8419-R17)", { resultKind: 3, schemeHash: zeroHash }, "KYA_InvalidResultKind", [3]],
    ["a descriptor with no hash (8419-R18)", { schemeHash: zeroHash, levelMask: 0n }, "KYA_SchemeHashRequired", []],
    ["ordered levels without level 0 (8419-R19)", { levelMask: 6n }, "KYA_InvalidLevelMask", [0, 6n]],
    ["ordered levels with only level 0 (8419-R19)", { levelMask: 1n }, "KYA_InvalidLevelMask", [0, 1n]],
    ["categories with no code (8419-R20)", { resultKind: 1, levelMask: 0n }, "KYA_InvalidLevelMask", [1, 0n]],
    ["an opaque result with levels (8419-R20)", { resultKind: 2, levelMask: 3n }, "KYA_InvalidLevelMask", [2, 3n]],
    ["a proved scheme with no verifier (8419-R21)", { mode: 1 }, "KYA_VerifierRequired", []],
    ["a predecessor that does not exist (8419-R24)", { predecessor: UNKNOWN }, "KYA_BadPredecessor", [UNKNOWN]],
  ]) {
    it(`refuses ${rule}`, () => assertReverts(t.register(changes), error, args));
  }

  it("refuses a verifier with no code (8419-R21)", () =>
    assertReverts(t.register({ mode: 1, verifier: t.rival.address }), "KYA_VerifierNotContract", [t.rival.address]));

  it("pins the code hash of a proved scheme's verifier (8419-R22)", async () => {
    const { verifier, verifierCodehash } = await scheme(t.ids.echoed);
    assert.deepEqual([verifier, verifierCodehash], [t.echo.address, keccak256(await t.chain.reader.code(verifier))]);
  });

  it("ignores a verifier given to an attested scheme (8419-R23)", async () => {
    const { verifier, verifierCodehash } = await scheme(await t.register({ verifier: t.echo.address }));
    assert.deepEqual([verifier, verifierCodehash], [zeroAddress, zeroHash]);
  });

  it("lets only a scheme's controller give it a successor with another meaning (8419-R24, 8419-R26)", async () => {
    const successor = { predecessor: t.ids.ordered, levelMask: 0b11n };
    await assertReverts(t.register(successor, t.rival), "KYA_BadPredecessor", [t.ids.ordered]);
    assert.equal((await scheme(await t.register(successor))).predecessor, t.ids.ordered);
  });

  it("changes nothing but the URI, the controller and the freeze (8419-R25)", async () => {
    const schemeId = t.ids.echoed;
    const before = await scheme(schemeId);
    const landed = await t.controller.actor.send("test", {
      move: t.schemes.call("setSchemeURI", [schemeId, "ipfs://elsewhere"]),
      freeze: t.schemes.call("freezeScheme", [schemeId]),
      give: t.schemes.call("transferSchemeController", [schemeId, t.rival.address]),
    });

    assert.deepEqual(await scheme(schemeId), {
      ...before,
      schemeURI: "ipfs://elsewhere",
      frozen: true,
      controller: t.rival.address,
    });
    assert.deepEqual(t.schemes.event("SchemeURIUpdated", landed), { schemeId, schemeURI: "ipfs://elsewhere" });
    assert.deepEqual(t.schemes.event("SchemeFrozen", landed), { schemeId });
    assert.deepEqual(t.schemes.event("SchemeControllerTransferred", landed), {
      schemeId,
      from: t.controller.address,
      to: t.rival.address,
    });
  });

  it("takes changes from the controller alone (8419-R28, 8419-R29)", async () => {
    for (const [name, ...args] of [
      ["setSchemeURI", "x"],
      ["freezeScheme"],
      ["transferSchemeController", t.rival.address],
    ]) {
      await assertReverts(t.rival.do(t.schemes.call(name, [t.ids.ordered, ...args])), "KYA_NotController", [
        t.ids.ordered,
        t.rival.address,
      ]);
      await assertReverts(t.rival.do(t.schemes.call(name, [UNKNOWN, ...args])), "KYA_SchemeNotFound", [UNKNOWN]);
    }
  });

  it("keeps a frozen scheme's URI, and still takes assertions under it (8419-R28)", async () => {
    const freeze = t.schemes.call("freezeScheme", [t.ids.ordered]);
    await t.controller.do(freeze);
    await assertReverts(t.controller.do(t.schemes.call("setSchemeURI", [t.ids.ordered, "x"])), "KYA_Frozen");
    await assertReverts(t.controller.do(freeze), "KYA_Frozen", [t.ids.ordered]);
    assert.notEqual(await t.attest(), zeroHash);
  });

  it("knows no scheme that was not registered", async () => {
    assert.equal(await t.schemes.read("schemeExists", [UNKNOWN]), false);
    await assertReverts(scheme(UNKNOWN), "KYA_SchemeNotFound", [UNKNOWN]);
  });

  it("declares each registry's interfaces through ERC-165 (8419-R30, 8419-R52, 8419-R90)", async () => {
    for (const [contract, ...ids] of [
      [t.schemes, "0xe6dbd933"],
      [t.registry, "0x5d1bec61"],
      [t.policies, "0x1cf9e558", "0x173ff2b6"],
    ]) {
      for (const id of [...ids, "0x01ffc9a7"]) assert.equal(await contract.read("supportsInterface", [id]), true);
      assert.equal(await contract.read("supportsInterface", ["0xffffffff"]), false);
    }
  });

  describe("descriptors", () => {
    const about = { name: "Audit", description: "Who looked.", dimensions: ["provenance"] };
    const descriptor = attestedDescriptor({ ...about, ...ladder(["none", "read", "audited"]) });
    const problemWith = async (changes) => {
      const read = await readScheme(t.standing, await t.register({ ...schemeInputOf(descriptor), ...changes }));
      assert.equal(read.descriptor, null);
      return read.problem;
    };

    it("registers the kinds and exactly the levels that the descriptor explains (8419-R109)", async () => {
      for (const [results, resultKind, levelMask] of [
        [ladder(["none", "read", "audited"]), "ordered-level", 0b111n],
        [{ result: { kind: "categorical", codes: { 1: "red", 255: "blue" } } }, "categorical", 2n + 2n ** 255n],
        [{ result: { kind: "opaque" } }, "opaque", 1n],
      ]) {
        const written = attestedDescriptor({ ...about, ...results, binding: "instance" });
        const read = await readScheme(
          t.standing,
          await runFlow("test", registerScheme(t.rival.actor, t.standing, written)),
        );
        assert.deepEqual(
          [read.descriptor, read.binding, read.resultKind, read.levelMask],
          [written, "instance", resultKind, levelMask],
        );
      }
    });

    it("refuses a level that no mask can hold", () => {
      const tooHigh = { ...descriptor, levels: { 0: { label: "none" }, 256: { label: "beyond" } } };
      assert.throws(() => schemeInputOf(tooHigh), /levels run from 0 to 255, so "256" cannot be one/);
    });

    it("does not believe a descriptor whose hash is another (8419-R107)", async () => {
      assert.match(await problemWith({ schemeHash: UNKNOWN }), /not the one that was hashed/);
      assert.match(await problemWith({ schemeURI: "ipfs://descriptor" }), /not inline/);
    });

    it("lets the chain prevail over a descriptor that disagrees with it (8419-R108, 8419-R109)", async () => {
      assert.match(await problemWith({ binding: 1 }), /disagree on the scheme's binding/);
      assert.match(await problemWith({ resultKind: 1 }), /disagree on the scheme's result kind/);
      assert.match(await problemWith({ levelMask: 0b1111n }), /disagree on the scheme's levels/);
    });

    it("reads a stranger's descriptor that fails the schema only where nothing depends on it", async () => {
      const text = JSON.stringify({ ...descriptor, version: undefined, evidenceKinds: ["foga:genesis"] }, null, 1);
      const inline = {
        schemeURI: `data:application/json,${encodeURIComponent(text)}`,
        schemeHash: keccak256(stringToHex(text)),
      };
      const read = await readScheme(t.standing, await t.register({ ...schemeInputOf(descriptor), ...inline }));
      assert.deepEqual(read.descriptor, JSON.parse(text));
      assert.match(
        await problemWith({ schemeURI: "data:,[]", schemeHash: keccakText("[]") }),
        /does not follow ERC-8419/,
      );
    });
  });
});
