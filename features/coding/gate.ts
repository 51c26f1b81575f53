import type { Gate } from "../../node/gate.ts";
import type { SourceFile } from "./snapshot.ts";
import type { Assignment } from "./terms.ts";

declare module "../../node/gate.ts" {
  interface Effects {
    /** The coding task that it would pay for, with the files that it would publish. */
    codingTask?: { assignment: Assignment; files: readonly SourceFile[] };
  }
}

const addingOf = (path: string) => `diff --git a/${path} b/${path}\nnew file mode 100644\nindex 0000000..e69de29\n`;

/** Tries a buyer's checks before any money moves. It is a gate, so that they run only once the lease has passed. */
export const checksGate: Gate = {
  name: "checks",

  async check({ effects: { codingTask } }) {
    if (codingTask === undefined) return undefined;
    if (codingTask.assignment.protected.length === 0) {
      return "Nothing is protected, so a patch that rewrites the tests would be paid. Name them in protected.";
    }
    const { verifyOn } = await import("./rebuild.ts");
    const unguarded = { ...codingTask, assignment: { ...codingTask.assignment, protected: [] } };
    const { verdict, reason } = await verifyOn(unguarded, addingOf(".foga-trial"));
    if (verdict === "Accepted") return "The checks pass already, so a patch that does nothing would be paid.";
    return verdict === "Failed" ? undefined : `The checks cannot judge anything. ${reason}`;
  },
};
