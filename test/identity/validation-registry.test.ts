import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { identityWorld } from "./support.ts";

describe("ERC-8004 Validation Registry", () => {
  const [first, second, third] = ["first", "second", "third"].map(keccakText);
  let chain, registry, validation, register, owner, auditor, other, agentId;

  before(async () => {
    ({ chain, registry, validation, register } = await identityWorld());
    [owner, auditor, other] = chain.wallets;
  });
  rewindAfterEach(() => chain);
  beforeEach(async () => {
    agentId = await register(owner);
  });

  const request = (hash, { by = owner, validator = auditor.address } = {}) =>
    by.do(validation.call("validationRequest", [validator, agentId, "ipfs://work", hash]));
  const answer = (hash, response, { by = auditor, tag = "" } = {}) =>
    by.do(validation.call("validationResponse", [hash, response, "ipfs://report", third, tag]));
  const status = (hash) => validation.read("getValidationStatus", [hash]);

  it("is tied to one identity registry, which nobody can change (8004-R38)", async () => {
    assert.equal(await validation.read("getIdentityRegistry"), registry.address);
    await assertReverts(owner.do(validation.call("initialize", [other.address])), "InvalidInitialization");
  });

  it("takes a request from the agent's owner or operator alone (8004-R39)", async () => {
    await assertReverts(request(first, { by: other }), "ValidationNotAuthorized", [other.address, agentId]);

    await owner.do(registry.call("setApprovalForAll", [other.address, true]));
    assert.deepEqual(validation.event("ValidationRequest", await request(first, { by: other })), {
      validatorAddress: auditor.address,
      agentId,
      requestURI: "ipfs://work",
      requestHash: first,
    });
  });

  it("needs a validator, and knows a request by its hash (8004-R40)", async () => {
    await assertReverts(request(first, { validator: zeroAddress }), "ValidationZeroValidator");
    await request(first);
    await assertReverts(request(first), "ValidationRequestExists", [first]);
  });

  it("takes an answer of up to 100, from the named validator alone (8004-R42, 8004-R43)", async () => {
    await assertReverts(answer(first, 1), "ValidationUnknownRequest", [first]);
    await request(first);
    await assertReverts(answer(first, 1, { by: owner }), "ValidationNotValidator", [owner.address, first]);
    await assertReverts(answer(first, 101), "ValidationResponseTooHigh", [101]);
  });

  it("reports the latest of any number of answers, and logs each (8004-R44, 8004-R45)", async () => {
    assert.deepEqual(await status(first), [zeroAddress, 0n, 0, zeroHash, "", 0n]);
    await request(first);
    assert.deepEqual(await status(first), [auditor.address, agentId, 0, zeroHash, "", await chain.now()]);

    await answer(first, 40, { tag: "soft" });
    const landed = await answer(first, 100, { tag: "final" });
    assert.deepEqual(await status(first), [auditor.address, agentId, 100, third, "final", await chain.now()]);
    assert.deepEqual(validation.event("ValidationResponse", landed), {
      validatorAddress: auditor.address,
      agentId,
      requestHash: first,
      response: 100,
      responseURI: "ipfs://report",
      responseHash: third,
      tag: "final",
    });
  });

  it("averages answered requests by validator and tag, and lists all of them (8004-R46, 8004-R47)", async () => {
    await request(first);
    await request(second, { validator: other.address });
    await request(third);
    await answer(first, 95, { tag: "audit" });
    await answer(second, 0, { by: other });
    const summary = (validators, tag) => validation.read("getSummary", [agentId, validators, tag]);

    assert.deepEqual(await summary([], ""), [2n, 47]);
    assert.deepEqual(await summary([other.address], ""), [1n, 0]);
    assert.deepEqual(await summary([], "audit"), [1n, 95]);
    assert.deepEqual(await summary([other.address], "audit"), [0n, 0]);
    assert.deepEqual(await validation.read("getAgentValidations", [agentId]), [first, second, third]);
    assert.deepEqual(await validation.read("getValidatorRequests", [auditor.address]), [first, third]);
  });
});
