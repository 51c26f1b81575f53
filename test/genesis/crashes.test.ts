import assert from "node:assert/strict";
import * as fc from "fast-check";
import { scratchProject } from "../support/project.ts";

const GENESIS = ["genesis", "--network", "localhost"];

/** Five operations for each kind of crash or, with FOGA_CRASHES=all, every one of them. */
const isSweep = process.env.FOGA_CRASHES === "all";
const chosen = async (keys, seed) =>
  isSweep ? keys : (await fc.sample(fc.subarray(keys, { minLength: 5, maxLength: 5 }), { seed, numRuns: 1 }))[0];

describe("a genesis whose process dies again and again", function () {
  this.timeout(isSweep ? 0 : 600_000);
  let keys, undisturbed;

  const keysIn = ({ journal }, name) => journal.filter(({ event }) => event === name).map(({ detail }) => detail.key);

  before(async () => {
    undisturbed = await (await scratchProject()).json(["genesis"]);
    keys = keysIn(undisturbed, "confirmed");
  });

  for (const [when, event, seed] of [
    ["before", "resent", 1],
    ["after", "recovered", 2],
  ]) {
    it(`resumes to a clean end from a crash ${when} a broadcast, with each operation mined once (GEN-4)`, async () => {
      const project = await scratchProject();
      const node = await project.startNode();
      try {
        const crashes = await chosen(keys, seed);
        for (const key of crashes) {
          const { code, stderr } = await project.hardhat([...GENESIS, `--crash-${when}`, key]);
          assert.equal(code, 75, `${key}: ${stderr}`);
        }

        const evidence = await project.json(GENESIS);
        assert.equal(evidence.summary.passed, 166);
        assert.deepEqual(keysIn(evidence, event), crashes);
        assert.deepEqual(keysIn(evidence, "confirmed"), keys);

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
    });
  }
});
