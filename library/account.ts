// A cell's account without a node: its birth, its permissions and its signatures.

export { cellActor } from "../core/cell/actor.ts";
export { ETHER, OPERATOR_GAS } from "../core/cell/caps.ts";
export { planCell } from "../core/cell/creation.ts";
export { Permit, permit } from "../core/cell/permissions.ts";
export { SCOPE_GROUPS } from "../core/cell/scope.ts";
export {
  registerSignedSpend,
  setSigningRule,
  signAsOperator,
  signAsOwner,
  signMessageAsOwner,
} from "../core/cell/signatures.ts";
export { permissionsOf, safetyOf } from "../core/cell/status.ts";
export { birth } from "../core/flows/birth.ts";
