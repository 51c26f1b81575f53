import { NoSandbox, openSandbox } from "../../core/sandbox/command.ts";
import { scratchDir } from "./files.ts";

/** Skips a suite's tests, and says why, on a machine that has no command sandbox. */
export function needsSandbox() {
  before(async function () {
    try {
      await (await openSandbox({ workspace: scratchDir() })).close();
    } catch (error) {
      if (!(error instanceof NoSandbox)) throw error;
      console.warn(`Skipping "${this.test.parent.title}". ${error.message} ${error.next}`);
      this.skip();
    }
  });
}
