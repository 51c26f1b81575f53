import assert from "node:assert/strict";
import { pad, toFunctionSelector } from "viem";
import { transfer } from "../../core/chain/call.ts";
import { Contract } from "../../core/chain/contract.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { attest, registerScheme, revoke } from "../../core/flows/standing.ts";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { keccakText } from "../../core/formats/json.ts";
import { registrationFile } from "../../core/standards/identity/registration.ts";
import { aidDocument, setDocumentCall } from "../../core/standards/liveness/document.ts";
import { IDENTITY_FACET, identityFacet, standingFacet } from "../../core/standards/liveness/facets.ts";
import { blockClock } from "../../core/standards/liveness/resolver/clocks.ts";
import { authorityIntervals } from "../../core/standards/liveness/resolver/intervals.ts";
import { resolveAnchor } from "../../core/standards/liveness/resolver/resolve.ts";
import { attestedDescriptor, ladder } from "../../core/standards/standing/descriptors.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { wholeWorld } from "./support.ts";

describe("ERC-8434 resolver on a chain", () => {
  const profile = { name: "Ann", description: "Reads filings." };
  const digest = keccakText("a claim");
  let chain, world, identity, liveness, register, bind, give, setWallet, issuer, ann, bob, agent, boundAt;

  before(async () => {
    ({ chain, world, identity, liveness, register, bind, give, setWallet } = await wholeWorld());
    [issuer, ann, bob] = chain.wallets;
  });
  rewindAfterEach(() => chain);
  beforeEach(async () => {
    agent = { chainId: world.chainId, registry: identity.address, agentId: await register(ann) };
    boundAt = await timeOf(bind(ann, agent.agentId));
  });

  const timeOf = (sending) => sending.then(async () => Number(await chain.now()));
  const resolve = (wallet, sources) => resolveAnchor(world, wallet.address, sources);
  const publish = (facets, uri) => ann.do(setDocumentCall(liveness, aidDocument(ann.address, agent, facets), uri));
  const setRegistration = (file) => ann.do(identity.call("setAgentURI", [agent.agentId, inlineUri(file)]));
  const spansOf = async (wallet) => (await resolve(wallet)).authorityIntervals.map(({ from, until }) => [from, until]);

  async function introduce() {
    const registration = registrationFile(agent, profile);
    await setRegistration(registration);
    await publish([identityFacet({ anchor: ann.address, agent, registration, observedAt: BigInt(boundAt) })]);
  }

  describe("authority", () => {
    it("follows bindings, sales and wallets, and never covers a gap or a rival's time (8434-R48, 8434-R49, 8434-R50)", async () => {
      const sold = await timeOf(give(ann, bob, agent.agentId));
      const madeWallet = await timeOf(setWallet(bob, ann, agent.agentId));
      const dropped = await timeOf(bob.do(identity.call("unsetAgentWallet", [agent.agentId])));
      const takenOver = await timeOf(bind(bob, agent.agentId));

      assert.deepEqual(await spansOf(ann), [
        [boundAt, sold],
        [madeWallet, dropped],
      ]);
      assert.deepEqual(await spansOf(bob), [[takenOver, null]]);
    });

    it("is void when the logs do not lead to the registry's present answers (8434-R51)", async () => {
      const silent = await chain.deployMock("ScriptedIdentityMock");
      await ann.do(
        silent.call("script", [
          toFunctionSelector("ownerOf(uint256)"),
          1n,
          { word: pad(bob.address), length: 32n, gasToBurn: 0n, reverts: false },
        ]),
      );
      await bind(bob, 1n, silent);
      const asIdentity = new Contract(chain.reader, identity.abi, silent.address);
      assert.equal(await authorityIntervals({ liveness, identity: asIdentity }, bob.address), null);

      const { onChainState, resolvedState, reasons } = await resolve(bob);
      assert.deepEqual([onChainState, resolvedState], ["ACTIVE", "STALE"]);
      assert.match(reasons.join(), /identity registry that is not this world's/);
    });

    it("ends at retirement, which leaves only the successor (8434-R47)", async () => {
      await introduce();
      const retired = await timeOf(ann.do(liveness.call("retire", [bob.address])));

      const { resolvedState, successor, facets } = await resolve(ann);
      assert.deepEqual([resolvedState, successor, facets.current], ["RETIRED", bob.address, []]);
      assert.deepEqual(await spansOf(ann), [[boundAt, retired]]);
    });
  });

  describe("documents", () => {
    it("are checked against the registration file, which can also mark the agent inactive (8004-R13, 8434-R45)", async () => {
      await introduce();
      assert.partialDeepStrictEqual(await resolve(ann), {
        resolvedState: "ACTIVE",
        facets: { current: [{ facetType: IDENTITY_FACET, attribution: "in-interval" }] },
      });

      await setRegistration(registrationFile(agent, { ...profile, active: false }));
      assert.partialDeepStrictEqual(await resolve(ann), {
        resolvedState: "STALE",
        facets: { invalid: [{ reason: "its content has another digest" }] },
      });
    });

    it("are checked against a facet on record (8434-R54)", async () => {
      await introduce();
      await ann.do(liveness.call("setFacet", [keccakText(IDENTITY_FACET), digest, 0n, 1n, 0, ""]));
      assert.equal((await resolve(ann)).facets.invalid[0].reason, "the registry records another digest for its type");
    });

    it("that are not inline are read only through the reader's own fetcher", async () => {
      await publish([], "https://ann.example/aid.json");
      assert.deepEqual((await resolve(ann)).reasons, ["The AID Document could not be read."]);

      const document = aidDocument(ann.address, agent, []);
      const fetch = async (uri) => ({ "https://ann.example/aid.json": document })[uri];
      assert.deepEqual((await resolve(ann, { fetch })).document, document);
    });

    it("that are not JSON, or nest without end, cost only a reason", async () => {
      for (const text of ["{", `${"[".repeat(11_000)}${"]".repeat(11_000)}`]) {
        await ann.do(liveness.call("setDocumentURI", [`data:,${text}`, digest]));
        assert.match(
          (await resolve(ann)).reasons.join(),
          /^The AID Document (could not be read|does not have the digest)/,
        );
      }
    });
  });

  describe("standing", () => {
    async function attested({ expiresAt = BigInt(boundAt + 1000), ...extra } = {}) {
      const descriptor = attestedDescriptor({
        ...profile,
        dimensions: ["provenance"],
        ...ladder(["none", "known"]),
        ...extra,
      });
      const schemeId = await runFlow("scheme", registerScheme(issuer.actor, world.standing, descriptor));
      const grant = { schemeId, level: 1, expiresAt };
      const subject = accountSubject(world.chainId, ann.address);
      const assertionId = await runFlow("attest", attest(issuer.actor, world.standing, { subject, ...grant }));
      const standing = { ...grant, assertionId, issuer: issuer.address, registry: world.standing.registry.address };
      return { assertionId, facet: standingFacet({ chainId: world.chainId, standing, observedAt: BigInt(boundAt) }) };
    }

    async function statusOf(facet, trustedIssuers = [issuer.address]) {
      await publish([facet]);
      return (await resolve(ann, { trustedIssuers })).facets.current[0].verification.status;
    }

    it("is verified only while a trusted issuer's assertion stands (8434-R76)", async () => {
      const { assertionId, facet } = await attested();
      assert.equal(await statusOf(facet), "verified");
      assert.equal(await statusOf(facet, [bob.address]), "unverified");

      await runFlow("revoke", revoke(issuer.actor, world.standing, assertionId));
      assert.equal(await statusOf(facet), "unverified");
    });

    it("cannot be passed off as proved, or as vouching for other content (8434-R77)", async () => {
      const { facet } = await attested();
      assert.equal(await statusOf({ ...facet, provenance: "PROVED" }), "unverified");
      assert.equal(await statusOf({ ...facet, digest }), "unverified");
    });

    it("of the credit kind is ignored unless it expires (8434-R56)", async () => {
      assert.equal(await statusOf((await attested({ kind: "credit", expiresAt: 0n })).facet), "unverified");
      assert.equal(await statusOf((await attested({ kind: "credit" })).facet), "verified");
      assert.equal(await statusOf((await attested({ expiresAt: 0n })).facet), "verified");
    });

    it("stays of the credit kind when its scheme is pointed at another descriptor (8419-R107, 8434-R56)", async () => {
      const { facet } = await attested({ kind: "credit", expiresAt: 0n });
      await issuer.do(world.standing.schemes.call("setSchemeURI", [facet.resolver.schemeId, "data:,{}"]));
      assert.equal(await statusOf(facet), "unverified");
    });
  });

  it("dates a digest by a transaction of this chain that carries it (8434-R68)", async () => {
    const clock = blockClock({ reader: chain.reader, request: chain.rpc });
    const proofOf = ({ receipts }) => ({ chainId: world.chainId, txHash: receipts[0].transactionHash });

    const inCalldata = proofOf(await ann.do({ ...transfer(bob.address, 0n), data: digest }));
    assert.deepEqual(await clock(inCalldata, digest), { at: Number(await chain.now()) });
    const inLog = proofOf(await ann.do(liveness.call("heartbeat")));
    assert.deepEqual(await clock(inLog, pad(ann.address)), { at: Number(await chain.now()) });

    for (const proof of [inLog, { ...inCalldata, chainId: 1 }, { ...inCalldata, txHash: digest }, {}])
      assert.equal(await clock(proof, digest), null);
  });
});
