import type { Address, Hex } from "viem";
import { keccakAbi } from "../../formats/abi-hash.ts";
import { inlineUri } from "../../formats/data-uri.ts";
import { keccakText } from "../../formats/json.ts";

const REQUEST_TYPE = "erc-kya-request-v1";
const REQUEST = "bytes32, uint256, address, address, uint256, bytes32";

type Mirror = { chainId: number; identityRegistry: Address; bridge: Address; agentId: bigint; schemeId: Hex };

/** The ERC-8004 validation request that an agent's owner files, once, to let the bridge mirror a scheme. */
export function mirrorRequest({ chainId, identityRegistry, bridge, agentId, schemeId }: Mirror) {
  const type = keccakText(REQUEST_TYPE);
  return {
    requestURI: inlineUri({ type, chainId, identityRegistry, bridge, agentId: `${agentId}`, schemeId }),
    requestHash: keccakAbi(REQUEST, [type, BigInt(chainId), identityRegistry, bridge, agentId, schemeId]),
  };
}

/** What a mirrored score commits to. If the registry and the bridge give another hash today, the score is stale. */
export const responseHashOf = (assertionId: Hex, level: number, configHash: Hex): Hex =>
  keccakAbi("bytes32 assertionId, uint8 level, bytes32 configHash", [assertionId, level, configHash]);
