import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { sees, seesRecordOf } from "../../node/caller.ts";
import { type Context, read } from "../../node/capability.ts";
import { forCaller } from "../../node/catalog/refusals.ts";
import type { Cell } from "../../node/cell.ts";
import { rulingOn } from "../../node/governance/consent.ts";
import { HOLD_STATUSES, type Hold, holdsOf, isOpenHold } from "../../node/governance/holds.ts";
import { holderOf } from "../../node/governance/leases.ts";

const POLL_MS = 200;

export const holdId = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^h[0-9a-f]{12}$/, "must be h and 12 hexadecimal digits")
  .describe("As a held answer or hold_list gave it");

const holdView = z.object({
  holdId: z.string(),
  status: z.enum(HOLD_STATUSES),
  caller: z.string(),
  capability: z.string(),
  summary: z.string().describe("What it would do"),
  reasons: z.array(z.string()).describe("Why it is held"),
  jobId: z.string().describe("For job_status, once it is released"),
  createdAt: z.string(),
  expiresAt: z.string(),
  signer: z.string().nullable().describe("Who approved or vetoed it"),
  refusal: z.string().nullable().describe("Why its release was refused"),
});

function viewHold(hold: Hold, context: Context): z.output<typeof holdView> {
  const { id, status, caller, capability, summary, reasons, jobId, signer = null, refusal } = hold;
  return {
    holdId: id,
    status,
    caller: holderOf(caller),
    capability,
    summary,
    reasons,
    jobId,
    createdAt: new Date(hold.createdAt).toISOString(),
    expiresAt: new Date(hold.expiresAt).toISOString(),
    signer,
    refusal: refusal === undefined ? null : forCaller(refusal, context),
  };
}

export async function requireHold({ store }: Cell, id: string): Promise<Hold> {
  const hold = await holdsOf(store).find(id);
  if (hold === undefined) throw new FogaError(`There is no hold ${id}.`, { next: "hold_list shows those there are." });
  return hold;
}

export const holdList = read({
  name: "hold_list",
  title: "Held acts",
  description: "Your acts that wait, or waited, for the owner's or the guardian's approval, newest first.",
  ercs: [],
  visibility: "caller",
  input: z.strictObject({
    status: z.enum(HOLD_STATUSES).optional().describe("Only those with this status, such as waiting"),
    limit: z.int().min(1).max(500).default(50).describe("How many"),
  }),
  output: z.object({ holds: z.array(holdView) }),

  async read(query, context) {
    const { cell, caller } = context;
    const holds = await holdsOf(cell.store).list({
      ...query,
      caller: sees(caller, "operator") ? undefined : caller.id,
    });
    return { holds: holds.map((hold) => viewHold(hold, context)) };
  },
});

export const holdStatus = read({
  name: "hold_status",
  title: "Hold status",
  description:
    "One held act of yours. After an answer of `held`, tell your user, and call this with waitSeconds until the status " +
    "is neither waiting nor approved. If it is released, job_status has its result. Null if you have no such hold.",
  ercs: [712],
  visibility: "caller",
  input: z.strictObject({
    holdId,
    waitSeconds: z.int().min(0).max(20).default(0).describe("How long to wait for it to end"),
  }),
  output: holdView
    .extend({
      input: z.unknown(),
      preview: z.unknown().describe("The output of its simulation"),
      toSign: z.object({ approve: z.unknown(), veto: z.unknown() }).describe("For eth_signTypedData_v4"),
    })
    .nullable(),

  async read({ holdId, waitSeconds }, context) {
    const { cell, caller } = context;
    const until = Date.now() + waitSeconds * 1000;
    const found = await holdsOf(cell.store).find(holdId);
    if (found === undefined || !seesRecordOf(caller, found.caller.id)) return null;

    // Another process may rule on it, so only the store can tell.
    let hold = found;
    while (isOpenHold(hold) && Date.now() < until) hold = await sleep(POLL_MS).then(() => requireHold(cell, holdId));
    const toSign = { approve: rulingOn(hold, "approve", cell), veto: rulingOn(hold, "veto", cell) };
    return { ...viewHold(hold, context), input: hold.input, preview: hold.preview, toSign };
  },
});
