import assert from "node:assert/strict";
import { pad, zeroAddress } from "viem";
import { signAsOwner } from "../../core/cell/signatures.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { attestWithProof, revoke } from "../../core/flows/standing.ts";
import { keccakText } from "../../core/formats/json.ts";
import { standingContracts } from "../../core/standards/standing/contracts.ts";
import { controls } from "../../core/standards/standing/control.ts";
import { present } from "../../core/standards/standing/handshake.ts";
import { registerPolicyCall } from "../../core/standards/standing/policies.ts";
import { createRelyingParty } from "../../core/standards/standing/relying-party.ts";
import { accountSubject, didSubject, subjectKeyOf, tokenSubject } from "../../core/standards/standing/subjects.ts";
import Standing from "../../ignition/modules/Standing.ts";
import { startNursery } from "../cell/nursery.ts";
import { DAY, UNKNOWN, useLedger } from "./ledger.ts";

describe("ERC-8419 handshake", () => {
  const t = useLedger();
  let door;
  beforeEach(() => {
    door = createRelyingParty(t.standing, t.rival.address);
  });

  const NOTHING = { allOf: [] };
  const rule = (changes = {}) => ({ schemeId: t.ids.ordered, minLevel: 2, issuers: [t.issuer.address], ...changes });
  const proved = (changes = {}) => rule({ schemeId: t.ids.echoed, issuers: [t.echo.address], ...changes });
  const proof = (verdict, schemeId = t.ids.echoed) => ({ proof: { schemeId, ...t.echoing(verdict) } });
  const refused = (attempt, reason) => assert.rejects(attempt, { name: "PresentationRefused", message: reason });

  async function answer(require, shown, { prover = t.subject, account = t.owner.account } = {}) {
    return present(account, door.domain, await door.challenge(prover, { require }), shown);
  }
  const meet = async (...args) => door.accept(await answer(...args));

  it("accepts assertions and a proof together, and tells what they establish (8419-R12, 8419-R77)", async () => {
    const claimDigest = keccakText("this very build");
    const assertionIds = [await t.attest({ schemeId: t.ids.instance, claimDigest })];
    const findings = await meet(
      { allOf: [rule({ schemeId: t.ids.instance }), proved()] },
      { assertionIds, ...proof() },
    );

    assert.deepEqual(
      findings.map((finding) => [finding.issuer, finding.claimDigest, finding.ephemeral]),
      [
        [t.issuer.address, claimDigest, undefined],
        [t.echo.address, keccakText("claim"), true],
      ],
    );
  });

  it("wants the signature of the agent's present owner or of someone approved (8419-R78)", async () => {
    const by = ({ account }) => meet(NOTHING, {}, { prover: t.agent, account });
    await by(t.owner);
    await refused(by(t.stranger), /no controller/);

    await t.owner.do(t.identity.call("approve", [t.stranger.address, t.agentId]));
    await t.owner.do(t.identity.call("setApprovalForAll", [t.issuer.address, true]));
    await by(t.stranger);
    await by(t.issuer);

    await t.sell(t.owner, t.controller);
    await refused(by(t.owner), /no controller/);
  });

  it("asks a contract whether a signature is its own (8419-R78)", async () => {
    const wallet = await t.chain.deployMock("FixedAnswer");
    const as = (address) =>
      meet(NOTHING, {}, { prover: accountSubject(31337, address), account: { ...t.stranger.account, address } });

    await t.owner.do(wallet.call("set", [pad("0x1626ba7e", { dir: "right" })]));
    await as(wallet.address);
    await t.owner.do(wallet.call("set", [pad("0xffffffff", { dir: "right" })]));
    await refused(as(wallet.address), /no controller/);
    await refused(as(t.owner.address), /no controller/);
    await refused(as(pad("0x04", { size: 20 })), /no controller/);
  });

  it("takes a cell's own signature, and not its owner's bare one (8419-R78)", async () => {
    const { chain, owner, stranger, bear } = await startNursery();
    const { address, account } = await bear();
    const door = createRelyingParty(standingContracts(await chain.deployModule(Standing)), stranger.address);
    const challenge = await door.challenge(accountSubject(31337, address), { require: NOTHING });
    const by = async (presenter) => door.accept(await present(presenter, door.domain, challenge, {}));

    await refused(by({ ...owner.account, address }), /no controller/);
    assert.deepEqual(await by({ address, signTypedData: (typed) => signAsOwner(owner.account, account, typed) }), []);
  });

  it("finds no approval in a token that answers only who owns it (8419-R78)", async () => {
    // It answers `ownerOf` with the address 1, and reverts at any other call.
    const code = "0x60003560e01c636352211e14601357600080fd5b600160005260206000f3";
    const token = `0x${"7".repeat(40)}`;
    await t.chain.rpc("hardhat_setCode", token, code);
    const subject = tokenSubject(t.chain.reader.chainId, token, 1n);

    assert.equal(await controls(t.chain.reader, `0x${"1".padStart(40, "0")}`, subject), true);
    assert.equal(await controls(t.chain.reader, t.stranger.address, subject), false);
  });

  it("refuses a prover whose controller it cannot know (8419-R78)", async () => {
    for (const prover of [accountSubject(1, t.owner.address), didSubject("did:web:agent.example")]) {
      await refused(meet(NOTHING, {}, { prover }), /no controller/);
    }
  });

  it("takes one answer to a challenge of its own, in time (8419-R76, 8419-R79)", async () => {
    const shown = await answer(proved(), proof());
    await refused(createRelyingParty(t.standing, t.rival.address).accept(shown), /no open challenge/);
    await refused(door.accept({ ...shown, signer: zeroAddress }), /no controller/);

    const both = await Promise.allSettled([door.accept(shown), door.accept(shown)]);
    assert.deepEqual(both.map(({ status }) => status).sort(), ["fulfilled", "rejected"]);
    await refused(door.accept(shown), /no open challenge/);

    const late = await answer(NOTHING, {});
    await t.chain.mineAt((await t.chain.now()) + DAY);
    await refused(door.accept(late), /no open challenge/);
  });

  it("refuses a list with any assertion that is unknown, another's, withdrawn, expired or unbound (8419-R80)", async () => {
    const good = await t.attest();
    const besides = (id, options) => meet(NOTHING, { assertionIds: [...(options ? [] : [good]), id] }, options);
    await refused(besides(UNKNOWN), /not about the prover/);
    await refused(besides(await t.attest({ subject: t.agent })), /not about the prover/);

    const expiresAt = (await t.chain.now()) + DAY;
    const [superseded, expiring] = [await t.attest({}, t.rival), await t.attest({ expiresAt }, t.rival)];
    await t.chain.mineAt(expiresAt);
    for (const id of [superseded, expiring]) await refused(besides(id), /no longer holds/);

    const owned = await t.attest({ subject: t.agent, schemeId: t.ids.owned });
    await t.sell(t.owner, t.stranger);
    await refused(besides(owned, { prover: t.agent, account: t.stranger.account }), /no longer holds/);
  });

  it("counts nothing from an issuer or a scheme that was not asked for (8419-R81)", async () => {
    const assertionIds = [await t.attest({ level: 3 }, t.owner), await t.attest({ schemeId: t.ids.instance })];
    await refused(meet(rule(), { assertionIds }), /does not meet/);
    assert.equal((await meet(rule(), { assertionIds: [...assertionIds, await t.attest()] })).length, 1);
  });

  it("judges a registered policy by its whole document (8419-R82)", async () => {
    const require = { allOf: [rule(), { anyOf: [rule({ schemeId: t.ids.instance }), proved()] }] };
    const { policyId } = t.policies.event(
      "PolicyRegistered",
      await t.rival.do(registerPolicyCall(t.standing, "Door", require)),
    );
    const show = async (shown) =>
      door.accept(await present(t.owner.account, door.domain, await door.challenge(t.subject, { policyId }), shown));

    const assertionIds = [await t.attest()];
    await refused(show({ assertionIds }), /does not meet/);
    assert.equal((await show({ assertionIds, ...proof() })).length, 2);
  });

  it("tests a shown proof as the registry would test a recorded one (8419-R75, 8419-R83)", async () => {
    await refused(meet(rule(), proof()), /scheme that was not asked for/);
    await refused(meet(rule(), proof({}, t.ids.ordered)), /scheme that takes none/);
    await refused(meet(proved(), proof({ ok: false })), /does not hold/);
    await refused(meet(proved(), proof({ subjectKey: subjectKeyOf(t.agent) })), /not about the prover/);
    await refused(meet(proved(), proof({ expiresAt: 1n })), /has expired/);
    await refused(meet(proved(), proof({ level: 9 })), /level that the scheme does not have/);

    const owned = await t.register({ mode: 1, verifier: t.echo.address, binding: 1 });
    await refused(meet(proved({ schemeId: owned }), proof({}, owned)), /bound to no controller/);

    const id = await runFlow(
      "test",
      attestWithProof(t.owner.actor, t.standing, { subject: t.subject, ...proof().proof }),
    );
    await runFlow("test", revoke(t.controller.actor, t.standing, id));
    await refused(meet(proved(), proof()), /has been revoked/);

    await t.chain.rpc("hardhat_setCode", t.echo.address, "0x00");
    await refused(meet(proved(), proof()), /verifier has changed/);
  });

  it("lets an empty presentation pass only when nothing was asked (8419-R84)", async () => {
    assert.deepEqual(await meet(NOTHING, {}), []);
    await refused(meet(rule(), {}), /does not meet/);
  });

  it("asks for no minimum over codes that have no order (8419-R114)", () =>
    assert.rejects(door.challenge(t.subject, { require: rule({ schemeId: t.ids.categorical }) }), /have no order/));

  it("refuses an overlong list without reading it", () =>
    refused(meet(NOTHING, { assertionIds: Array(65).fill(UNKNOWN) }), /more than 64 assertions/));
});
