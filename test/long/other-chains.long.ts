import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { scratchFoga } from "../support/foga.ts";
import { freePort, scratchProject, startProcess } from "../support/project.ts";

const ANVIL = fileURLToPath(new URL("../../node_modules/@foundry-rs/anvil/bin.mjs", import.meta.url));

describe("the genesis on other chains than Hardhat's own", function () {
  this.timeout(3_600_000);

  async function evidenceOf(running) {
    const { code, stdout, stderr } = await running;
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  }

  it("passes on anvil with a block every second, where W funds a judge that anvil does not (GEN-13)", async () => {
    const foga = scratchFoga();
    const port = await freePort();
    const anvil = await startProcess([ANVIL, "--port", String(port), "--block-time", "1"], foga.cwd).ready("Listening");
    try {
      const env = { FOGA_RPC_URL: `http://127.0.0.1:${port}` };
      const { summary, facts } = await evidenceOf(foga.run(["genesis", "--network", "rpc", "--json"], env));
      assert.equal(summary.passed, 166);
      assert.deepEqual(facts["T5.topUps"], [[{ role: "J2", wei: String(10n ** 18n) }]]);
    } finally {
      await anvil.stop();
    }
  });

  it("passes on a fork of a local node, in process and served, and leaves that node and its book alone", async () => {
    const project = await scratchProject();
    const node = await project.startNode();
    try {
      const { worldId } = await project.json(["world", "deploy", "--network", "localhost"]);
      const source = async () => [await project.rpc("eth_blockNumber"), project.read("deployments/localhost.json")];
      const before = await source();
      const env = { FOGA_FORK_URL: project.url };

      const evidence = await evidenceOf(project.hardhat(["genesis", "--network", "fork", "--json"], env));
      assert.deepEqual(
        [evidence.summary.passed, evidence.worldId, evidence.chainId],
        [166, `fork-of-${worldId}`, 31338],
      );

      const port = await freePort();
      const serve = ["node", "--network", "fork", "--hostname", "127.0.0.1", "--port", String(port)];
      const fork = await project.start(serve, env).ready("Started HTTP");
      const onFork = (...args) =>
        evidenceOf(
          project.hardhat([...args, "--network", "localhost", "--json"], {
            FOGA_CACHE_DIR: project.root,
            URL: `http://127.0.0.1:${port}`,
          }),
        );
      try {
        const first = await onFork("genesis", "--zk", "skip", "--until", "T0");
        const second = await onFork("genesis", "--until", "T1");
        assert.match(second.store, /^\.foga\/forks\/\w+\/genesis\.sqlite$/);
        assert.equal(second.summary.replayed, first.summary.sent);
        assert.equal((await onFork("doctor")).worldId, `fork-of-${worldId}`);
      } finally {
        await fork.stop();
      }
      assert.deepEqual(await source(), before);
    } finally {
      await node.stop();
    }
  });
});
