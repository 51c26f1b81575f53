import { z } from "zod";
import { safetyOf } from "../../core/cell/status.ts";
import { FogaError } from "../../core/errors.ts";
import { Verdict } from "../../core/standards/safety/types.ts";
import { write } from "../../node/capability.ts";
import { hash } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";
import { updateIdentity } from "../birth/identity.ts";
import { verdict } from "./view.ts";

export const bindingPresent = write({
  name: "binding_present",
  title: "Present safety bindings",
  description:
    "Has the account's gate read other bindings that it has adopted. This does not escape a guardian's stop. " +
    "Follow it with docs_publish, since the cell's registration names its binding.",
  ercs: [8468],
  visibility: "operator",
  admin: "owner",
  input: z.strictObject({
    bindingIds: z.array(hash).min(1).max(16).describe("One for each clause of the account's requirement"),
  }),
  output: z.object({ verdict, txHash: z.string() }),
  jobIdOf: recurring("binding_present"),

  async plan({ bindingIds }, { cell: { account, world } }) {
    const requirement = await account.read("requirement");
    const needed = requirement.clauses.length;
    if (bindingIds.length !== needed) {
      throw new FogaError(`The account needs one binding for each clause: ${needed}, not ${bindingIds.length}.`);
    }
    const [expected] = await world.safety.bindings.read("check", [requirement, bindingIds]);
    return { terms: { bindingIds, expected: Verdict.nameOf(expected) }, effects: {} };
  },

  *flow({ bindingIds }, { cell, key }) {
    const calls = bindingIds.map((id, clause) => [
      `present.${clause}`,
      cell.account.call("present", [BigInt(clause), id]),
    ]);
    yield { by: key, calls: Object.fromEntries(calls) };
  },

  async conclude({ bindingIds: [bindingId] }, { cell, txHash }) {
    await updateIdentity(cell.store, { bindingId });
    return { verdict: (await safetyOf(cell.account)).verdict, txHash };
  },

  preview: ({ expected }) => ({ verdict: expected, txHash: "0x" }),
});
