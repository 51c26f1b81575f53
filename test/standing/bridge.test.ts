import assert from "node:assert/strict";
import { zeroHash } from "viem";
import { Contract } from "../../core/chain/contract.ts";
import { inlineJson } from "../../core/formats/data-uri.ts";
import { ValidationRegistry8004Abi } from "../../core/generated/abis/ValidationRegistry8004.ts";
import { mirrorRequest, responseHashOf } from "../../core/standards/standing/mirror.ts";
import { assertReverts } from "../support/chain.ts";
import { UNKNOWN, useLedger } from "./ledger.ts";

const MAP = [0, 30, 60, 100];

describe("ERC-8419 bridge to ERC-8004", () => {
  const t = useLedger();
  let validation;
  before(async () => {
    validation = new Contract(t.chain.reader, ValidationRegistry8004Abi, await t.bridge.read("validationRegistry"));
  });

  const mirror = (bridge = t.bridge) => ({
    chainId: 31337,
    identityRegistry: t.identity.address,
    bridge: bridge.address,
    agentId: t.agentId,
    schemeId: t.ids.owned,
  });
  const configure = (
    map,
    { schemeId = t.ids.owned, issuers = [t.issuer.address], by = t.controller, bridge = t.bridge } = {},
  ) => by.do(bridge.call("configureScheme", [schemeId, issuers, map]));
  const request = ({ bridge = t.bridge, validator = bridge, by = t.owner, agentId = t.agentId } = {}) => {
    const { requestURI, requestHash } = mirrorRequest(mirror(bridge));
    return by.do(validation.call("validationRequest", [validator.address, agentId, requestURI, requestHash]));
  };
  const sync = async (bridge = t.bridge) =>
    bridge.event("Synced", await t.stranger.do(bridge.call("sync", [t.agentId, t.ids.owned])));
  const mirrored = async () =>
    (await validation.read("getValidationStatus", [mirrorRequest(mirror()).requestHash])).slice(2, 5);

  describe("configuring", () => {
    it("is for the owner, who can hand that over", async () => {
      await assertReverts(configure(MAP, { by: t.rival }), "NotOwner");
      await assertReverts(t.rival.do(t.bridge.call("transferOwnership", [t.rival.address])), "NotOwner");

      const landed = await t.controller.do(t.bridge.call("transferOwnership", [t.rival.address]));
      assert.deepEqual(t.bridge.event("OwnerTransferred", landed), { from: t.controller.address, to: t.rival.address });
      await configure(MAP, { by: t.rival });
      await assertReverts(configure(MAP), "NotOwner");
    });

    it("shows its registry and each scheme's configuration (8419-R102)", async () => {
      assert.equal(await t.bridge.read("kyaRegistry"), t.registry.address);
      assert.deepEqual(await t.bridge.read("getSchemeConfig", [t.ids.owned]), [[], [], zeroHash, false]);

      const { configHash } = t.bridge.event("SchemeConfigured", await configure(MAP));
      assert.equal(await t.bridge.read("configHashOf", [t.ids.owned, [t.issuer.address], MAP]), configHash);
      assert.deepEqual(await t.bridge.read("getSchemeConfig", [t.ids.owned]), [
        [t.issuer.address],
        MAP,
        configHash,
        true,
      ]);
    });

    it("needs issuers and an ordered scheme (8419-R91)", async () => {
      await assertReverts(configure(MAP, { issuers: [] }), "KYA_EmptyIssuers");
      await assertReverts(configure(MAP, { schemeId: UNKNOWN }), "KYA_SchemeNotFound", [UNKNOWN]);
      await assertReverts(configure(MAP, { schemeId: t.ids.categorical }), "KYA_NotOrderedLevel", [
        t.ids.categorical,
        1,
      ]);
    });

    it("needs a score for every level (8419-R92)", () =>
      assertReverts(configure([0, 50, 100]), "ResponseMapIncomplete", [t.ids.owned, 0b1111n, 3n]));

    it("needs scores that start at 0, never fall and stop at 100 (8419-R93, 8419-R94)", async () => {
      for (const map of [[], [1, 30, 60, 100], [0, 60, 30, 100], [0, 30, 60, 101]])
        await assertReverts(configure(map), "BadResponseMap");
      await configure([0, 0, 50, 50, 100]);
    });
  });

  describe("syncing", () => {
    it("needs a configuration, and the agent's own request to this bridge (8419-R97)", async () => {
      const { requestHash } = mirrorRequest(mirror());
      await assertReverts(sync(), "SchemeNotConfigured", [t.ids.owned]);
      await configure(MAP);
      await assertReverts(sync(), "RequestNotFound", [requestHash]);
      await request({ validator: t.rival });
      await assertReverts(sync(), "RequestNotForBridge", [requestHash, t.rival.address]);
    });

    it("gives no score to another agent that took the request's hash first (8419-R97)", async () => {
      await configure(MAP);
      const { agentId } = t.identity.event("Registered", await t.rival.do(t.identity.call("register", [])));
      await request({ by: t.rival, agentId });
      await assertReverts(sync(), "RequestNotForBridge", [mirrorRequest(mirror()).requestHash, t.bridge.address]);
    });

    it("mirrors the level while it holds, and 0 once the agent is sold (8419-R98, 8419-R99, 8419-R100, 8419-R103)", async () => {
      const { configHash } = t.bridge.event("SchemeConfigured", await configure(MAP));
      await request();
      const assertionId = await t.attest({ subject: t.agent, schemeId: t.ids.owned });
      const tag = `kya:${t.ids.owned.slice(2)}`;

      const { requestHash } = mirrorRequest(mirror());
      assert.deepEqual(await sync(), {
        agentId: t.agentId,
        schemeId: t.ids.owned,
        requestHash,
        configHash,
        level: 2,
        response: 60,
        assertionId,
      });
      assert.deepEqual(await mirrored(), [60, responseHashOf(assertionId, 2, configHash), tag]);

      await t.sell(t.owner, t.stranger);
      await sync();
      assert.deepEqual(await mirrored(), [0, responseHashOf(zeroHash, 0, configHash), tag]);
    });

    it("overwrites the same record after a new configuration (8419-R96)", async () => {
      await configure(MAP);
      await request();
      await t.attest({ subject: t.agent, schemeId: t.ids.owned });
      const before = await sync();
      await configure([0, 10, 20, 100]);
      const after = await sync();

      assert.deepEqual([after.requestHash, (await mirrored())[0]], [before.requestHash, 20]);
      assert.notEqual(after.configHash, before.configHash);
    });

    it("refuses a level that the map does not reach (8419-R101)", async () => {
      const registry = await t.chain.deployMock("OverreachingRegistry");
      const bridge = await t.chain.deploy("KYABridge8004", [
        registry.address,
        validation.address,
        t.controller.address,
      ]);
      await configure([0, 100], { bridge });
      await request({ bridge });
      await assertReverts(sync(bridge), "LevelNotMapped", [t.ids.owned, 2]);
    });

    it("describes a request by the six values that its hash covers (8419-R104)", async () => {
      const described = await inlineJson(mirrorRequest(mirror()).requestURI);
      assert.deepEqual(described, { ...mirror(), agentId: `${t.agentId}`, type: await t.bridge.read("REQUEST_TYPE") });
    });
  });
});
