import type { Address } from "viem";
import { Contract, type Locate } from "../../chain/contract.ts";
import type { Reader } from "../../chain/reader.ts";
import { Groth16KYAVerifierAdapterAbi } from "../../generated/abis/Groth16KYAVerifierAdapter.ts";
import { Groth16PredicateKYAVerifierAdapterAbi } from "../../generated/abis/Groth16PredicateKYAVerifierAdapter.ts";
import { Groth16VerifierAbi } from "../../generated/abis/Groth16Verifier.ts";
import { KYABridge8004Abi } from "../../generated/abis/KYABridge8004.ts";
import { KYAPolicyRegistryAbi } from "../../generated/abis/KYAPolicyRegistry.ts";
import { KYARegistryAbi } from "../../generated/abis/KYARegistry.ts";
import { KYASchemeRegistryAbi } from "../../generated/abis/KYASchemeRegistry.ts";

export const standingContracts = (locate: Locate) => ({
  schemes: locate("8419/KYASchemeRegistry", KYASchemeRegistryAbi),
  registry: locate("8419/KYARegistry", KYARegistryAbi),
  policies: locate("8419/KYAPolicyRegistry", KYAPolicyRegistryAbi),
  bridge: locate("8419/KYABridge8004", KYABridge8004Abi),
  /** Verifies the credential circuit's proofs. Each issuer set has its own adapter in front of it. */
  groth16: locate("8419/Groth16Verifier", Groth16VerifierAbi),
});
export type StandingContracts = ReturnType<typeof standingContracts>;

export const credentialAdapterAt = (reader: Reader, address: Address) =>
  new Contract(reader, Groth16KYAVerifierAdapterAbi, address);

export const predicateAdapterAt = (reader: Reader, address: Address) =>
  new Contract(reader, Groth16PredicateKYAVerifierAdapterAbi, address);

export const groth16At = (reader: Reader, address: Address) => new Contract(reader, Groth16VerifierAbi, address);
