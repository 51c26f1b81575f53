import { requireSandbox } from "../../core/sandbox/command.ts";
import { NoSandbox } from "../../core/sandbox/confinement.ts";

/** Skips a suite's tests, and says why, on a machine that has no command sandbox. */
export function needsSandbox() {
  before(async function () {
    try {
      await requireSandbox();
    } catch (error) {
      if (!(error instanceof NoSandbox)) throw error;
      console.warn(`Skipping "${this.test.parent.title}". ${error.message} ${error.next}`);
      this.skip();
    }
  });
}
