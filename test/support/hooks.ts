import { inspect } from "node:util";

export const mochaHooks = {
  /** A worker reports a failure as JSON, and a big integer in the error would lose the whole file's report. */
  afterEach() {
    const { err } = this.currentTest;
    for (const [name, value] of Object.entries(err ?? {})) {
      if (["object", "bigint"].includes(typeof value)) err[name] = inspect(value, { depth: 6 });
    }
  },
};
