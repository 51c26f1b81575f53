import type { Address } from "viem";
import { Contract, type Locate } from "../../chain/contract.ts";
import type { Reader } from "../../chain/reader.ts";
import { ACDFPolicyRegistryAbi } from "../../generated/abis/ACDFPolicyRegistry.ts";
import { ACDFRegistryAbi } from "../../generated/abis/ACDFRegistry.ts";
import { ACDFTaskTenderAdapterAbi } from "../../generated/abis/ACDFTaskTenderAdapter.ts";

export const decisionsContracts = (locate: Locate) => ({
  policies: locate("8436/ACDFPolicyRegistry", ACDFPolicyRegistryAbi),
  registry: locate("8436/ACDFRegistry", ACDFRegistryAbi),
});

export type DecisionsContracts = ReturnType<typeof decisionsContracts>;

/** Each policy has an adapter of its own, so adapters are not in a world's address book. */
export const tenderAdapterAt = (reader: Reader, address: Address) =>
  new Contract(reader, ACDFTaskTenderAdapterAbi, address);

export type TenderAdapter = ReturnType<typeof tenderAdapterAt>;
