import type { Locate } from "../../chain/contract.ts";
import { IdentityRegistryAbi } from "../../generated/abis/IdentityRegistry.ts";
import { ReputationRegistryAbi } from "../../generated/abis/ReputationRegistry.ts";
import { ValidationRegistry8004Abi } from "../../generated/abis/ValidationRegistry8004.ts";

/** ERC-8004: the agents, what their clients say of them, and what their validators found. */
export const identityContracts = (locate: Locate) => ({
  registry: locate("identity8004", IdentityRegistryAbi),
  reputation: locate("8004/ReputationRegistry", ReputationRegistryAbi),
  validation: locate("8419/ValidationRegistry8004", ValidationRegistry8004Abi),
});

export type IdentityContracts = ReturnType<typeof identityContracts>;
export type IdentityRegistry = IdentityContracts["registry"];
