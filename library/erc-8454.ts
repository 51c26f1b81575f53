// ERC-8454: units, and what is asserted of them.

export { assertMeasurement, registerMethod } from "../core/flows/measuring.ts";
export { measure } from "../core/measurement/measure.ts";
export { chargeRef, rewardRef } from "../core/measurement/payments.ts";
export { checkMeasurements, readMeasurement } from "../core/measurement/resolver.ts";
export { readAcknowledgments } from "../core/standards/units/acknowledgments.ts";
export { assertionTypedData, isCurrent, observationInput } from "../core/standards/units/assertions.ts";
export { characterizationInput, readCharacterization } from "../core/standards/units/characterizations.ts";
export { claimsIn } from "../core/standards/units/claims.ts";
export { readUnitTree } from "../core/standards/units/containment.ts";
export { cellUnit, skillUnit, swarmUnit } from "../core/standards/units/definitions.ts";
export { assertionIdOf } from "../core/standards/units/identifiers.ts";
export { readObservation } from "../core/standards/units/observations.ts";
export { areComparable, readValuation } from "../core/standards/units/read-valuation.ts";
export { valuationInput } from "../core/standards/units/receipts.ts";
export { subjectOf } from "../core/standards/units/statements.ts";
export { publishVersion, readUnit, registeredUnitIds, registerUnit } from "../core/standards/units/units.ts";
export {
  conditionalPayoff,
  finiteHorizonDcf,
  netEquity,
  realizedNetCashFlow,
  roundedTo,
} from "../core/standards/units/valuation.ts";
