import type { Locate } from "../../chain/contract.ts";
import { AUFAssertionRegistryAbi } from "../../generated/abis/AUFAssertionRegistry.ts";
import { AUFUnitRegistryAbi } from "../../generated/abis/AUFUnitRegistry.ts";

export const unitsContracts = (locate: Locate) => ({
  registry: locate("8454/AUFUnitRegistry", AUFUnitRegistryAbi),
  assertions: locate("8454/AUFAssertionRegistry", AUFAssertionRegistryAbi),
});

export type UnitsContracts = ReturnType<typeof unitsContracts>;
