import assert from "node:assert/strict";
import { bytesToHex, hexToBytes } from "viem";
import { filesOf, textOf } from "../../core/packages/files.ts";
import { digestIn, digestOf, leafLink, objectAt, rootLink } from "../../core/packages/objects.ts";
import { decodeSkillRoot, encodeSkillRoot, openSkill, packSkill } from "../../core/packages/skill.ts";
import { decodeTaskRoot, encodeTaskRoot, packTask } from "../../core/packages/task.ts";
import { describePublished, published } from "../support/vectors.ts";
import { publishedBytes, publishedObjects, refusal, vectorCipher } from "./support.ts";

const linksOf = (leaves) => new Map(Object.entries(leaves).map(([path, digest]) => [path, leafLink(digest)]));
const leavesOf = ({ links }) => Object.fromEntries([...links].map(([path, link]) => [path, digestIn(link)]));

describePublished("the published skill packages", () => {
  const vectorOf = (name) => published(8338, "vectors", name, "vector.json");
  const PYTHON = { path: "daily_finance_brief.py", profile: "python-v1" };
  const DESCRIPTOR = "0x8e4cd229b7461cf087cc9e3e6f8903e881a1c99eeccf546002cc0e96a9447786";

  for (const [name, { follows, descriptor }] of Object.entries({
    "public-v1": {},
    "update-v2-companion-only": { follows: "public-v1" },
    "license-encrypted-v1": { descriptor: DESCRIPTOR },
  })) {
    it(`encodes and decodes the root of ${name} byte for byte (8338-R29, 8338-R32, 8338-R33, 8338-R40)`, () => {
      const { leaves, packageHash } = vectorOf(name);
      const previous = follows && vectorOf(follows).packageHash;
      const confidentiality = descriptor && leafLink(descriptor);
      const root = encodeSkillRoot(
        { primaryPath: "SKILL.md", links: linksOf(leaves), previous, confidentiality },
        PYTHON,
      );
      assert.equal(bytesToHex(root), bytesToHex(publishedBytes(8338, name, "skillroot.cbor")));

      const decoded = decodeSkillRoot(new Map([[packageHash, root]]), { packageHash, previous });
      assert.deepEqual(leavesOf(decoded), leaves);
      assert.deepEqual(decoded.entry, PYTHON);
    });
  }

  it("packs custom-primary-path-v1 from its files, and opens it from its objects (8338-R36, 8338-R57, 8338-R60)", () => {
    const vector = vectorOf("custom-primary-path-v1");
    const objects = publishedObjects(8338);
    const files = new Map(Object.entries(vector.leaves).map(([path, digest]) => [path, objects.get(digest)]));

    const skill = packSkill(files, { primaryPath: "docs/agent.md" });
    assert.deepEqual([skill.mdHash, skill.packageHash], [vector.mdHash, vector.packageHash]);

    objects.set(vector.packageHash, publishedBytes(8338, "custom-primary-path-v1", "skillroot.cbor"));
    assert.deepEqual(openSkill(objects, vector).files, files);

    files.delete("manifest.json");
    assert.equal(packSkill(files, { primaryPath: "docs/agent.md", name: "deep" }).packageHash, vector.packageHash);
  });

  it("encrypts the licence, and describes it, as license-encrypted-v1 does (8338-R47, 8338-R49, 8338-R50)", () => {
    const objects = publishedObjects(8338);
    const { leaves } = vectorOf("public-v1");
    const cipher = vectorCipher(publishedBytes(8338, "license-encrypted-v1", "KEY.demo").toString());
    const files = filesOf({ "SKILL.md": objects.get(leaves["SKILL.md"]), LICENSE: objects.get(leaves.LICENSE) });

    const skill = packSkill(files, { name: "sample", encrypt: { paths: ["LICENSE"], cipher } });
    assert.ok(skill.objects.has(vectorOf("license-encrypted-v1").leaves.LICENSE));
    assert.ok(skill.objects.has(DESCRIPTOR));
  });

  it("checks the leaves that are at hand, though others are absent (8338-R61)", () => {
    const vector = vectorOf("public-v1");
    const objects = publishedObjects(8338).set(vector.packageHash, publishedBytes(8338, "public-v1", "skillroot.cbor"));
    const { links } = decodeSkillRoot(objects, vector);

    assert.equal(digestOf(objectAt(objects, digestIn(links.get("SKILL.md")), "SKILL.md")), vector.mdHash);
    assert.throws(() => openSkill(objects, vector), refusal(/is missing/));
  });

  it("gives the reference packer's output for each complete input (8338-R28, 8338-R34, 8338-R48, 8338-R51, 8338-R54)", () => {
    for (const { files, dirName, prev, encrypt, key, expect } of published(8338, "vectors", "derived-packages.json")
      .cases) {
      const cipher = key && vectorCipher(key);
      const skill = packSkill(filesOf(files), {
        name: dirName,
        previous: prev,
        encrypt: key && { paths: encrypt, cipher },
      });

      assert.equal(bytesToHex(skill.root), `0x${expect.skillRootHex}`);
      assert.deepEqual([skill.mdHash, skill.packageHash], [expect.mdHash, expect.packageHash]);
      assert.equal(rootLink(skill.packageHash).toString(), expect.rootCid);
      if (expect.generatedManifest) assert.equal(textOf(skill.files, "manifest.json"), expect.generatedManifest);
      if (expect.descriptor) assert.ok(skill.objects.has(digestOf(Buffer.from(expect.descriptor))));

      const opened = openSkill(skill.objects, skill, cipher);
      for (const [path, text] of Object.entries(files)) assert.equal(textOf(opened.files, path), text);
    }
  });

  it("refuses each invalid root for its own fault (8338-R35, 8338-R41, 8338-R58, 8338-R59)", () => {
    const faults = {
      "keys-out-of-order": /not deterministic/,
      "non-shortest-map-head": /not deterministic/,
      "indefinite-map": /not deterministic/,
      "trailing-byte": /not deterministic/,
      "unknown-root-key": /Unrecognized key/,
      "null-optional": /license: .*received null/,
      "prev-at-version-1": /should follow none/,
      "no-prev-at-version-2": /follows no version/,
      "primary-also-in-files": /"SKILL.md" and "SKILL.md" would collide/,
      "entry-cid-differs": /does not hold that content/,
    };
    const { reject } = published(8338, "vectors", "derived-invalid-roots.json");
    assert.equal(reject.length, Object.keys(faults).length);
    for (const { name, packageHash, previousPackageHash: previous, skillRootHex } of reject) {
      const objects = new Map([[packageHash, hexToBytes(`0x${skillRootHex}`)]]);
      assert.throws(() => decodeSkillRoot(objects, { packageHash, previous }), refusal(faults[name]), name);
    }
  });

  it("refuses each forbidden path (8338-R30, 8338-R31, 8414-R91)", () => {
    for (const [erc, pack] of [
      [8338, packSkill],
      [8414, packTask],
    ]) {
      for (const path of published(erc, "vectors", "path-negative-tests.json").reject) {
        assert.throws(
          () => pack(filesOf({ "README.md": "# A", [path]: "" }), { name: "a" }),
          refusal(/^The path /),
          path,
        );
      }
    }
  });
});

describePublished("the published task packages", () => {
  const DESCRIPTOR = "0xbbcb4b85d2c1f7233c7d778df538a39f96a4d0af732f4cacab1c7d1f95dac749";
  const spec = { path: "spec/brief-request.yaml", profile: "x-brief-request-v1" };
  const acceptance = { path: "acceptance/harness.py", profile: "x-pytest-v1" };
  const vectorOf = (name) => published(8414, "vectors", name, "vector.json");

  for (const [name, descriptor] of [["public-v1"], ["confidential-v1", DESCRIPTOR]]) {
    it(`encodes and decodes the root of ${name} byte for byte (8414-R90, 8414-R92, 8414-R93, 8414-R95)`, () => {
      const { leaves, taskHash } = vectorOf(name);
      const layout = {
        primaryPath: "TASK.md",
        links: linksOf(leaves),
        confidentiality: descriptor && leafLink(descriptor),
      };
      const root = encodeTaskRoot(layout, { spec, acceptance });
      assert.equal(bytesToHex(root), bytesToHex(publishedBytes(8414, name, "taskroot.cbor")));

      const decoded = decodeTaskRoot(new Map([[taskHash, root]]), { taskHash });
      assert.deepEqual([leavesOf(decoded), decoded.spec, decoded.acceptance], [leaves, spec, acceptance]);
    });
  }

  it("packs the files that are published to the same leaves, ciphertext included (8414-R89, 8414-R108)", () => {
    const objects = publishedObjects(8414);
    const { [acceptance.path]: _absent, ...plain } = vectorOf("public-v1").leaves;
    const { [acceptance.path]: _alsoAbsent, ...expected } = vectorOf("confidential-v1").leaves;
    const files = new Map(Object.entries(plain).map(([path, digest]) => [path, objects.get(digest)]));
    const cipher = vectorCipher(publishedBytes(8414, "confidential-v1", "KEY.demo").toString());

    const task = packTask(files, { encrypt: { paths: [spec.path], cipher } });
    assert.equal(task.tdHash, vectorOf("confidential-v1").tdHash);
    assert.deepEqual(leavesOf(decodeTaskRoot(task.objects, task)), expected);
  });
});
