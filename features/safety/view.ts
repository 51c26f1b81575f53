import { type Hex, zeroHash } from "viem";
import { z } from "zod";
import type { CellAccount } from "../../core/cell/contracts.ts";
import { BindingState, namesIn, namesOf, Reason, Restriction, Verdict } from "../../core/standards/safety/types.ts";
import type { World } from "../../core/world/world.ts";
import { hash, integer } from "../../node/fields.ts";

/** The standard's restrictions, as capabilities spell them. */
export const RESTRICTIONS = {
  noNewRisk: Restriction["no-new-risk"],
  shrink: Restriction.shrink,
  essentialOnly: Restriction["essential-only"],
  deriskOnly: Restriction["derisk-only"],
  fullStop: Restriction["full-stop"],
};

export const restrictions = z.array(z.enum(namesOf(RESTRICTIONS)));
export const bindingState = z.string().describe("Active, Suspended or Terminated");
export const verdict = z.string().describe("Satisfied, NotSatisfied or Unknown. The cell acts only while Satisfied");

export const safetyView = z.object({
  verdict,
  reasons: z.array(z.string()).describe("Why it is not Satisfied"),
  restrictions,
  bindings: z.array(
    z.object({
      bindingId: hash,
      state: bindingState,
      restrictions,
      validUntil: integer.describe("Unix time, or 0 for no end"),
    }),
  ),
});

export async function readBinding({ safety }: World, bindingId: Hex) {
  const { state, restrictions, validUntil } = await safety.bindings.read("bindingOf", [bindingId]);
  return {
    bindingId,
    state: BindingState.nameOf(state),
    restrictions: namesIn(RESTRICTIONS, restrictions),
    validUntil,
  };
}

export const presentedBy = async (account: CellAccount) =>
  (await account.read("presentedBindings")).filter((bindingId) => bindingId !== zeroHash);

export async function readSafety(world: World, account: CellAccount): Promise<z.output<typeof safetyView>> {
  const [[verdict, reasons, masks], presented] = await Promise.all([
    account.read("safetyStatus"),
    presentedBy(account),
  ]);
  const inForce = masks.reduce((all, mask) => all | mask, 0);
  return {
    verdict: Verdict.nameOf(verdict),
    reasons: reasons.filter((reason) => reason !== Reason.None).map(Reason.nameOf),
    restrictions: namesIn(RESTRICTIONS, inForce),
    bindings: await Promise.all(presented.map((bindingId) => readBinding(world, bindingId))),
  };
}
