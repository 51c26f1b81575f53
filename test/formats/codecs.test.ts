import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as dagCbor from "@ipld/dag-cbor";
import * as fc from "fast-check";
import { bytesToHex, decodeFunctionData, encodeFunctionData, erc20Abi, getAddress, hexToBytes } from "viem";
import { batchOf, throughAccount } from "../../core/cell/batch.ts";
import { CELL_SPECIFICATION, cellBinding } from "../../core/cell/covenant.ts";
import { FogaError } from "../../core/errors.ts";
import { commandLine } from "../../core/formats/command-line.ts";
import { inlineJson, inlineUri } from "../../core/formats/data-uri.ts";
import { jcs, keccakJcs } from "../../core/formats/json.ts";
import { assertUnambiguous, withValues } from "../../core/formats/json-file.ts";
import { accountRef } from "../../core/formats/references.ts";
import { CellAccountAbi } from "../../core/generated/abis/CellAccount.ts";
import { sharedKeyCipher } from "../../core/packages/cipher.ts";
import { filesOf } from "../../core/packages/files.ts";
import { frontMatterOf } from "../../core/packages/front-matter.ts";
import { digestOf } from "../../core/packages/objects.ts";
import { openSkill, packSkill } from "../../core/packages/skill.ts";
import { openTask, packTask } from "../../core/packages/task.ts";
import { encodeValues, eventCoding, functionCoding } from "../../core/sandbox/abi.ts";
import { agentDescriptor, descriptorHash } from "../../core/standards/discovery/descriptors.ts";
import { committedDescriptor } from "../../core/standards/discovery/records.ts";
import { registrationFile } from "../../core/standards/identity/registration.ts";
import { aidOf } from "../../core/standards/liveness/anchor.ts";
import { aidDocument } from "../../core/standards/liveness/document.ts";
import { endpointsFacet, identityFacet, skillsFacet, standingFacet } from "../../core/standards/liveness/facets.ts";
import { resolveSnapshot } from "../../core/standards/liveness/resolver/resolve.ts";
import { aidDocumentSchema } from "../../core/standards/liveness/schema.ts";
import { parseParameters, parseSpecification } from "../../core/standards/safety/documents.ts";
import { profileIdOf } from "../../core/standards/safety/identifiers.ts";
import { accountSubject, agentSubject, locationOf } from "../../core/standards/standing/subjects.ts";
import { answerIn, deliverableOf } from "../../core/standards/tenders/deliverable.ts";
import { resultHashOf } from "../../core/standards/tenders/hashlock.ts";
import { committedTask, inlineTask, taskIn } from "../../core/standards/tenders/task-document.ts";
import { pinnedBy, unitRef } from "../../core/standards/units/identifiers.ts";

const always = (numRuns, ...rest) => {
  const predicate = rest.pop();
  const property = fc.asyncProperty(...rest, async (...values) => void (await predicate(...values)));
  return fc.assert(property, { seed: 8, numRuns });
};

/** Garbage is read or is refused in words. It never surfaces as a library's own error. */
async function survives(attempt) {
  try {
    await attempt();
  } catch (error) {
    if (!(error instanceof FogaError)) throw error;
  }
}

const hex = (length) => fc.uint8Array({ minLength: length, maxLength: length }).map((bytes) => bytesToHex(bytes));
const address = hex(20).map((text) => getAddress(text));
const hash = hex(32);
const text = fc.string({ unit: "binary", maxLength: 12 });
const chainId = fc.integer({ min: 1 });
const uint = (bits) => fc.bigInt(0n, 2n ** BigInt(bits) - 1n);
const json = fc.json({ maxDepth: 3, stringUnit: "binary" }).map((given) => JSON.parse(given));

/** JSON that parses, but that no canonical form or recursive reader takes. */
const awkward = fc
  .constantFrom("1e999", '"\\ud800"', `${"[".repeat(9000)}${"]".repeat(9000)}`)
  .map((t) => JSON.parse(t));

/** The document with one member, at any depth, replaced or removed. */
function damaged(document, junk = json) {
  const pathsIn = (value) =>
    Object.entries(value).flatMap(([key, member]) => [
      [key],
      ...(typeof member === "object" && member !== null ? pathsIn(member).map((path) => [key, ...path]) : []),
    ]);
  return fc.tuple(fc.constantFrom(...pathsIn(document)), fc.option(junk, { nil: undefined })).map(([path, value]) => {
    const copy = JSON.parse(JSON.stringify(document));
    const parent = path.slice(0, -1).reduce((member, key) => member[key], copy);
    if (value === undefined) delete parent[path.at(-1)];
    else parent[path.at(-1)] = value;
    return copy;
  });
}

const [ADA, REGISTRY] = ["1", "2"].map((digit) => `0x${digit.repeat(40)}`);
const HASH = keccakJcs("a hash");

describe("every encoder and parser", () => {
  describe("of plain formats", () => {
    it("carries any JSON through a data URI, under one hash however its members are ordered", () =>
      always(100, fc.dictionary(text, json), async (document) => {
        const reversed = Object.fromEntries(Object.entries(document).reverse());
        assert.equal(inlineUri(reversed), inlineUri(document));
        assert.deepEqual(await inlineJson(inlineUri(document)), JSON.parse(JSON.stringify(document)));
      }));

    it("refuses a broken URI, and JSON without a canonical form", async () => {
      const head = fc.constantFrom("", "data:", "data:,", "DATA:;base64,");
      await always(100, head, text, (head, rest) => survives(() => inlineJson(head + rest)));
      for (const value of [Infinity, "\ud800"]) assert.throws(() => jcs([value]), /has no canonical form/);
    });

    it("reads an inline document that nests 128 levels, and no deeper one", async () => {
      const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);
      assert.equal(JSON.stringify(await inlineJson(`data:,${nested(128)}`)), nested(128));
      await assert.rejects(inlineJson(`data:,${nested(129)}`), {
        message: "The inline document nests more than 128 levels deep.",
      });
    });

    it("takes a file's text only if it is whole, and changes only the value that it is told to", async () => {
      const refuse = (why) => assert.fail(new FogaError(why));
      await always(100, json, text, fc.nat(), (kept, value, cut) => {
        const file = JSON.stringify({ kept, block: { name: 1 } }, null, 2);
        assert.deepEqual(JSON.parse(withValues(file, { "block.name": value })), {
          ...JSON.parse(file),
          block: { name: value },
        });
        assert.throws(() => assertUnambiguous(file.slice(0, cut % file.length), refuse), FogaError);
      });
    });

    it("quotes any words so that a shell reads them back", async () => {
      const words = await fc.sample(fc.string(), { seed: 8, numRuns: 300 });
      const printed = execFileSync("sh", ["-c", commandLine(["printf", "%s\\0", ...words])], { encoding: "utf8" });
      assert.deepEqual(printed.split("\0").slice(0, -1), words);
    });
  });

  describe("of packages", () => {
    const special = fc.constantFrom("__proto__", "toJSON", "constructor", "bytes", "asCID", "LICENSE", "TERMS", "é/ü");
    const extras = fc
      .uniqueArray(fc.tuple(fc.oneof(special, fc.stringMatching(/^(d\/)?f[a-z0-9]{0,30}$/)), fc.uint8Array()), {
        selector: ([path]) => path,
        maxLength: 6,
      })
      .map((entries) => new Map([...filesOf({ "README.md": "# Title" }), ...entries]));
    const contentsOf = ({ files }) => new Map([...files].map(([path, bytes]) => [path, bytesToHex(bytes)]));

    it("opens any skill or task to what was packed, with any of its files encrypted (8338-R52)", () =>
      always(40, extras, hash, fc.nat(7), (files, key, count) => {
        const cipher = sharedKeyCipher(hexToBytes(key));
        const options = {
          name: "any",
          encrypt: count ? { paths: [...files.keys()].slice(-count), cipher } : undefined,
        };
        const [skill, task] = [packSkill(files, options), packTask(files, options)];
        assert.deepEqual(contentsOf(openSkill(skill.objects, skill, cipher)), contentsOf(skill));
        assert.deepEqual(contentsOf(openTask(task.objects, { ...task, maxCompletions: 1n }, cipher)), contentsOf(task));
      }));

    it("refuses a root with any byte changed, even under its new hash, unless it still names the same files", () => {
      const skill = packSkill(filesOf({ "SKILL.md": "# Title", "a/b": "b" }), { name: "any" });
      const flipped = fc
        .tuple(fc.nat(skill.root.length - 1), fc.integer({ min: 1, max: 255 }))
        .map(([at, bits]) => Uint8Array.from(skill.root).with(at, skill.root[at] ^ bits));
      const bodies = (opened) => [...contentsOf(opened).values()].sort();
      return always(
        300,
        fc.oneof(
          flipped,
          fc.uint8Array(),
          json.map((value) => Buffer.from(jcs(value))),
          fc
            .dictionary(fc.constantFrom("md", "entry", "manifest", "files"), text)
            .map((map) => dagCbor.encode({ ...map })),
        ),
        (root) =>
          survives(() => {
            const packageHash = digestOf(root);
            const opened = openSkill(new Map(skill.objects).set(packageHash, root), { ...skill, packageHash });
            assert.deepEqual(bodies(opened), bodies(skill));
          }),
      );
    });

    it("opens no ciphertext that it did not make", () =>
      always(50, fc.uint8Array({ maxLength: 60 }), (bytes) => {
        assert.throws(() => sharedKeyCipher(hexToBytes(HASH)).decrypt(bytes), {
          message: "The key does not open this package.",
        });
      }));

    it("reads or refuses any front matter", () => {
      const piece = fc.constantFrom(
        ..."name: |description: |\n|  |- |&a |*a|!!binary |? |[|]|{|}|'|\"|#|>|x|constructor: ".split("|"),
      );
      return always(300, fc.array(piece), (pieces) =>
        survives(() => frontMatterOf(filesOf({ "a.md": `---\n${pieces.join("")}\n---\n` }), "a.md")),
      );
    });
  });

  describe("of a cell's calls", () => {
    const target = fc.constantFrom(ADA, REGISTRY);
    const approval = (spender, amount) =>
      encodeFunctionData({ abi: erc20Abi, functionName: "approve", args: [spender, amount] });
    const data = fc.oneof(
      fc.tuple(target, fc.bigInt(0n, 3n)).map((args) => approval(...args)),
      fc.constantFrom("0x", "0x095ea7b3", "0x12345678"),
    );
    const call = fc.record({ to: target, data, value: fc.constantFrom(0n, 0n, 5n), links: fc.constant([]) });

    it("loses no call and no approval in a batch, and keeps their order", () =>
      always(200, fc.array(call, { minLength: 1, maxLength: 5 }), (calls) => {
        const sent = throughAccount(ADA, { ...calls });
        const { functionName, args } = decodeFunctionData({ abi: CellAccountAbi, data: sent.data });
        const batch = functionName === "execute" ? batchOf({ ...calls }) : args[0];
        const made = batch.flatMap(({ target, value, data, spend }) => [
          ...(spend.allowance > 0n ? [[spend.token, 0n, approval(target, spend.allowance)]] : []),
          [target, value, data],
        ]);
        assert.deepEqual(
          made,
          calls.map(({ to, value, data }) => [to, value, data]),
        );
      }));

    it("writes a covenant that an ERC-8468 reader accepts, for any account", () =>
      always(20, chainId, address, address, hash, async (chainId, account, guardian, specId) => {
        const specification = { registry: REGISTRY, specId, version: 1, contentHash: HASH };
        const binding = cellBinding({ chainId, account, guardian, specification });
        const parameters = parseParameters(
          await inlineJson(binding.paramsLocator),
          binding.paramsHash,
          CELL_SPECIFICATION,
        );
        assert.deepEqual(
          [parameters.subject.ref, parameters.subject.key],
          [accountRef(chainId, account), binding.subjectKey],
        );
      }));

    it("refuses a damaged ERC-8468 specification", () => {
      const { required } = CELL_SPECIFICATION.profiles;
      const pinned = {
        version: 1,
        contentHash: keccakJcs(CELL_SPECIFICATION),
        requiredProfiles: required.map(profileIdOf),
      };
      return always(150, damaged(CELL_SPECIFICATION, fc.oneof(json, awkward)), (document) =>
        survives(() => assert.deepEqual(parseSpecification(document, pinned, required), CELL_SPECIFICATION)),
      );
    });
  });

  describe("of a skill's signatures", () => {
    const TYPES = "(int64 n, address who)[] rows, bytes data, string note, bool flag";

    it("decodes what it encodes, as decimal text and lower-case addresses", () => {
      const row = fc.record(
        { n: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String), who: hex(20) },
        { noNullPrototype: true },
      );
      return always(50, fc.array(row), hex(3), fc.string(), fc.boolean(), (rows, data, note, flag) => {
        const decoded = functionCoding(`f() returns (${TYPES})`, []).decode(
          encodeValues(TYPES, [rows, data, note, flag]),
        );
        assert.deepEqual(decoded, { rows, data, note, flag });
      });
    });

    it("refuses any misuse, and reads a misshapen answer as null", async () => {
      const signature = fc
        .array(fc.constantFrom(..."( ) [ ] , 2 uint8 address bytes string f".split(" "), " "))
        .map((parts) => parts.join(""));
      await always(200, signature, fc.array(json, { maxLength: 2 }), async (signature, values) => {
        await survives(() => encodeValues(signature, values));
        await survives(() => functionCoding(`f(${signature})`, values));
        await survives(() => eventCoding(`E(${signature})`, { ...values }));
      });
      await always(50, fc.uint8Array({ maxLength: 127 }), (bytes) => {
        assert.equal(functionCoding(`f() returns (${TYPES})`, []).decode(bytesToHex(bytes)), null);
      });
    });

    it("refuses a list of values that take no bytes, however they are wrapped", () => {
      for (const type of ["()[]", "(())[]", "((),())[9999999999]", "(uint8[0])[]"])
        assert.throws(() => functionCoding(`f() returns (${type})`, []), /It has an array of nothing/);
    });
  });

  describe("of tasks", () => {
    it("finds any inline task again under its commitment, and under no other", () =>
      always(30, json, hash, async (input, packageHash) => {
        const inline = inlineTask({ skill: "probe", packageHash, input, acceptance: { mode: "judge" } });
        assert.equal(jcs((await committedTask(inline.uri, inline)).input), jcs(input));
        assert.equal(await committedTask(inline.uri, { ...inline, taskHash: HASH }), null);
      }));

    it("finds no task in other JSON", () =>
      always(50, json, async (value) => assert.equal(await taskIn(inlineUri(value)), null)));

    it("gives a deliverable the hashlock's result hash, and its answer to its own worker alone", () =>
      always(50, text, address, (answer, worker) => {
        const deliverable = deliverableOf(answer, worker);
        assert.equal(digestOf(deliverable), resultHashOf(answer, worker));
        assert.equal(Buffer.from(answerIn(deliverable, worker)).toString(), answer);
        assert.equal(answerIn(deliverable, ADA), undefined);
      }));
  });

  describe("of identities", () => {
    function documentOf({ chainId = 1, anchor = ADA, agentId = 7n, name = "Ada", expiresAt = 0n } = {}) {
      const agent = { chainId, registry: REGISTRY, agentId };
      const held = { chainId, anchor, observedAt: 20n };
      const services = [{ name, endpoint: "https://ada.example" }];
      const registration = registrationFile(agent, { name, description: name, services });
      const standing = { registry: REGISTRY, schemeId: HASH, issuer: ADA, assertionId: HASH, level: 1, expiresAt };
      return aidDocument(anchor, agent, [
        identityFacet({ ...held, agent, registration }),
        standingFacet({ ...held, standing }),
        skillsFacet({ ...held, skillToken: REGISTRY, skills: [] }),
        endpointsFacet({ ...held, services }),
      ]);
    }

    it("writes a valid AID Document for any agent and any expiry (8434-R33)", () =>
      always(
        50,
        fc.record({ chainId, anchor: address, agentId: uint(53), name: text, expiresAt: uint(64) }),
        async (given) => {
          const document = documentOf(given);
          assert.deepEqual(aidDocumentSchema.parse(await inlineJson(inlineUri(document))), document);
        },
      ));

    it("gives no facet of its own a reserved name (8434-R35)", () => {
      const standard = ["aid:core/identity/v1", "aid:core/kya/v1", "aid:skills/erc8338/v1"];
      const ours = documentOf().facets.filter(({ facetType }) => !standard.includes(facetType));
      assert.deepEqual(
        ours.map(({ facetType }) => facetType),
        ["aid:x/foga/endpoints/v1"],
      );
    });

    it("resolves a damaged AID Document to its reasons, and accounts for each facet", () =>
      always(150, damaged(documentOf()), async (given) => {
        const value = JSON.parse(jcs(given));
        const snapshot = {
          chainId: 1,
          aid: aidOf(1, ADA),
          now: 30,
          record: { state: "ACTIVE", binding: null, document: { uri: "", digest: keccakJcs(value) } },
          registration: null,
          document: { value, canonical: jcs(value) },
          intervals: [{ registry: REGISTRY, agentId: 7n, from: 10, until: null }],
          recordedDigest: async () => undefined,
          assertionBehind: async () => null,
        };
        const { document, facets, reasons } = await resolveSnapshot(snapshot, {});
        if (document === null) assert.equal(reasons.length, 1);
        else assert.equal(Object.values(facets).flat().length, value.facets.length);
      }));

    it("reads back any descriptor under its hash", () =>
      always(50, chainId, address, text, async (chainId, account, name) => {
        const descriptor = agentDescriptor({ chainId, account, name: `A${name}`, skills: [name] });
        const read = await committedDescriptor(inlineUri(descriptor), descriptorHash(descriptor), "agent");
        assert.equal(jcs(read), jcs(descriptor));
      }));

    it("finds a subject's place and a unit's version again, each under one spelling", () =>
      always(
        50,
        chainId,
        address,
        fc.bigInt(1n, 2n ** 64n - 1n),
        fc.integer({ min: 1, max: 1e8 }),
        (chainId, address, id, version) => {
          const place = { chainId: BigInt(chainId), address };
          const account = accountSubject(chainId, address);
          assert.deepEqual(locationOf(account), place);
          assert.deepEqual(locationOf(agentSubject(chainId, address, id)), { ...place, tokenId: id });
          const padded = bytesToHex(hexToBytes(account.subjectData).with(32, 1));
          assert.equal(locationOf({ ...account, subjectData: padded }), undefined);

          const ref = unitRef(chainId, address, { unitId: id, version });
          assert.deepEqual(pinnedBy(ref, chainId, address), { unitId: id, version });
          assert.equal(pinnedBy(ref.replace("@", "@0"), chainId, address), null);
        },
      ));
  });
});
