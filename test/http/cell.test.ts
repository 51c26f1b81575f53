import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../core/version.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { startCell } from "../support/cell.ts";
import { send } from "../support/http.ts";

describe("a whole cell over HTTP", () => {
  let test;
  let server;
  let agent;
  let other;
  const call = (path, options) => send(server.url, path, options);

  before(async () => {
    test = await startCell({ config: { runtime: { http: { rateLimitPerMinute: 1000 } } } });
    server = await serveEntrances(test.catalog, { listen: "127.0.0.1:0" });
    const bearer = async (id) => `Bearer ${await apiKeys(test.cell.store).create({ id })}`;
    [agent, other] = [await bearer("agent"), await bearer("other")];
  });
  after(async () => {
    await server.close();
    await test.close();
  });

  it("introduces itself at /", async () => {
    const { version, status, decisions, endpoints } = (await call("/")).body;
    assert.deepEqual([version, status.account, decisions], [VERSION, test.cell.address, 0]);
    assert.deepEqual([endpoints.mcp, endpoints.a2a], [`${server.url}/mcp`, `${server.url}/a2a`]);
  });

  it("builds and acts, and shows the job, operation and decisions to their caller alone (ENT-3, ENT-7)", async () => {
    const built = (await call("/api/aid_heartbeat?mode=build", { body: {}, as: agent })).body;
    assert.deepEqual([built.as, built.calls[0].to], [test.keys.operator.address, test.cell.address]);

    const { jobId, operations } = (await call("/api/aid_heartbeat", { body: {}, as: agent })).body;
    const paths = [
      `/api/jobs/${jobId}`,
      `/api/operations/${operations[0].operationId}`,
      "/api/decisions?verdict=allowed&limit=5",
    ];
    const seenBy = (as) => Promise.all(paths.map(async (path) => (await call(path, { as })).body.output));

    const [job, operation, { decisions }] = await seenBy(agent);
    assert.deepEqual([job.status, operation.txHash], ["done", operations[0].txHash]);
    assert.deepEqual(
      decisions.map(({ entrance, caller, mode }) => `${entrance} ${caller} ${mode}`),
      ["http key:agent build", "http key:agent act"],
    );
    assert.deepEqual(await seenBy(other), [null, null, { decisions: [] }]);
    assert.equal((await call(paths[0])).status, 403);
  });

  it("serves the manifest before a build, and then the built documents and no other file", async () => {
    const paths = ["/documents/manifest.json", "/.well-known/agent-card.json", "/.well-known/agent-registration.json"];
    for (const path of paths) assert.equal((await call(path)).status, 404, path);
    const { output } = await test.invoke("cell_manifest", {});
    assert.deepEqual((await call("/.well-known/foga-cell.json")).body, JSON.parse(JSON.stringify(output)));

    assert.equal((await test.invoke("docs_publish", {})).ok, true);
    const [manifest, card, registration] = await Promise.all(paths.map(async (path) => (await call(path)).body));
    assert.equal(manifest.schema, "foga.documents/1");
    assert.deepEqual([card.name, Array.isArray(card.supportedInterfaces)], ["test", true]);
    assert.match(registration.type, /registration-v1$/);

    writeFileSync(join(test.cell.config.runtime.http.documentsDir, "notes.json"), "{}");
    for (const file of ["notes.json", "..%2Fcell.config.json", "../cell.config.json", ""]) {
      assert.equal((await call(`/documents/${file}`)).status, 404, file);
    }
  });

  it("tells a stranger no local path in any read (ENT-7)", async () => {
    const { capabilities } = (await call("/api/capabilities")).body;
    const reads = capabilities.filter(({ action }) => action === "read").map(({ name }) => `/api/${name}`);
    assert.ok(reads.includes("/api/cell_status"));
    for (const path of ["/", "/healthz", "/openapi.json", ...reads]) {
      const { status, body } = await call(path);
      assert.ok(status < 500 && !JSON.stringify(body).includes(test.dir), path);
    }
  });
});
