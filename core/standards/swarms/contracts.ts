import type { Address } from "viem";
import { Contract, type Locate } from "../../chain/contract.ts";
import type { Reader } from "../../chain/reader.ts";
import { AllowlistEligibilityAbi } from "../../generated/abis/AllowlistEligibility.ts";
import { ERC8004EligibilityAbi } from "../../generated/abis/ERC8004Eligibility.ts";
import { IdentityStateEligibilityAbi } from "../../generated/abis/IdentityStateEligibility.ts";
import { IEligibilityAbi } from "../../generated/abis/IEligibility.ts";
import { SwarmAccountAbi } from "../../generated/abis/SwarmAccount.ts";
import { SwarmDecisionAdapterAbi } from "../../generated/abis/SwarmDecisionAdapter.ts";
import { SwarmRegistryAbi } from "../../generated/abis/SwarmRegistry.ts";
import { SwarmTenderAdapterAbi } from "../../generated/abis/SwarmTenderAdapter.ts";

export const swarmsContracts = (locate: Locate) => ({
  registry: locate("8447/SwarmRegistry", SwarmRegistryAbi),
  tenderAdapter: locate("8447/SwarmTenderAdapter", SwarmTenderAdapterAbi),
  allowlist: locate("8447/AllowlistEligibility", AllowlistEligibilityAbi),
  agentEligibility: locate("8447/ERC8004Eligibility", ERC8004EligibilityAbi),
  livenessEligibility: locate("8447/IdentityStateEligibility", IdentityStateEligibilityAbi),
});

export type SwarmsContracts = ReturnType<typeof swarmsContracts>;

// A swarm's own contracts are deployed when it needs them, so they are not in a world's address book.

export const swarmAccountAt = (reader: Reader, address: Address) => new Contract(reader, SwarmAccountAbi, address);

export const decisionAdapterAt = (reader: Reader, address: Address) =>
  new Contract(reader, SwarmDecisionAdapterAbi, address);

export const eligibilityAt = (reader: Reader, address: Address) => new Contract(reader, IEligibilityAbi, address);

export type SwarmAccount = ReturnType<typeof swarmAccountAt>;
export type DecisionAdapter = ReturnType<typeof decisionAdapterAt>;
export type Eligibility = ReturnType<typeof eligibilityAt>;
