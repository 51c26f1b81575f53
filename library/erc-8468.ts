// ERC-8468: safety specifications, and an account's binding to one.

export { CELL_SPECIFICATION, cellBinding, requirementFor } from "../core/cell/covenant.ts";
export { safetyOf } from "../core/cell/status.ts";
export { adoptBinding, registerSpecification, resumeBinding, suspendBinding } from "../core/flows/guarding.ts";
export { bindingInputOf } from "../core/standards/safety/binding.ts";
export { parseParameters, parseSpecification, readSpecification } from "../core/standards/safety/documents.ts";
export {
  bindingIdOf,
  requirementIdOf,
  scopeKeyOf,
  specIdOf,
  subjectKeyOf,
} from "../core/standards/safety/identifiers.ts";
