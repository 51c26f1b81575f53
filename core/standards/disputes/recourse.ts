import { type Address, type Hex, isAddressEqual, zeroHash } from "viem";
import { min } from "../../amounts.ts";
import { FogaError } from "../../errors.ts";
import type { DisputesContracts } from "./contracts.ts";
import { AcceptanceMode, ObligationKind, QuestionType, SilenceRule } from "./enums.ts";
import { EFFECT_REFUND, RESULT_PROFILE_V1 } from "./identifiers.ts";
import type { Track } from "./policy.ts";

/** The binding under which an escrow's client can win a refund, and that binding's timetable. */
export type Recourse = { bindingId: Hex; policyId: Hex; track: Track };

/** What the escrow now promises its clients. It raises an error where that is less than a refund as of right. */
export async function readRecourse({
  escrow,
  registry,
  policies,
  bridge,
  versionVerifier,
}: DisputesContracts): Promise<Recourse> {
  const refusal = (cause: string) =>
    new FogaError(`A call through the escrow at ${escrow.address} could not be disputed: ${cause}.`, {
      next: "Use another escrow, or have its admin bind it to a service policy, as `foga world court` does.",
    });

  const bindingId = await escrow.read("bindingId");
  if (bindingId === zeroHash) throw refusal("it is bound to no policy");

  const { policyId, revoked, validUntil, mode, scopeKey } = await registry.read("getBinding", [bindingId]);
  if (revoked) throw refusal("its binding is revoked");
  if (validUntil !== 0n) throw refusal("its binding can lapse before a delivery");
  if (scopeKey !== zeroHash) throw refusal("its binding covers one call only");
  if (mode !== AcceptanceMode.PRE_COMMIT) throw refusal("the provider would be free to refuse a hearing");

  const [refunds, track, [, , , , , , resultProfile]] = await Promise.all([
    registry.read("isAuthorizedEffect", [bindingId, EFFECT_REFUND]),
    policies.read("trackOf", [policyId]),
    policies.read("policyHeader", [policyId]),
  ]);
  if (!refunds) throw refusal("its binding allows no refund");
  if (resultProfile !== RESULT_PROFILE_V1) throw refusal("its policy's results follow an unknown profile");
  if (track.silenceRule === SilenceRule.NOT_SUSTAIN) throw refusal("the provider would win by keeping silent");

  const asks = async (qType: number, { address }: { address: Address }) => {
    const [, { method }] = await policies.read("findMethod", [policyId, ObligationKind.result, qType]);
    return isAddressEqual(method, address);
  };
  const [judges, compares] = await Promise.all([
    asks(QuestionType.JUDGED, bridge),
    asks(QuestionType.FORMAL, versionVerifier),
  ]);
  if (!judges) throw refusal("its policy puts no complaint before a council");
  if (!compares) throw refusal("its policy does not compare declared versions");
  return { bindingId, policyId, track };
}

/**
 * The seconds after a delivery in which it can be disputed. It is often well under the policy's filing window, because
 * the longest case and its margin must still fit in what is left of the dispute period.
 */
export const timeToFile = ({ track }: Recourse, disputePeriod: bigint) =>
  min(track.filingWindow, disputePeriod - track.maxTotalDuration - track.enactmentMargin);
