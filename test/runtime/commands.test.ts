import assert from "node:assert/strict";
import { stateOf } from "../../core/standards/liveness/anchor.ts";
import { startCell } from "../support/cell.ts";
import { assertRefused, freePort, scratchProject } from "../support/project.ts";
import { until } from "../support/waiting.ts";
import { journaled, listed, post } from "./support.ts";

describe("node tick, watch and serve", () => {
  let rig;
  let project;
  let env;

  before(async () => {
    [rig, project] = [await startCell(), await scratchProject()];
    await rig.serveRpc();
    env = { FOGA_HOME: rig.dir, FOGA_OPERATOR_KEY: rig.privateKeys.operator };
  });
  after(() => rig.close());

  const node = (task, ...args) => ["node", task, "--cell", rig.configPath, ...args];
  const logOf = (stderr) =>
    stderr
      .split("\n")
      .filter((line) => line.startsWith("{"))
      .map((line) => JSON.parse(line));
  const isDiscovered = async (id) => (await journaled(rig, "tender-discovered")).some(({ tokenId }) => tokenId === id);

  it("tick gives each watcher one turn and ends (NODE-18)", async () => {
    const { registry } = rig.world.liveness;
    await rig.chain.mineAt((await rig.chain.now()) + (await registry.read("maxLivenessWindow")));
    const tokenId = await post(rig);

    const { code, stdout, stderr } = await project.hardhat(node("tick", "--json"), env);
    assert.equal(code, 0, stderr);
    assert.equal(JSON.parse(stdout).ok, true);
    assert.equal(await stateOf(registry, rig.cell.address), "ACTIVE");
    assert.ok(await isDiscovered(tokenId));
  });

  it("reindex reads the index again from the chain, with no key", async () => {
    const tokenId = await post(rig);
    const { db } = rig.cell.store;
    await rig.cell.follower.catchUp();
    await db.deleteFrom("tenders").execute();

    const { ok } = await project.json(node("reindex"));
    assert.deepEqual([ok, (await listed(rig)).includes(tokenId)], [true, true]);
  });

  it("serve answers and watches on a store that others use too, and stops cleanly on SIGTERM (NODE-18)", async () => {
    const listen = `127.0.0.1:${await freePort()}`;
    const { stop } = await project.start(node("serve", "--listen", listen, "--json"), env).ready("\n");
    let ended;
    try {
      const tokenId = await post(rig);
      await rig.invoke("tender_list", {});
      await until(() => isDiscovered(tokenId));
      const { output } = await (await fetch(`http://${listen}/api/tender_list?limit=1`)).json();
      assert.equal(output.tenders[0].tokenId, String(tokenId));
    } finally {
      ended = await stop();
    }

    assert.equal(ended.code, 0, ended.stderr);
    const started = { cell: "test", account: rig.cell.address, url: `http://${listen}`, watching: true };
    assert.deepEqual(JSON.parse(ended.stdout), started);
    assert.equal(logOf(ended.stderr).at(-1).msg, "The node has stopped");
    assert.ok(!ended.stderr.includes(rig.privateKeys.operator.slice(2)));
  });

  it("serve opens the entrances only when it has no key (NODE-18)", async () => {
    const serve = project.start(node("serve", "--listen", "127.0.0.1:0", "--json"), { FOGA_HOME: rig.dir });
    const { code, stdout } = await (await serve.ready("\n")).stop();
    assert.deepEqual([code, JSON.parse(stdout).watching], [0, false]);
  });

  it("watch runs until SIGINT, and refuses to start beside the owner's key (NODE-18, TX-38)", async () => {
    const beside = project.hardhat(node("watch"), { ...env, FOGA_OWNER_KEY: rig.privateKeys.owner });
    const { interrupt } = await project.start(node("watch"), env).ready("is being watched");
    const tokenId = await post(rig);
    await until(() => isDiscovered(tokenId));
    const { code, stderr } = await interrupt();
    assert.deepEqual([code, logOf(stderr).at(-1).msg], [0, "The node has stopped"]);

    assertRefused(await beside, /operator's key alone, but its environment has FOGA_OWNER_KEY/, /Start it without/);
  });
});
