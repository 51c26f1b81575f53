import assert from "node:assert/strict";
import { scratchProject } from "../support/project.ts";

export const keysIn = ({ journal }, name) =>
  journal.filter(({ event }) => event === name).map(({ detail }) => detail.key);

export const undisturbedGenesis = async (zk) => (await scratchProject()).json(["genesis", "--zk", zk]);

/** Plays the genesis on `hardhat node`, dying at each `{ when, key }`, and holds its end against an undisturbed one. */
export async function assertSurvives(crashes, undisturbed) {
  const genesis = ["genesis", "--network", "localhost", "--zk", undisturbed.zk];
  const keysOf = (kind) => crashes.filter(({ when }) => when === kind).map(({ key }) => key);
  const project = await scratchProject();
  const node = await project.startNode();
  try {
    for (const { when, key } of crashes) {
      const { code, stderr } = await project.hardhat([...genesis, `--crash-${when}`, key]);
      assert.equal(code, 75, `${key}: ${stderr}`);
    }

    const evidence = await project.json(genesis);
    assert.deepEqual([evidence.summary.passed, evidence.summary.failed], [undisturbed.summary.passed, 0]);
    assert.deepEqual(keysIn(evidence, "resent"), keysOf("before"));
    assert.deepEqual(keysIn(evidence, "recovered"), keysOf("after"));
    assert.deepEqual(keysIn(evidence, "confirmed"), keysIn(undisturbed, "confirmed"));

    // The chain's own count, apart from W's, which includes the world.
    for (const [role, address] of Object.entries(evidence.roles).filter(([role]) => role !== "W")) {
      const expected = undisturbed.steps
        .flatMap((step) => step.transactions)
        .filter(({ signer }) => signer === address);
      assert.equal(Number(await project.rpc("eth_getTransactionCount", address, "latest")), expected.length, role);
    }
  } finally {
    await node.stop();
  }
}
