import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import { domainSeparator, hashTypedData } from "viem";
import { keccakJcs, keccakText } from "../../core/formats/json.ts";
import { REGISTRATION_TYPE, registrationFile } from "../../core/standards/identity/registration.ts";
import { aidOf, bindTypedData, didOf } from "../../core/standards/liveness/anchor.ts";
import { aidDocument, didService, withFacet } from "../../core/standards/liveness/document.ts";
import { identityFacet, skillsContent, skillsFacet, standingFacet } from "../../core/standards/liveness/facets.ts";
import { aidDocumentSchema } from "../../core/standards/liveness/schema.ts";
import { accountSubject, subjectKeyOf } from "../../core/standards/standing/subjects.ts";
import { describePublished, published } from "../support/vectors.ts";

const chainId = 31337;
const anchor = "0x70997970c51812dc3a010c7d01b50e0d17dc79c8";
const registry = "0x5FbDB2315678afecb367f032d93F642f64180aa3";
const agent = { chainId, registry, agentId: 0n };
const observedAt = 1_800_000_000n;
const hash = keccakText("anything");

const profile = { name: "Ada", description: "Reads filings." };
const registration = registrationFile(agent, profile);
const standing = {
  registry,
  schemeId: hash,
  issuer: registry,
  assertionId: hash,
  level: 2,
  expiresAt: observedAt + 9n,
};
const held = {
  chainId,
  anchor,
  skillToken: registry,
  observedAt,
  skills: [10n, 9n].map((tokenId) => ({ tokenId, packageHash: hash })),
};
const document = aidDocument(anchor, agent, [
  identityFacet({ anchor, agent, registration, observedAt }),
  standingFacet({ chainId, standing, observedAt }),
  skillsFacet(held),
]);
const written = (value) => JSON.parse(JSON.stringify(value));

describe("ERC-8004 registration files", () => {
  it("have every member, name their own agent and claim no trust unasked (8004-R14, 8004-R15, 8004-R17, 8004-R18, 8004-R19)", () => {
    assert.deepEqual(written(registration), {
      type: "https://eips.ethereum.org/EIPS/eip-8004#registration-v1",
      ...profile,
      image: "",
      services: [],
      x402Support: false,
      active: true,
      registrations: [{ agentId: 0, agentRegistry: `eip155:31337:${registry.toLowerCase()}` }],
    });
  });

  it("carry versioned services and extensions, which cannot displace a standard member (8004-R16)", () => {
    const services = [{ name: "MCP", endpoint: "https://ada.example/mcp", version: "2025-06-18" }];
    const file = registrationFile(agent, { ...profile, services, extensions: { "x-foga": 1, type: "mine" } });
    assert.deepEqual([file.services, file["x-foga"], file.type], [services, 1, REGISTRATION_TYPE]);
  });

  it("refuse an id that a JSON number would round", () => {
    assert.throws(() => registrationFile({ ...agent, agentId: 2n ** 53n }, profile), /9007199254740992 is too large/);
  });
});

describe("ERC-8434 documents", () => {
  it("name an anchor by its chain and checksummed address (8434-R28, 8434-R30)", () => {
    const did = "did:aid:eip155:31337:0x70997970C51812dc3A010C7d01b50e0d17dc79C8";
    assert.equal(`did:aid:${document.aid}`, did);
    assert.deepEqual(didService(chainId, anchor), { name: "DID", endpoint: did, type: "DID", value: did });
  });

  it("hold one facet of each type", () => {
    const fewer = skillsFacet({ ...held, skills: [] });
    assert.deepEqual(withFacet(document, fewer).facets, [...document.facets.slice(0, 2), fewer]);
  });

  it("commit to the same skills in whatever order they are given (8434-R37)", () => {
    assert.deepEqual(
      skillsContent(held).records.map(({ tokenId }) => tokenId),
      ["9", "10"],
    );
    assert.equal(skillsFacet({ ...held, skills: held.skills.toReversed() }).digest, keccakJcs(skillsContent(held)));
  });

  it("give a facet an end even where its assertion has none", () => {
    const facet = standingFacet({ chainId, standing: { ...standing, expiresAt: 0n }, observedAt });
    assert.equal(facet.validUntil, 1_831_536_000);
  });
});

describePublished("ERC-8434 published vectors and schemas", () => {
  let ajv, isValid, vectors, sample;

  before(() => {
    ajv = new Ajv2020({ strict: false, schemas: [published(8434, "vectors/schemas/facet.schema.json")] });
    isValid = ajv.compile(published(8434, "vectors/schemas/aid-document.schema.json"));
    vectors = published(8434, "vectors/aid-vectors.json");
    sample = published(8434, "vectors/aid-document.sample.json");
  });

  it("accept the documents that we build", () => {
    assert.ok(isValid(written(document)), ajv.errorsText(isValid.errors));
    assert.ok(
      ajv.validate(published(8434, "vectors/schemas/facets/skills-erc8338-v1.schema.json"), skillsContent(held)),
    );
  });

  it("agree on names, keys and the document's digest (8434-R30, 8434-R31, 8434-R43)", () => {
    const { chainId, anchor } = vectors.inputs;
    assert.deepEqual([aidOf(chainId, anchor), didOf(chainId, anchor)], [sample.aid, sample.did]);
    assert.equal(keccakJcs(aidDocumentSchema.parse(sample)), vectors.aidDocument.digest);
    assert.equal(subjectKeyOf(accountSubject(chainId, anchor)), vectors.erc8419Subject.subjectKey);
    for (const [type, key] of Object.entries(vectors.facetTypeKeys)) assert.equal(keccakText(type), key);
  });

  it("agree on the signed Bind (8434-R23)", () => {
    const { domain, message, ...expected } = vectors.eip712Bind;
    const typedData = bindTypedData(domain.chainId, domain.verifyingContract, message);
    assert.equal(domainSeparator(typedData), expected.domainSeparator);
    assert.equal(hashTypedData(typedData), expected.digest);
  });

  it("refuse the same faults as our validator (8434-R32, 8434-R33, 8434-R34, 8434-R38)", () => {
    const withFirstFacet = (changes) => ({ ...sample, facets: [{ ...sample.facets[0], ...changes }] });
    const required = ["facetType", "provenance", "issuer", "validUntil", "digest", "access", "resolver"];
    const faulty = [
      { ...sample, nickname: "Ada" },
      { ...sample, version: "aid-document/v2" },
      { ...sample, aid: undefined },
      ...required.map((member) => withFirstFacet({ [member]: undefined })),
      ...["aid:core/identity", "core/identity/v1", "aid:Core/v1"].map((facetType) => withFirstFacet({ facetType })),
      withFirstFacet({ validUntil: 0 }),
      withFirstFacet({ finalizeBy: 5 }),
    ];
    const verdicts = (each) => [isValid(written(each)), aidDocumentSchema.safeParse(written(each)).success];

    for (const each of faulty) assert.deepEqual(verdicts(each), [false, false], JSON.stringify(each));
    assert.deepEqual(verdicts(withFirstFacet({ finalizeBy: 5, finality: "provisional" })), [true, true]);
  });
});
