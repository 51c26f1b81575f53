import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CIRCUITS, filesOf } from "../../core/zk/circuits.ts";
import { COMMITTED_KEYS, readVerificationKey } from "../../core/zk/verification-key.ts";
import { rehearse } from "./rehearsal.ts";

/**
 * A real setup takes longer than all the rest, so test/long/amsterdam.long.ts makes one and proves with it. This one has
 * only verification keys, of points that are on the curve, and nothing can be proved under them.
 */
function setUpProofs({ home }) {
  for (const circuit of CIRCUITS) {
    const files = filesOf({ folder: join(home, "zk") }, circuit);
    const key = readVerificationKey(COMMITTED_KEYS, circuit);
    mkdirSync(dirname(files.witnessProgram), { recursive: true });
    for (const path of Object.values(files)) writeFileSync(path, "");
    writeFileSync(files.verificationKey, JSON.stringify({ ...key, vk_alpha_1: key.IC[0], vk_delta_2: key.vk_beta_2 }));
  }
}

describe("the way to a public genesis, on a chain that passes for Sepolia", function () {
  this.timeout(600_000);
  // The dispute stack stays another's, as in the shipped book.
  rehearse({ lacking: ["8447/ERC8004Eligibility", "8447/IdentityStateEligibility"], zk: "skip", setUpProofs });
});
