import type { Hex } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { resumeBinding, suspendBinding } from "../../core/flows/guarding.ts";
import { keccakText } from "../../core/formats/json.ts";
import { maskOf, namesIn, Restriction } from "../../core/standards/safety/types.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { hash } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";
import { bindingState, presentedBy, RESTRICTIONS, readBinding, restrictions } from "./view.ts";

const reason = z.string().trim().min(1).max(1000).describe("Why. The job keeps the text, and the chain its hash");

export const guardianSuspend = write({
  name: "guardian_suspend",
  title: "Suspend the cell",
  description:
    "Stops the cell on chain, whoever holds its operator's key. By default it can still collect what it is owed; " +
    "fullStop ends that too. A further call can only tighten the stop, and guardian_resume lifts it.",
  ercs: [8468],
  visibility: "operator",
  admin: "guardian",
  input: z.strictObject({
    reason,
    restrictions: z
      .array(z.enum(["noNewRisk", "deriskOnly", "fullStop"]))
      .min(1)
      .max(3)
      .default(["noNewRisk", "deriskOnly"])
      .describe("Without deriskOnly, or with fullStop, the cell can do nothing at all"),
    response: hash.optional().describe("The hash of an ERC-8468 intervention-response document"),
  }),
  output: z.object({ bindingId: hash, restrictions, state: bindingState, txHash: z.string() }),
  jobIdOf: recurring("guardian_suspend"),

  async plan({ reason, restrictions, response }, { cell }) {
    const binding = await readBinding(cell.world, await presentedBinding(cell));
    const mask = maskOf(RESTRICTIONS, [...binding.restrictions, ...restrictions]);
    const terms = { bindingId: binding.bindingId, mask, reasonRef: keccakText(reason), responseRef: response };
    return { terms, effects: {} };
  },

  flow: ({ mask, ...suspension }, { cell, key }) =>
    suspendBinding(key, cell.world.safety, { ...suspension, restrictions: namesIn(Restriction, mask) }),

  async conclude({ bindingId }, { cell, txHash }) {
    const { restrictions, state } = await readBinding(cell.world, bindingId);
    // A job that was interrupted may be finished long after its transaction.
    if (state === "Active") throw new FogaError(`The suspension in ${txHash} has since been lifted. Suspend again.`);
    return { bindingId, restrictions, state, txHash };
  },

  preview: ({ bindingId, mask }) => ({
    bindingId,
    restrictions: namesIn(RESTRICTIONS, mask),
    state: "Suspended",
    txHash: "0x",
  }),
});

export const guardianResume = write({
  name: "guardian_resume",
  title: "Resume the cell",
  description: "Lifts the guardian's suspension, so that the cell can act again.",
  ercs: [8468],
  visibility: "operator",
  admin: "guardian",
  input: z.strictObject({ reason }),
  output: z.object({ bindingId: hash, state: bindingState, txHash: z.string() }),
  jobIdOf: recurring("guardian_resume"),

  async plan({ reason }, { cell }) {
    const { bindingId, state } = await readBinding(cell.world, await stoppedBinding(cell));
    if (state !== "Suspended") {
      const next = state === "Terminated" ? "To lift a stop, suspend and resume a binding that holds." : undefined;
      throw new FogaError(`The binding ${bindingId} is ${state}, so there is nothing to resume.`, { next });
    }
    return { terms: { bindingId, reasonRef: keccakText(reason) }, effects: {} };
  },

  flow: (terms, { cell, key }) => resumeBinding(key, cell.world.safety, terms),

  async conclude({ bindingId }, { cell, txHash }) {
    return { bindingId, state: (await readBinding(cell.world, bindingId)).state, txHash };
  },

  preview: ({ bindingId }) => ({ bindingId, state: "Active", txHash: "0x" }),
});

async function presentedBinding({ account }: Cell): Promise<Hex> {
  const [bindingId] = await presentedBy(account);
  if (bindingId === undefined) throw new FogaError("The cell presents no binding, so it can already do nothing.");
  return bindingId;
}

/** A stop outlasts the binding that it was made on, and only resuming that binding lifts it. */
async function stoppedBinding(cell: Cell): Promise<Hex> {
  const { bindings } = cell.world.safety;
  const presented = await presentedBinding(cell);
  const { adopter, subjectKey, specRegistry, specId } = await bindings.read("bindingOf", [presented]);
  const stop = await bindings.read("stopOf", [
    adopter,
    subjectKey,
    specRegistry,
    specId,
    cell.config.identity.guardian,
  ]);
  return stop.restrictions === 0 ? presented : stop.bindingId;
}
