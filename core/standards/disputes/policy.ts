import { type ContractFunctionArgs, encodeAbiParameters, getAbiItem, type Hex, keccak256 } from "viem";
import { ADRFPolicyRegistryAbi } from "../../generated/abis/ADRFPolicyRegistry.ts";
import type { DisputesContracts } from "./contracts.ts";

export type PolicySpec = ContractFunctionArgs<typeof ADRFPolicyRegistryAbi, "pure", "policyIdOf">[0];
export type Track = PolicySpec["track"];

export function policyIdOf(spec: PolicySpec): Hex {
  const { inputs } = getAbiItem({ abi: ADRFPolicyRegistryAbi, name: "policyIdOf" });
  return keccak256(encodeAbiParameters(inputs, [spec]));
}

/** A registered policy, put together again from the standard's getters. Null if there is none under this id. */
export async function readPolicy({ policies }: DisputesContracts, policyId: Hex): Promise<PolicySpec | null> {
  if (!(await policies.read("policyExists", [policyId]))) return null;

  const all = async <T>(count: Promise<bigint>, read: (index: number) => Promise<T>) =>
    Promise.all(Array.from({ length: Number(await count) }, (_, index) => read(index)));
  const [header, track, methods, effects] = await Promise.all([
    policies.read("policyHeader", [policyId]),
    policies.read("trackOf", [policyId]),
    all(policies.read("methodCount", [policyId]), (index) => policies.read("methodOf", [policyId, index])),
    all(policies.read("effectCount", [policyId]), (index) => policies.read("effectOf", [policyId, index])),
  ]);

  const [
    family,
    version,
    previous,
    updateAuthority,
    objectKind,
    standing,
    resultProfile,
    economicDeclaration,
    descriptorHash,
  ] = header;
  return {
    family,
    version,
    previous,
    updateAuthority,
    objectKind,
    methods,
    effects,
    track,
    standing,
    resultProfile,
    economicDeclaration,
    descriptorHash,
  };
}
