import assert from "node:assert/strict";
import { CELL_SPECIFICATION, cellBinding } from "../../core/cell/covenant.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { registerSpecification } from "../../core/flows/guarding.ts";
import { inlineJson } from "../../core/formats/data-uri.ts";
import { keccakJcs } from "../../core/formats/json.ts";
import { bindingInputOf } from "../../core/standards/safety/binding.ts";
import { parseParameters, parseSpecification, readSpecification } from "../../core/standards/safety/documents.ts";
import {
  bindingIdOf,
  profileIdOf,
  requirementIdOf,
  scopeKeyOf,
  specIdOf,
  subjectKeyOf,
} from "../../core/standards/safety/identifiers.ts";
import { describePublished, published } from "../support/vectors.ts";
import { OTHER, startRegistries } from "./registries.ts";

const { required } = CELL_SPECIFICATION.profiles;
const registeredAs = (document) => ({
  version: 1,
  contentHash: keccakJcs(document),
  requiredProfiles: document.profiles.required.map(profileIdOf),
});

describe("ERC-8468 documents", () => {
  let s;
  let pin;
  let binding;
  before(async () => {
    s = await startRegistries();
    pin = await runFlow("", registerSpecification(s.publisher.actor, s, CELL_SPECIFICATION));
    binding = cellBinding({ chainId: 1, account: s.adopter.address, guardian: s.guardian.address, specification: pin });
  });

  function parseChanged(changes, registered = {}) {
    const document = { ...CELL_SPECIFICATION, ...changes };
    return () => parseSpecification(document, { ...registeredAs(document), ...registered }, required);
  }

  it("reads the cell's specification and binding back as conforming (8468-R82, 8468-R86)", async () => {
    assert.deepEqual(await readSpecification(s, pin, required), CELL_SPECIFICATION);

    const parameters = parseParameters(await inlineJson(binding.paramsLocator), binding.paramsHash, CELL_SPECIFICATION);
    assert.equal(binding.authorityRef, keccakJcs(parameters.authorityBasis));
    assert.equal(binding.enforcement, 18);
  });

  it("refuses a document that is malformed or is not the pinned one (8468-R82)", () => {
    assert.throws(parseChanged({ constraints: undefined }), /malformed.*constraints/);
    assert.throws(parseChanged({}, { contentHash: OTHER }), /its hash is not/);
  });

  it("refuses a specification that disagrees with its registration (8468-R83)", async () => {
    assert.throws(parseChanged({ version: 2 }), /it says version 2, not 1/);
    assert.throws(parseChanged({}, { requiredProfiles: [OTHER] }), /required profiles are not the registered ones/);
    await assert.rejects(
      runFlow("", registerSpecification(s.publisher.actor, s, { ...CELL_SPECIFICATION, version: 2 })),
      /begins at version 1/,
    );
  });

  it("refuses a constraint enforced by a channel that is not there (8468-R84)", () => {
    assert.throws(parseChanged({ enforcement: { channels: [] } }), /it has no channel "account"/);
  });

  it("refuses parameters that lack a required profile or add an unlisted one (8468-R85)", async () => {
    const document = await inlineJson(binding.paramsLocator);
    const parseWith = (parameters) => () =>
      parseParameters({ ...document, parameters }, keccakJcs({ ...document, parameters }), CELL_SPECIFICATION);

    assert.throws(parseWith({}), /nothing for the required profile/);
    assert.throws(
      parseWith({ ...document.parameters, "x:other:thing@1": {} }),
      /does not list the profile "x:other:thing@1"/,
    );
  });

  it("refuses a profile identifier of another form (8468-R89)", () => {
    assert.throws(parseChanged({ profiles: { required: ["bounded-spend"] } }), /not a profile identifier/);
  });

  it("refuses an unknown profile or extension only where it is required (8468-R90)", () => {
    assert.throws(parseChanged({ profiles: { required: ["x:other:thing@1"] } }), /requires the unknown profile/);
    assert.throws(parseChanged({ extensions: { "x:other": { required: true } } }), /requires the unknown extension/);

    const optional = {
      profiles: { required, optional: ["x:other:thing@1"] },
      extensions: { "x:other": { required: false } },
    };
    assert.equal(parseChanged(optional)().name, CELL_SPECIFICATION.name);
  });

  describePublished("the published vectors", () => {
    const vector = (name) => published(8468, "vectors", `${name}.json`);

    it("derives every identifier (8468-R2)", () => {
      const { subjectKeys, scopeKeys, profileIds, specIds, bindingIds } = vector("identifiers");
      for (const { ref, subjectKey } of subjectKeys) assert.equal(subjectKeyOf(ref), subjectKey);
      for (const { scope, scopeKey } of scopeKeys) assert.equal(scopeKeyOf(scope), scopeKey);
      for (const { identifier, profileId } of profileIds) assert.equal(profileIdOf(identifier), profileId);
      for (const v of specIds) assert.equal(specIdOf(v.chainId, v.specRegistry, v.publisher, v.salt), v.specId);
      for (const v of bindingIds) assert.equal(bindingIdOf(v.chainId, v.bindingRegistry, v.adopter, v), v.bindingId);
    });

    it("derives the requirement's id, off chain and on", async () => {
      const { requirement, requirementId } = vector("requirement-id");
      assert.equal(requirementIdOf(requirement), requirementId);
      assert.equal(await s.bindings.read("requirementId", [requirement]), requirementId);
    });

    it("reads both example documents, and derives the binding's hashes (8468-R82, 8468-R86)", () => {
      const { document, contentHash } = vector("specification-document");
      const specification = parseSpecification(
        document,
        { ...registeredAs(document), contentHash },
        document.profiles.required,
      );

      const { document: parameters, ...hashes } = vector("binding-document");
      assert.equal(
        parseParameters(parameters, hashes.paramsHash, specification).specification.contentHash,
        contentHash,
      );
      assert.partialDeepStrictEqual(bindingInputOf(parameters, {}), hashes);
    });
  });
});
