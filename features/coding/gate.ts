import type { Gate } from "../../node/gate.ts";
import type { SourceFile } from "./snapshot.ts";
import type { Assignment } from "./terms.ts";

declare module "../../node/gate.ts" {
  interface Effects {
    /** The coding task that it would pay for, with the files that it would publish. */
    codingTask?: { assignment: Assignment; files: readonly SourceFile[] };
  }
}

/** Tries a buyer's checks before any money moves. It is a gate, so that they run only once the lease has passed. */
export const checksGate: Gate = {
  name: "checks",

  async check({ effects: { codingTask } }) {
    if (codingTask === undefined) return undefined;
    const { flawOf } = await import("./trial.ts");
    return flawOf(codingTask);
  },
};
