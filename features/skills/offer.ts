import { z } from "zod";
import { attemptAt } from "../../core/store/attempts.ts";
import { type Write, write } from "../../node/capability.ts";
import { hash, integer } from "../../node/fields.ts";
import { requireRunnable } from "./execute.ts";
import { amendHeld } from "./held.ts";
import { committedPackage, requireHeld, skillName } from "./packages.ts";

const switching = (offered: boolean, naming: Pick<Write, "name" | "title" | "description">) =>
  write({
    ...naming,
    ercs: [8338],
    visibility: "operator",
    input: z.strictObject({ skill: skillName.describe("The name of a skill that the cell holds") }),
    output: z.object({ tokenId: integer, packageHash: hash, offered: z.boolean() }),

    async jobIdOf({ skill }, { cell }) {
      const { tokenId } = await requireHeld(cell, skill);
      return attemptAt(cell.store.jobs, `skill:${tokenId}:${offered ? "offer" : "withdraw"}`, () => false);
    },

    async plan({ skill }, { cell }) {
      const held = await requireHeld(cell, skill);
      if (offered) await requireRunnable(cell, await committedPackage(cell, skill));
      // An offer waits for an update, whose package it has not seen. A withdrawal waits for nothing.
      return { terms: { ...held, offered }, effects: offered ? { publishes: { skill, isNew: false } } : {} };
    },

    conclude: (held, { cell }) => amendHeld(cell.store, held, { offered }),

    preview: (held) => held,
  });

export const skillOffer = switching(true, {
  name: "skill_offer",
  title: "Offer a skill",
  description:
    "Starts taking tenders for a held skill, if the cell can run it. It costs no gas. Then docs_publish announces it.",
});

export const skillWithdraw = switching(false, {
  name: "skill_withdraw",
  title: "Withdraw a skill",
  description:
    "Stops taking tenders for a held skill, at once and without gas. The cell keeps the token, and is still paid " +
    "for work that it has handed in. Then call docs_publish.",
});
