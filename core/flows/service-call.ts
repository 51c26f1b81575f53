import { type Hex, isAddressEqual } from "viem";
import type { Actor } from "../chain/actor.ts";
import { type Calls, deployment, type Landed } from "../chain/call.ts";
import { Contract } from "../chain/contract.ts";
import { FogaError } from "../errors.ts";
import type { NameIn } from "../formats/enumeration.ts";
import type { DisputesContracts } from "../standards/disputes/contracts.ts";
import type { SettlementState } from "../standards/disputes/enums.ts";
import { type Recourse, timeToFile } from "../standards/disputes/recourse.ts";
import { type ServiceTerms, termsDocument } from "../standards/disputes/service-calls.ts";
import type { ServicePolicy } from "../standards/disputes/service-policy.ts";
import { deploy } from "./deploy.ts";
import type { Flow } from "./flow.ts";

/** Deploys an escrow of which `by`, a bare key, is the admin. Gives the contracts with it in place of the world's. */
export function* deployEscrow(by: Actor, disputes: DisputesContracts): Flow<DisputesContracts> {
  const { registry, escrow } = disputes;
  const address = yield* deploy(by, "deploy", deployment("ADRFServiceEscrow", [registry.address]));
  return { ...disputes, escrow: new Contract(escrow.reader, escrow.abi, address) };
}

/** Registers a service policy and, as the escrow's admin, commits the escrow to it. */
export function* bindEscrow(
  admin: Actor,
  { policies, registry, escrow }: DisputesContracts,
  { spec, binding }: ServicePolicy,
): Flow<Recourse> {
  const calls = { policy: policies.call("registerPolicy", [spec]), bind: escrow.call("bindTo", [binding]) };
  const { bindingId, policyId } = registry.event("BindingRegistered", yield { by: admin, calls });
  return { bindingId, policyId, track: spec.track };
}

type Order = {
  terms: ServiceTerms;
  /** From `readRecourse`. */
  recourse: Recourse;
  /** What to add to the client's balance first. By default, the price. */
  deposit?: bigint;
};

/**
 * Opens a call as its client. Terms that leave no time to dispute the delivery are refused.
 *
 * @example
 * const recourse = await readRecourse(world.disputes);
 * const { callId } = await runFlow("order.7", openCall(client, world.disputes, { terms, recourse }));
 */
export function* openCall(
  client: Actor,
  { escrow }: DisputesContracts,
  { terms, recourse, deposit = terms.price }: Order,
): Flow<{ callId: bigint }> {
  const { provider, price, committedVersion, disputePeriod } = terms;
  if (!isAddressEqual(terms.client, client.address)) {
    throw new FogaError(`The terms name ${terms.client} as the client, but ${client.address} is opening the call.`);
  }
  if (timeToFile(recourse, disputePeriod) <= 0n) {
    const { maxTotalDuration, enactmentMargin } = recourse.track;
    throw new FogaError(`A dispute period of ${disputePeriod} s leaves no time to dispute the delivery.`, {
      next: `Add the time that you want for filing to the ${maxTotalDuration + enactmentMargin} s that a case may take.`,
    });
  }

  const termsHash = termsDocument(escrow.reader.chainId, terms).hash;
  const funding: Calls = deposit > 0n ? { deposit: escrow.call("deposit", [], { value: deposit }) } : {};
  const open = escrow.call("openCall", [provider, price, termsHash, committedVersion, disputePeriod]);
  return { callId: escrow.event("CallOpened", yield { by: client, calls: { ...funding, open } }).callId };
}

/**
 * Declares a call served and charges for it, as its provider. Hand the result over only afterwards: until the charge
 * the client is free to withdraw its balance.
 */
export function* deliverCall(
  provider: Actor,
  { escrow }: DisputesContracts,
  { callId, declaredVersion }: { callId: bigint; declaredVersion: Hex },
): Flow<{ chargedAt: bigint }> {
  const calls = { deliver: escrow.call("deliver", [callId, declaredVersion]), settle: escrow.call("settle", [callId]) };
  return { chargedAt: escrow.event("Settled", yield { by: provider, calls }).at };
}

/** `moved` is null when nothing did: the call succeeds even if it is early, or nothing is held. */
type Release = { moved: Exclude<NameIn<typeof SettlementState>, "Held"> | null; landed: Landed };

/** Ends the hold on a call's charge, once its dispute period is over. Anyone may. */
export function* releaseCall(by: Actor, { escrow }: DisputesContracts, callId: bigint): Flow<Release> {
  const landed = yield { by, calls: { release: escrow.call("release", [callId]) } };
  const moved = (["Released", "Refunded"] as const).find((event) => escrow.events(event, landed).length > 0);
  return { moved: moved ?? null, landed };
}
