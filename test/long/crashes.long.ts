import { assertSurvives, keysIn, undisturbedGenesis } from "../genesis/crashing.ts";

describe("a genesis whose process dies at every operation", function () {
  this.timeout(0);
  let undisturbed;
  before(async () => {
    undisturbed = await undisturbedGenesis("require");
  });

  for (const when of ["before", "after"]) {
    it(`resumes to a clean end from a crash ${when} each broadcast (GEN-4)`, () =>
      assertSurvives(
        keysIn(undisturbed, "confirmed").map((key) => ({ key, when })),
        undisturbed,
      ));
  }
});
