import assert from "node:assert/strict";
import Ajv from "ajv/dist/2020.js";
import { inlineBytes } from "../../core/formats/data-uri.ts";
import { keccakJcs, sha256Text } from "../../core/formats/json.ts";
import { digestOf } from "../../core/packages/objects.ts";
import { openTask } from "../../core/packages/task.ts";
import { committedTask, documentIn, inlineTask, taskIn } from "../../core/standards/tenders/task-document.ts";
import { describePublished, published } from "../support/vectors.ts";

const MEMBERS = {
  skill: "greeter",
  packageHash: sha256Text("package"),
  input: { name: "Zoë" },
  acceptance: { mode: "judge" },
};
const uriOf = (text) => `data:application/json;base64,${Buffer.from(text).toString("base64")}`;

describe("a task document", () => {
  const inline = inlineTask(MEMBERS);

  it("is the primary document of a real task package, and is read back from its URI (8414-R89, 8414-R90)", async () => {
    assert.equal(digestOf(await inlineBytes(inline.uri)), inline.tdHash);
    const { spec } = openTask(inline.objects, { ...inline, maxCompletions: 1n });
    assert.deepEqual(spec, { path: "task.json", profile: "x-foga-task-v1" });
    assert.deepEqual(await committedTask(inline.uri, inline), { schema: "foga.task/1", ...MEMBERS });
  });

  it("keeps its hashes, since every reader must rebuild the same package", () => {
    assert.equal(inline.taskHash, "0xf6d24e6b9e98361dc6381ac7e63c73876bd9e6854f6ca536d5ff4c56fc0b8273");
  });

  it("is read from agents that hash the bare document, members unknown to us and all (8414-R104)", async () => {
    const acceptance = { mode: "verifier", answerHash: `0x${"AB".repeat(32)}`, extra: 1 };
    const text = JSON.stringify({ schema: "foga.task/1", ...MEMBERS, acceptance, completions: 2 });
    const commitment = { taskHash: sha256Text(text), tdHash: keccakJcs({ td: "foga.task/1", skill: "greeter" }) };
    assert.deepEqual((await committedTask(uriOf(text), commitment)).acceptance, {
      mode: "verifier",
      answerHash: `0x${"ab".repeat(32)}`,
    });
  });

  it("is null when it is not what the token commits to, not inline or not a task (8414-R112)", async () => {
    const other = inlineTask({ ...MEMBERS, input: null });
    assert.equal(await committedTask(other.uri, inline), null);
    assert.equal(await committedTask(inline.uri, { ...inline, taskHash: other.taskHash }), null);
    assert.equal(await committedTask("ipfs://elsewhere", inline), null);
    for (const text of ["{", "{}", `{"input":${"[".repeat(9000)}${"]".repeat(9000)}}`]) {
      assert.equal(await committedTask(uriOf(text), { ...inline, taskHash: sha256Text(text) }), null);
    }
  });

  it("nests 128 levels at most, however much stack is left", async () => {
    const nested = (levels) => {
      const input = JSON.parse("[".repeat(levels - 1) + "]".repeat(levels - 1));
      return uriOf(JSON.stringify({ ...inline.task, input }));
    };
    assert.equal((await taskIn(nested(128))).task.skill, "greeter");
    assert.equal(await taskIn(nested(129)), null);
    await assert.rejects(documentIn(nested(129)), { message: "task.json nests more than 128 levels deep." });
  });

  describePublished("against the published schema", () => {
    it("has a conformant manifest (8414-R103)", () => {
      const validate = new Ajv().compile(published(8414, "vectors", "schemas", "task-manifest.schema.json"));
      assert.ok(validate(inline.manifest), JSON.stringify(validate.errors));
    });
  });
});
