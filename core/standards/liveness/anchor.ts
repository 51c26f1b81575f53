import { type Address, getAddress, zeroAddress } from "viem";
import { enumeration, type NameIn } from "../../formats/enumeration.ts";
import type { LivenessRegistry } from "./contracts.ts";

export const AnchorState = enumeration("DORMANT", "ACTIVE", "STALE", "RETIRED");
export type AnchorStateName = NameIn<typeof AnchorState>;

/** An anchor's name. Unlike the other standards' account references, it keeps the address's checksum. */
export const aidOf = (chainId: number, anchor: Address) => `eip155:${chainId}:${getAddress(anchor)}`;

export const didOf = (chainId: number, anchor: Address) => `did:aid:${aidOf(chainId, anchor)}`;

/** The registry's word on an anchor. It says nothing of which identity registry the anchor is bound in. */
export async function stateOf(registry: LivenessRegistry, anchor: Address): Promise<AnchorStateName> {
  return AnchorState.nameOf(await registry.read("state", [anchor]));
}

/** All that the registry holds about an anchor, but its facets. What it never set is null. */
export async function readAnchor(registry: LivenessRegistry, anchor: Address) {
  const [state, binding, lastSeen, livenessWindow, successor, [uri, digest]] = await Promise.all([
    stateOf(registry, anchor),
    registry.read("bindingOf", [anchor]),
    registry.read("lastSeen", [anchor]),
    registry.read("livenessWindow", [anchor]),
    registry.read("successorOf", [anchor]),
    registry.read("documentURI", [anchor]),
  ]);
  return {
    state,
    binding: binding.registry === zeroAddress ? null : binding,
    lastSeen,
    livenessWindow,
    successor: successor === zeroAddress ? null : successor,
    document: uri === "" ? null : { uri, digest },
  };
}

export type AnchorRecord = Awaited<ReturnType<typeof readAnchor>>;

type BindRequest = { anchor: Address; registry: Address; agentId: bigint; nonce: bigint; deadline: bigint };

/** What an anchor signs so that another may call `bindWithSig`. It cannot be taken back, so keep the deadline near. */
export function bindTypedData(chainId: number, livenessRegistry: Address, message: BindRequest) {
  return {
    domain: { name: "AIDRegistry", version: "1", chainId, verifyingContract: livenessRegistry },
    types: {
      Bind: [
        { name: "anchor", type: "address" },
        { name: "registry", type: "address" },
        { name: "agentId", type: "uint256" },
        { name: "nonce", type: "uint256" },
        { name: "deadline", type: "uint256" },
      ],
    },
    primaryType: "Bind",
    message,
  } as const;
}
