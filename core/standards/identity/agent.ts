import type { Address } from "viem";
import { FogaError } from "../../errors.ts";

/** An agent's name across chains: its registry, and its id there. Id 0 is an agent like any other. */
export type AgentRef = { chainId: number; registry: Address; agentId: bigint };

/** Documents carry an agent's id as a JSON number, which a large id would not survive. */
export function agentIdInJson(agentId: bigint): number {
  if (agentId > Number.MAX_SAFE_INTEGER) throw new FogaError(`Agent id ${agentId} is too large for a JSON document.`);
  return Number(agentId);
}

type WalletConsent = { newWallet: Address; owner: Address; deadline: bigint };

/**
 * What the new wallet signs for `setAgentWallet`. `owner` holds the token, whoever sends the call, and the deadline is
 * at most five minutes past the chain's time.
 */
export function agentWalletTypedData({ chainId, registry, agentId }: AgentRef, consent: WalletConsent) {
  return {
    domain: { name: "ERC8004IdentityRegistry", version: "1", chainId, verifyingContract: registry },
    types: {
      AgentWalletSet: [
        { name: "agentId", type: "uint256" },
        { name: "newWallet", type: "address" },
        { name: "owner", type: "address" },
        { name: "deadline", type: "uint256" },
      ],
    },
    primaryType: "AgentWalletSet",
    message: { agentId, ...consent },
  } as const;
}
