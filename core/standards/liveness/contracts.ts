import type { Locate } from "../../chain/contract.ts";
import { AIDRegistryAbi } from "../../generated/abis/AIDRegistry.ts";

/** ERC-8434: which addresses are live identities. */
export const livenessContracts = (locate: Locate) => ({ registry: locate("8434/AIDRegistry", AIDRegistryAbi) });

export type LivenessContracts = ReturnType<typeof livenessContracts>;
export type LivenessRegistry = LivenessContracts["registry"];
