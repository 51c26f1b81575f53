import assert from "node:assert/strict";
import { toFunctionSelector, zeroAddress, zeroHash } from "viem";
import { transfer } from "../../core/chain/call.ts";
import { artifactOf } from "../../core/world/bundle.ts";
import { assertReverts } from "../support/chain.ts";
import { CLEAR, hashOf, id, inForum, PAY, TRUE } from "./forum.ts";

const MODULES = ["Binding", "Filing", "Resolution", "Decision", "Record", "Outcome"].map((job) => `ADRF${job}Module`);

describe("ADRFDisputeRegistry", () => {
  let f;
  inForum((forum) => {
    f = forum;
  });
  const located = (name) => f.locate(`8471/${name}`, artifactOf(name).abi);
  const functionsOf = (name) => artifactOf(name).abi.filter(({ type }) => type === "function");

  describe("the router", () => {
    it("is tied to one policy registry, and each declares its own interface (8471-R1)", async () => {
      assert.equal(await f.registry.read("policies"), f.policies.address);
      const declares = (contract) =>
        Promise.all(
          ["0x01ffc9a7", "0x4413df85", "0xedc59c17", "0xffffffff"].map((each) =>
            contract.read("supportsInterface", [each]),
          ),
        );
      assert.deepEqual(await declares(f.policies), [true, true, false, false]);
      assert.deepEqual(await declares(f.registry), [true, false, true, false]);
    });

    it("has every function of the interface, core or optional, in itself or in the module that it names (8471-R2, 8471-R3)", async () => {
      const router = located("ADRFDisputeRegistry");
      const owners = new Map(MODULES.map((name) => [located(name).address, name])).set(
        zeroAddress,
        "ADRFDisputeRegistry",
      );
      const typesOf = ({ type, components }) => components?.map(typesOf) ?? type;
      for (const wanted of functionsOf("IADRFDisputeRegistry")) {
        const selector = toFunctionSelector(wanted);
        const found = functionsOf(owners.get(await router.read("moduleOf", [selector]))).find(
          (each) => toFunctionSelector(each) === selector,
        );
        assert.deepEqual(found?.outputs.map(typesOf), wanted.outputs.map(typesOf), wanted.name);
      }
    });

    it("keeps time in timestamps (8471-R6)", async () => {
      assert.equal(await f.registry.read("CLOCK_MODE"), "mode=timestamp");
      assert.equal(BigInt(await f.registry.read("clock")), await f.chain.now());
    });

    it("takes no ether, no unknown function and no call straight to a module (8471-R5, 8471-B7)", async () => {
      await assertReverts(f.admin.do(transfer(f.registry.address, 1n)), "Unknown", ["0x"]);
      await assertReverts(
        f.admin.do({ to: f.registry.address, data: "0x12345678", value: 0n }),
        "ADRF_UnknownFunction",
        ["0x12345678"],
      );
      await assertReverts(
        f.source.do(located("ADRFBindingModule").call("bind", [f.bindingInput()])),
        "ADRF_DirectCall",
      );
      await assertReverts(located("ADRFOutcomeModule").read("getRuling", [zeroHash]), "ADRF_DirectCall");
    });

    it("is not built on a module without code, or on another policy registry's (8471-B7)", async () => {
      const modules = MODULES.map((name) => located(name).address);
      const foreign = await f.chain.deploy("ADRFBindingModule", [f.stranger.address]);
      for (const wrong of [f.stranger.address, foreign.address]) {
        await assertReverts(
          f.chain.deploy("ADRFDisputeRegistry", [f.policies.address, ...modules.with(0, wrong)]),
          "ADRF_InvalidModule",
          [wrong],
        );
      }
    });

    it("numbers bindings and cases from one counter, so that no id repeats (8471-R8)", async () => {
      const nth = (nonce) => hashOf("uint256, address, uint256", 31337n, f.registry.address, nonce);
      assert.deepEqual([f.bindingId, (await f.openCase()).id, await f.bind()], [1n, 2n, 3n].map(nth));
    });

    it("reads unknown ids as zeros (8471-B5)", async () => {
      for (const [getter, ...rest] of [
        ["getBinding"],
        ["getCase"],
        ["getClock"],
        ["getRuling"],
        ["getFinding", 0],
        ["getRound", 1],
        ["getEnactment", PAY],
        ["isExecutor", zeroAddress],
      ]) {
        const { data } = f.registry.call(getter, [id("none"), ...rest]);
        assert.match(await f.chain.reader.call({ to: f.registry.address, data }), /^0x0+$/, getter);
      }
    });
  });

  describe("bindings", () => {
    it("records the caller as the source, with its terms (8471-R37, 8471-B5)", async () => {
      const policyId = await f.register({ standing: 2 });
      const terms = {
        policyId,
        scopeKey: id("scope"),
        mode: 1,
        openChallenge: true,
        downgradeOnClock: true,
        validUntil: 2n ** 64n - 1n,
        termsHash: id("terms"),
      };
      const input = f.bindingInput({ ...terms, authorizedEffects: [PAY], beneficiaries: [f.stranger.address] });
      const { bindingId, ...logged } = f.registry.event(
        "BindingRegistered",
        await f.source.do(f.registry.call("bind", [input])),
      );

      assert.deepEqual(logged, { source: f.source.address, policyId, mode: 1, scopeKey: id("scope") });
      assert.deepEqual(await f.registry.read("getBinding", [bindingId]), {
        ...terms,
        source: f.source.address,
        hasBeneficiaries: true,
        revoked: false,
        createdAt: await f.chain.now(),
      });
      const ask = (getter, ...subjects) =>
        Promise.all(subjects.map((each) => f.registry.read(getter, [bindingId, each.address ?? each])));
      assert.deepEqual(await ask("isAuthorizedEffect", PAY, CLEAR), [true, false]);
      assert.deepEqual(await ask("isExecutor", f.source, f.executor, f.stranger), [true, true, false]);
      assert.deepEqual(await ask("isBeneficiary", f.stranger, f.executor), [true, false]);
    });

    it("needs a known policy (8471-R38)", () =>
      assertReverts(f.bind({ policyId: id("none") }), "ADRF_UnknownPolicy", [id("none")]));

    it("is only for a contract that declares itself a source (8471-R39, 8471-B6)", async () => {
      for (const caller of [f.stranger, f.method])
        await assertReverts(f.bind({}, caller), "ADRF_InvalidBinding", ["source"]);
    });

    const refusals = [
      ["an effect that the policy lacks (8471-R40)", "effect", () => ({ authorizedEffects: [id("other")] })],
      ["a zero executor (8471-R41)", "zero address", () => ({ executors: [zeroAddress] })],
      [
        "a zero beneficiary (8471-R41)",
        "zero address",
        async () => ({ policyId: await f.register({ standing: 1 }), beneficiaries: [zeroAddress] }),
      ],
      [
        "an open challenge beyond the policy's standing (8471-R42)",
        "open challenge",
        async () => ({ policyId: await f.register({ standing: 1 }), openChallenge: true }),
      ],
      [
        "beneficiaries where only parties have standing (8471-R43)",
        "beneficiaries",
        () => ({ beneficiaries: [f.stranger.address] }),
      ],
      [
        "POST_DISPUTE without time to accept (8471-R44)",
        "acceptance window",
        async () => ({ policyId: await f.register({ track: { acceptanceWindow: 0n } }), mode: 1 }),
      ],
      ["an end that is already past (8471-R45)", "validUntil", async () => ({ validUntil: await f.chain.now() })],
    ];
    for (const [what, label, fields] of refusals) {
      it(`refuses ${what}`, async () => assertReverts(f.bind(await fields()), "ADRF_InvalidBinding", [label]));
    }

    const revoke = (bindingId, by = f.source) => by.do(f.registry.call("revokeBinding", [bindingId]));

    it("is revoked by its source alone (8471-R46)", async () => {
      await assertReverts(revoke(id("none")), "ADRF_UnknownBinding", [id("none")]);
      await assertReverts(revoke(f.bindingId, f.executor), "ADRF_NotSource", [f.bindingId]);
      assert.deepEqual(f.registry.event("BindingRevoked", await revoke(f.bindingId)), {
        bindingId: f.bindingId,
        source: f.source.address,
      });
      assert.equal((await f.registry.read("getBinding", [f.bindingId])).revoked, true);
    });

    it("still hears, to the end, an event from before the revocation (8471-R47)", async () => {
      await f.happen();
      await revoke(f.bindingId);
      const c = await f.file();
      await c.compute(TRUE);
      await c.poke("decide");
      await c.justAfter("reviewOpenUntil");
      await c.poke("finalize");
      assert.equal((await c.ruling()).allowedEffect, PAY);
    });

    it("covers no event after its revocation or its end, however often it is revoked (8471-R57, 8471-B6)", async () => {
      const validUntil = (await f.chain.now()) + 10n;
      const lapsing = await f.bind({ validUntil });
      await revoke(f.bindingId);
      await f.chain.mineAt(validUntil + 1n);
      await f.happen();
      await revoke(f.bindingId);

      for (const bindingId of [f.bindingId, lapsing])
        await assertReverts(f.file({}, bindingId), "ADRF_BindingInactive", [bindingId]);
      await f.happen({ eventAt: validUntil });
      assert.equal((await (await f.file({}, lapsing)).view()).state, "Admitted");
    });

    it("covers no event from before it was made", async () => {
      const { eventAt } = await f.happen();
      const later = await f.bind();
      await assertReverts(f.file({}, later), "ADRF_BindingNotInForce", [later, eventAt]);
    });

    it("under POST_DISPUTE, takes earlier events but no filing once revoked or lapsed (8471-R47, 8471-R57)", async () => {
      await f.happen();
      const validUntil = (await f.chain.now()) + 10n;
      const [revoked, lapsing] = [await f.bind({ mode: 1 }), await f.bind({ mode: 1, validUntil })];
      assert.equal((await (await f.file({}, revoked)).view()).state, "Filed");

      await revoke(revoked);
      await f.chain.mineAt(validUntil);
      for (const bindingId of [revoked, lapsing])
        await assertReverts(f.file({}, bindingId), "ADRF_BindingInactive", [bindingId]);
    });
  });
});
