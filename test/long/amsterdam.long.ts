import assert from "node:assert/strict";
import { rehearse } from "../public/rehearsal.ts";
import { ADDED_ON_SEPOLIA } from "../support/attached.ts";

async function setUpProofs(foga) {
  const { code, stdout, stderr } = await foga.run(["zk", "setup"]);
  assert.equal(code, 0, stderr);
  assert.match(stdout, /keeps the machine busy/);
}

describe("the way to a public genesis at Amsterdam's gas prices, with proofs from a setup of its own (FF-53)", function () {
  this.timeout(3_600_000);
  // Left to itself, Hardhat gives a call Osaka's most gas, which does not pay for a large contract here.
  rehearse({ lacking: ADDED_ON_SEPOLIA, hardfork: "amsterdam", transactionGasCap: false, zk: "require", setUpProofs });
});
