import assert from "node:assert/strict";
import { StoreUnavailable } from "../../core/store/engine.ts";
import { FEATURES } from "../../features/index.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { STORE_UNAVAILABLE } from "../../node/catalog/refusals.ts";
import { openCells } from "../../node/cells.ts";
import { methodsFor } from "../../node/entrances/a2a/methods.ts";
import { serveHost } from "../../node/entrances/http/server.ts";
import { startTenants } from "../hosting/support.ts";
import { send } from "../support/http.ts";

describe("a replica that loses its store", () => {
  let tenants;
  before(async () => {
    tenants = await startTenants({ ada: {}, bob: {} });
  });
  after(() => tenants.close());
  const open = (features) => openCells({ folder: tenants.folder, endpoints: tenants.endpoints, features });

  it("while it starts does not go on with only some of that store's cells", async () => {
    async function onOpen({ config }) {
      if (config.name === "bob") throw new StoreUnavailable("it is restarting");
    }
    await assert.rejects(open([...FEATURES, { onOpen }]), {
      message:
        "Only some of a database's cells could be opened. The store's database is unavailable (it is restarting).",
    });
  });

  it("tells an A2A caller to try again, and not that it met a bug", async () => {
    const tasks = { find: () => Promise.reject(new StoreUnavailable("it is restarting")) };
    const { getTask } = methodsFor({ catalog: tenants.ada.catalog, tasks });
    await assert.rejects(getTask({ id: "any" }), { message: STORE_UNAVAILABLE });
  });

  it("while it serves tells the load balancer so", async () => {
    const { cells, close } = await open(FEATURES);
    const hosted = [...cells].map(([name, cell]) => ({ name, catalog: createCatalog(cell, FEATURES), mounts: [] }));
    const server = await serveHost(hosted, { listen: "0", failures: new Map() });
    const probe = async (path) => send(server.url, path).then(({ status, body }) => [status, body.reason]);
    const probeBoth = () => Promise.all(["/healthz", "/cells/ada/healthz"].map(probe));

    const before = await probeBoth();
    await close();
    const after = await probeBoth().finally(server.close);
    assert.deepEqual(before, Array(2).fill([200, undefined]));
    assert.deepEqual(after, [
      [503, "No store answers."],
      [503, "The store does not answer."],
    ]);
  });
});
