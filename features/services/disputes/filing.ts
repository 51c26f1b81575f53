import { zeroHash } from "viem";
import { z } from "zod";
import { FogaError } from "../../../core/errors.ts";
import { fileDispute } from "../../../core/flows/dispute.ts";
import { refundClaim } from "../../../core/standards/disputes/claims.ts";
import { type Recourse, timeToFile } from "../../../core/standards/disputes/recourse.ts";
import { write } from "../../../node/capability.ts";
import type { Cell } from "../../../node/cell.ts";
import { hash, integer } from "../../../node/fields.ts";
import { recurring } from "../../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../../node/sent.ts";
import { callId, type IndexedCall, requireCall } from "../calls.ts";
import { type Order, requireOrder, termsOf } from "../orders.ts";

/** The last second in which the cell can dispute a delivery to it. */
export const fileBy = ({ deliveredAt, disputePeriod }: IndexedCall, { recourse }: Pick<Order, "recourse">) =>
  recourse && deliveredAt > 0n ? deliveredAt + timeToFile(recourse, disputePeriod) : undefined;

/** A delivery falls under the binding of its own time, and the escrow's admin may have made a new one since the opening. */
async function recourseFor({ world }: Cell, call: IndexedCall, { recourse }: Order): Promise<Recourse> {
  const { escrow, registry, policies } = world.disputes;
  const bindingId = await escrow.read("bindingId");
  const { policyId, createdAt } = await registry.read("getBinding", [bindingId]);
  if (recourse && createdAt > call.deliveredAt) return recourse;
  return { bindingId, policyId, track: await policies.read("trackOf", [policyId]) };
}

export const disputeFile = write({
  name: "dispute_file",
  title: "Dispute a delivery",
  description:
    "Claims the refund of a call that this cell bought, and puts the question to the escrow's council. Next, give the " +
    "judges dispute_add_evidence. A running node then takes the case to its end, and collects any refund.",
  ercs: [8471, 8436],
  visibility: "operator",
  isWayOut: true,
  input: z.strictObject({
    callId,
    complaint: z
      .enum(["quality", "performance", "version"])
      .describe("The answer is not what was agreed, there was none, or another package served the call"),
  }),
  output: z.object({ caseId: hash, issueId: hash, decisionDeadline: integer, ...sent }),
  jobIdOf: recurring("dispute_file"),

  async plan({ callId: id, complaint }, { cell }) {
    const { call, now } = await requireCall(cell, id, "client");
    if (call.deliveredAt === 0n) {
      throw new FogaError(`Call ${id} has not been delivered, and a charge without a delivery comes back by itself.`);
    }
    if (call.endTx !== null) throw new FogaError(`Call ${id} is ${call.state}, so no ruling could refund it.`);

    const order = await requireOrder(cell, call);
    const recourse = await recourseFor(cell, call, order);
    const late = now - (fileBy(call, { recourse }) ?? now);
    if (late > 0n) throw new FogaError(`The time to dispute call ${id} ended ${late} s ago.`);
    return { terms: { recourse, callId: id, terms: termsOf(call, order), complaint }, effects: { isDue: true } };
  },

  flow: (grievance, { by, cell: { world } }) => fileDispute(by, world.disputes, refundClaim(world.disputes, grievance)),
  conclude: async (_, done) => ({ ...done.outcome, ...sentBy(done) }),
  preview: (_, { jobId }) => ({ caseId: zeroHash, issueId: zeroHash, decisionDeadline: 0n, ...unsent(jobId) }),
});
