import { z } from "zod";
import { inEther } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import { deliverCall } from "../../core/flows/service-call.ts";
import { SkillError } from "../../core/sandbox/executor.ts";
import { QUICKJS_PROFILE } from "../../core/sandbox/manifest.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { hash, wei } from "../../node/fields.ts";
import { forNow, type Gate } from "../../node/gate.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { executeHeld } from "../skills/execute.ts";
import { committedPackage } from "../skills/packages.ts";
import { endingOf } from "../skills/run-jobs.ts";
import { callId, requireCall } from "./calls.ts";
import { keepPrivately, requestOf, requireOrder, saveOrder } from "./orders.ts";
import { requireFunded } from "./selling.ts";

declare module "../../node/gate.ts" {
  interface Effects {
    /** The ether that a service call would bring in. */
    earns?: bigint;
  }
}

/** To deliver, charge, release and withdraw. */
const GAS_OF_A_SALE = 350_000n;

async function requireUnserved(cell: Cell, id: bigint) {
  const { call, now } = await requireCall(cell, id, "provider");
  if (call.deliveredAt > 0n) throw new FogaError(`Call ${id} has been delivered already.`);
  const order = await requireOrder(cell, call);
  await requireFunded(cell, call);
  if (now > (order.lapsesAt ?? now)) throw new FogaError(`The client has given up call ${id}.`);
  return { call, order };
}

export const serviceRun = write({
  name: "service_run",
  title: "Run the skill for a call",
  description:
    "Runs the skill that a client has ordered, and keeps the answer back. Nothing goes on chain, and a run that " +
    "fails is not charged. Next, service_deliver. A running node does both by itself.",
  ercs: [8471, 8338],
  visibility: "operator",
  input: z.strictObject({ callId }),
  output: z.object({ answerHash: hash.nullable(), failure: z.string().nullable() }),
  jobIdOf: recurring("service_run"),

  async plan({ callId: id }, { cell }) {
    const { call, order } = await requireUnserved(cell, id);
    if (order.answerHash) throw new FogaError(`Call ${id} has its answer.`, { next: "Call service_deliver." });

    const { skill, input } = await requestOf(cell, order);
    const isOutsideRun = (await committedPackage(cell, skill)).entry.profile !== QUICKJS_PROFILE;
    // The budget has its say here, so that work which is done can always be charged for.
    const effects = { task: { skill, input, packageHash: call.committedVersion }, gas: GAS_OF_A_SALE };
    return { terms: { call, order, createdAt: Date.now() }, effects: { ...effects, isOutsideRun, earns: call.price } };
  },

  async conclude(terms, { cell }) {
    const { call, order } = terms;
    const { skill, input } = await requestOf(cell, order);
    try {
      const { answer, packageHash } = await executeHeld(cell, skill, input);
      if (packageHash !== call.committedVersion) throw new SkillError("refused", `${skill} has just been updated.`);
      const answerHash = await keepPrivately(cell, call, answer);
      await saveOrder(cell, call, { answerHash });
      return { answerHash, failure: null };
    } catch (error) {
      if (!(error instanceof SkillError)) throw endingOf(error, terms);
      await saveOrder(cell, call, { refusal: error.message });
      return { answerHash: null, failure: error.message };
    }
  },

  preview: () => ({ answerHash: null, failure: null }),
});

export const serviceDeliver = write({
  name: "service_deliver",
  title: "Deliver a call and charge for it",
  description:
    "After service_run: declares the call served and charges its price, in one transaction. Only then can the client " +
    "fetch the answer. The charge is held for the dispute period, after which service_settle pays it.",
  ercs: [8471],
  visibility: "operator",
  input: z.strictObject({ callId }),
  output: z.object({ charged: wei, ...sent }),
  jobIdOf: recurring("service_deliver"),

  async plan({ callId: id }, { cell }) {
    const { call, order } = await requireUnserved(cell, id);
    if (!order.answerHash) throw new FogaError(`Call ${id} has no answer yet.`, { next: "Call service_run." });
    return { terms: call, effects: { isDue: true } };
  },

  flow: ({ callId: id, committedVersion }, { by, cell }) =>
    deliverCall(by, cell.world.disputes, { callId: id, declaredVersion: committedVersion }),

  async conclude(call, done) {
    await saveOrder(done.cell, call, { isCharged: true });
    return { charged: call.price, ...sentBy(done) };
  },

  preview: ({ price }, { jobId }) => ({ charged: price, ...unsent(jobId) }),
});

export const profitGate: Gate = {
  name: "profit",
  async check({ effects: { earns }, likelyFees }) {
    if (earns === undefined || earns > likelyFees) return undefined;
    return forNow(
      `The price of ${inEther(earns)} does not cover the fees of earning it, about ${inEther(likelyFees)}.`,
    );
  },
};
