import assert from "node:assert/strict";
import { join } from "node:path";
import { pino } from "pino";
import { migrateCell } from "../../features/birth/migration.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { FEATURES } from "../../features/index.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { openCell } from "../../node/open.ts";
import { startNode } from "../../node/run.ts";
import { startMarket } from "../gates/market.ts";
import { startCell } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { describePostgres, isPostgresInstalled, startPostgres } from "../support/postgres.ts";

describePostgres(
  "a cell in a database",
  () => {
    const lines = [];
    let server, rig;
    before(async () => {
      server = await startPostgres();
      const log = pino({ level: "trace" }, { write: (line) => lines.push(line) });
      rig = await startMarket({ config: { store: await server.freshDatabase() }, log });
    });
    after(async () => {
      await rig.close();
      server.close();
    });

    it("answers 503 while that is away, tells nobody its password, and then pays once", async () => {
      const { tokenId } = await rig.post({ isJudged: true });
      const key = await apiKeys(rig.cell.store).create({ id: "agent", visibility: "operator" });
      const serve = (catalog) => serveEntrances(catalog, { listen: "127.0.0.1:0" });
      const node = await startNode({ catalog: rig.catalog, features: FEATURES, serve });
      async function fund() {
        const response = await fetch(`${node.url}/api/tender_fund`, {
          method: "POST",
          headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
          body: JSON.stringify({ tokenId: String(tokenId), amountWei: "0.001 ETH", jobId: "once" }),
        });
        return { status: response.status, ...(await response.json()) };
      }

      try {
        await server.stop();
        const refused = await fund().finally(server.start);
        assert.deepEqual([refused.status, refused.gate], [503, "unavailable"]);
        assert.ok(lines.some((line) => line.includes("unavailable")));
        assert.ok(![...lines, refused.reason].join().includes(server.password));

        const [paid, repeated] = [await fund(), await fund()];
        assert.deepEqual([paid.status, repeated.idempotent, repeated.output.txHash], [200, true, paid.output.txHash]);
      } finally {
        await node.stop();
      }
    });

    it("has its successor there too, though its file does not say that the store is shared", async () => {
      const store = await server.freshDatabase();
      const old = await startCell({ on: rig, config: { store } });
      await old.close();
      const to = join(scratchDir(), "cell.config.json");
      await migrateCell({ configPath: old.configPath, keys: old.keys, endpoints: old.endpoints, to });

      const heir = await openCell({ ...old, configPath: to, features: FEATURES });
      await heir.close();
      assert.equal(heir.config.store, store);
    });
  },
  isPostgresInstalled,
);
