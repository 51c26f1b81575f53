import type { Hex } from "viem";
import type { Actor } from "../chain/actor.ts";
import { inlineUri } from "../formats/data-uri.ts";
import type { MeasurementReceipt } from "../measurement/measure.ts";
import { METHOD, METHOD_HASH } from "../measurement/method.ts";
import { METHOD_DESCRIPTOR, observationInput } from "../standards/units/assertions.ts";
import type { UnitsContracts } from "../standards/units/contracts.ts";
import type { Flow } from "./flow.ts";

/** Publishes the method that receipts cite. A registry takes it once, from anyone. */
export function* registerMethod(by: Actor, { assertions }: UnitsContracts): Flow<void> {
  const register = assertions.call("registerDescriptor", [METHOD_HASH, METHOD_DESCRIPTOR, inlineUri(METHOD)]);
  yield { by, calls: { register } };
}

/** Puts a receipt on chain, as an observation of the unit and the window that it names. */
export function* assertMeasurement(
  by: Actor,
  { assertions }: UnitsContracts,
  receipt: MeasurementReceipt,
): Flow<{ assertionId: Hex }> {
  const { subject, window } = receipt;
  const input = observationInput(
    { unitId: BigInt(subject.unitId), version: subject.version },
    { start: BigInt(window.from), end: BigInt(window.to) },
    receipt,
  );
  const landed = yield { by, calls: { assert: assertions.call("assertStatement", [input]) } };
  return { assertionId: assertions.event("Asserted", landed).assertionId };
}
