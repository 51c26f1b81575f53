import type { Locate } from "../../chain/contract.ts";
import { ARDOnchainRegistryAbi } from "../../generated/abis/ARDOnchainRegistry.ts";

/** The adapters are left out: the registry asks them, and answers for them. */
export const discoveryContracts = (locate: Locate) => ({
  registry: locate("8444/ARDOnchainRegistry", ARDOnchainRegistryAbi),
});

export type DiscoveryContracts = ReturnType<typeof discoveryContracts>;
