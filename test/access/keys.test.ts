import assert from "node:assert/strict";
import { sha256, stringToBytes } from "viem";
import { apiKeys } from "../../node/access/keys.ts";
import { outcome, startServed } from "../http/served.ts";

describe("API keys", () => {
  let node;
  let keys;
  before(async () => {
    node = await startServed();
    keys = apiKeys(node.test.cell.store);
  });
  after(() => node.close());

  const whoIs = async (as) => (await node.send("/api/capabilities", { as })).body.caller;
  const UNKNOWN = [401, "This API key is unknown or revoked."];

  it("takes a caller without a credential for the public", async () => {
    assert.deepEqual(await whoIs(), { id: "anonymous", level: "build", visibility: "public", via: "anonymous" });
  });

  it("makes a key of three parts, which by default acts and sees its own records (ENT-8)", async () => {
    const key = await keys.create({ id: "agent" });
    assert.match(key, /^foga\.agent\.[\w-]{32}$/);
    assert.deepEqual(await whoIs(`bearer ${key}`), { id: "key:agent", level: "act", visibility: "caller", via: "key" });
  });

  it("refuses an id with a dot, a taken id, and the admin level (ENT-2, ENT-8)", async () => {
    await assert.rejects(keys.create({ id: "a.b" }), {
      message: "No key was made (id: must be 1 to 64 letters, digits, _ and -).",
    });
    await assert.rejects(keys.create({ id: "root", level: "admin" }), /^FogaError: No key was made \(level: /);

    const first = await node.bearer({ id: "taken" });
    await assert.rejects(keys.create({ id: "taken" }), { message: "There is already a key named taken." });
    assert.equal((await whoIs(first)).id, "key:taken");
  });

  it("stores the hash of the whole key, and lists not even that (ENT-9)", async () => {
    const entry = { id: "kept", level: "read", visibility: "public", note: "For the dashboard" };
    const key = await keys.create(entry);
    const { db, name } = node.test.cell.store;
    const { created_at, ...row } = await db
      .selectFrom("api_keys")
      .selectAll()
      .where("id", "=", "kept")
      .executeTakeFirst();
    assert.deepEqual(row, { ...entry, cell: name, sha256: sha256(stringToBytes(key)) });
    assert.deepEqual(
      (await keys.list()).find(({ id }) => id === "kept"),
      { ...entry, createdAt: new Date(created_at).toISOString() },
    );
  });

  it("refuses a bad credential at every entrance, and never takes it for none (ENT-1)", async () => {
    const [mine, other] = [await keys.create({ id: "mine" }), await keys.create({ id: "other" })];
    const wrongKeys = [`${mine}x`, `${mine}.x`, other.replace(".other.", ".mine."), "foga.nobody.x", "x"];
    const malformed = ["", "Bearer", mine, `Basic ${mine}`, `Bearer ${mine} ${other}`];

    for (const path of ["/api/echo", "/mcp", "/a2a"]) {
      const post = (as) => node.send(path, { body: {}, as });
      assert.equal((await post(`Bearer ${mine}`)).status, 200);
      for (const key of wrongKeys) assert.deepEqual(outcome(await post(`Bearer ${key}`)), UNKNOWN);
      for (const header of malformed) {
        const answer = await post(header);
        assert.deepEqual(outcome(answer), [401, 'Authorization must be "Bearer <key>" or "FOGA-EIP712 <envelope>".']);
        assert.match(answer.headers["www-authenticate"], /^Bearer /);
      }
    }
  });

  it("refuses a key from the moment that it is revoked (ENT-10)", async () => {
    const as = await node.bearer({ id: "brief" });
    assert.equal((await node.send("/api/echo", { as })).status, 200);
    await keys.revoke("brief");
    assert.deepEqual(outcome(await node.send("/api/echo", { as })), UNKNOWN);
    await assert.rejects(keys.revoke("brief"), { message: "This cell has no key with that id." });
  });

  it("lets no key pass for another kind of caller", async () => {
    for (const id of ["watcher", "anonymous", "cli", node.test.keys.operator.address]) {
      assert.equal((await whoIs(await node.bearer({ id }))).id, `key:${id}`);
    }
  });

  it("keeps the keys of two cells in one store apart", async () => {
    const neighbour = apiKeys({ ...node.test.cell.store, name: "neighbour" });
    const as = `Bearer ${await neighbour.create({ id: "theirs" })}`;
    assert.deepEqual(outcome(await node.send("/api/echo", { as })), UNKNOWN);
    await assert.rejects(keys.revoke("theirs"), { message: "This cell has no key with that id." });
  });
});
