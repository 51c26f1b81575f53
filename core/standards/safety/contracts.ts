import type { Locate } from "../../chain/contract.ts";
import { ASFBindingRegistryAbi } from "../../generated/abis/ASFBindingRegistry.ts";
import { ASFSpecificationRegistryAbi } from "../../generated/abis/ASFSpecificationRegistry.ts";

/** ERC-8468: safety specifications, and who has bound itself to them. */
export const safetyContracts = (locate: Locate) => ({
  specifications: locate("8468/ASFSpecificationRegistry", ASFSpecificationRegistryAbi),
  bindings: locate("8468/ASFBindingRegistry", ASFBindingRegistryAbi),
});

export type SafetyContracts = ReturnType<typeof safetyContracts>;
