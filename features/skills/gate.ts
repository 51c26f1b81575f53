import { z } from "zod";
import { checkInput } from "../../core/sandbox/run.ts";
import type { Gate } from "../../node/gate.ts";
import { requireRunnable } from "./execute.ts";
import { findHeld } from "./held.ts";
import { committedPackage, requireHeld } from "./packages.ts";
import { canStandIn, type Task } from "./stand-in.ts";

declare module "../../node/gate.ts" {
  interface Effects {
    /** The work that the cell would take on. Null for a tender whose token commits to no task that we can read. */
    task?: (Task & { skill: string }) | null;
    /** The skill that it would mint or update. */
    publishes?: { skill: string; isNew: boolean };
  }
}

const named = z.object({ skill: z.string() });

export const skillGate: Gate = {
  name: "skill",

  async check({ effects: { task } }, { cell }) {
    if (task === undefined) return undefined;
    if (task === null) return "The tender has no inline foga.task/1 document that its token commits to.";

    const { name, offered } = await requireHeld(cell, task.skill);
    if (!offered) return `The cell holds ${name}, but does not offer it.`;

    const skill = await committedPackage(cell, name);
    if (skill.packageHash !== task.packageHash && !(await canStandIn(cell, skill, task))) {
      return `The task asks for the package ${task.packageHash} of ${name}, and the cell's is ${skill.packageHash}.`;
    }
    await requireRunnable(cell, skill);
    if (task.input !== undefined) await checkInput(skill, task.input);
    return undefined;
  },

  /** Two jobs at once would mint one skill twice, or commit two versions after the same predecessor. */
  async admit({ effects: { publishes } }, store) {
    if (publishes === undefined) return undefined;
    const { skill, isNew } = publishes;
    if (isNew && (await findHeld(store, skill))) return `The cell has just minted ${skill}.`;

    const rival = (await store.jobs.open()).find(
      ({ kind, input }) => ["skill_mint", "skill_update"].includes(kind) && named.parse(input).skill === skill,
    );
    return rival && `The job ${rival.id} is still publishing ${skill}.`;
  },
};
