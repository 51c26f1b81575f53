import * as fc from "fast-check";
import { assertSurvives, keysIn, undisturbedGenesis } from "./crashing.ts";

describe("a genesis whose process dies again and again", function () {
  this.timeout(600_000);

  it("resumes to a clean end from crashes before and after a broadcast, with each operation mined once (GEN-4)", async () => {
    const undisturbed = await undisturbedGenesis("skip");
    const sixKeys = fc.subarray(keysIn(undisturbed, "confirmed"), { minLength: 6, maxLength: 6 });
    const [keys] = await fc.sample(sixKeys, { seed: 1, numRuns: 1 });

    await assertSurvives(
      keys.map((key, index) => ({ key, when: index % 2 ? "after" : "before" })),
      undisturbed,
    );
  });
});
