import type { Hex } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { reaches } from "../../node/caller.ts";
import { write } from "../../node/capability.ts";
import { forCaller } from "../../node/catalog/refusals.ts";
import { Refusal } from "../../node/gate.ts";
import { authorityFor } from "../../node/governance/consent.ts";
import { HOLD_STATUSES, type Hold, type HoldStatus, holdsOf, OPEN_HOLD } from "../../node/governance/holds.ts";
import { holdId, requireHold } from "./holds.ts";

/** The act goes on regardless, and job_status tells the rest. */
const RELEASE_PATIENCE_MS = 15_000;

const signature = z
  .string()
  .trim()
  .toLowerCase()
  .max(8192)
  .regex(/^0x([0-9a-f]{2})+$/, "must be 0x and pairs of hexadecimal digits") as z.ZodType<Hex, string>;

/** The signature is the authority, so whoever can reach the cell may hand it in. */
const ruling = { ercs: [712], visibility: "caller", isGovernance: true, level: "build" } as const;

const ruled = z.object({ holdId: z.string(), status: z.enum(HOLD_STATUSES) });

function assertStill({ id, status }: Hold, statuses: readonly HoldStatus[]): void {
  if (!statuses.includes(status)) throw new Refusal("hold", `The hold ${id} is already ${status}.`);
}

export const holdApprove = write({
  ...ruling,
  name: "hold_approve",
  title: "Approve a held act",
  description:
    "Hands in the owner's or the guardian's signature of a hold's toSign.approve. The gates are asked again, and the " +
    "act runs once. This also grants a requested lease. You cannot make that signature yourself.",
  input: z.strictObject({ holdId, signature: signature.describe("Of toSign.approve, from hold_status") }),
  output: ruled.extend({ jobId: z.string(), outcome: z.string() }),

  async plan({ holdId, signature }, { cell }) {
    const hold = await requireHold(cell, holdId);
    assertStill(hold, ["waiting"]);
    const signer = await authorityFor(hold, "approve", signature, cell);
    return { terms: { holdId, signature, signer }, effects: {} };
  },

  async conclude({ holdId, ...signed }, context) {
    const { cell, catalog } = context;
    await holdsOf(cell.store).change(holdId, ["waiting"], { status: "approved", ...signed });
    const hold = await requireHold(cell, holdId);
    assertStill(hold, ["approved", "released"]);

    const answer = await catalog.release(hold, RELEASE_PATIENCE_MS);
    const { status, jobId } = await requireHold(cell, holdId);
    if (answer === undefined) return { holdId, status, jobId, outcome: "A node with the operator's key will run it." };
    return {
      holdId,
      status,
      jobId,
      outcome: answer.ok ? "It is done." : forCaller(`${answer.gate}: ${answer.reason}`, context),
    };
  },

  preview: ({ holdId }) => ({ holdId, status: "approved" as const, jobId: "", outcome: "" }),
});

export const holdVeto = write({
  ...ruling,
  name: "hold_veto",
  title: "Veto a held act",
  description:
    "Ends a hold, so that its act never runs. It takes the owner's or the guardian's signature of toSign.veto. " +
    "Without a signature it withdraws a request of your own.",
  input: z.strictObject({ holdId, signature: signature.optional().describe("Of toSign.veto, from hold_status") }),
  output: ruled,

  async plan({ holdId, signature }, { cell, caller }) {
    const hold = await requireHold(cell, holdId);
    assertStill(hold, OPEN_HOLD);
    if (signature === undefined && !(hold.caller.id === caller.id && reaches(caller, "act"))) {
      throw new Refusal("permission", "Only its own caller can withdraw a hold. A veto needs a signature.");
    }
    const signer = signature && (await authorityFor(hold, "veto", signature, cell));
    const status: HoldStatus = signer ? "vetoed" : "withdrawn";
    return { terms: { holdId, status, signature, signer }, effects: {} };
  },

  async conclude({ holdId, ...ending }, { cell }) {
    await holdsOf(cell.store).change(holdId, OPEN_HOLD, ending);
    const { status } = await requireHold(cell, holdId);
    if (status === "released") throw new FogaError(`The hold ${holdId} was released first, so its act goes on.`);
    return { holdId, status };
  },

  preview: ({ holdId, status }) => ({ holdId, status }),
});
