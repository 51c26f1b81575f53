// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC721} from "@openzeppelin/contracts/token/ERC721/IERC721.sol";
import {IIdentityRegistry} from "../identity/IIdentityRegistry.sol";

/// @notice Asks an identity registry who holds an agent. The anchor chose that registry, so it may be anything at all.
library AgentHolding {
    /// @dev Several times what the official registry needs behind its proxy.
    uint256 private constant QUERY_GAS = 100_000;
    /// @dev What a caller must have for all of `QUERY_GAS` to arrive: a call keeps back 1/64, and has its own price.
    uint256 private constant GAS_FOR_QUERY = 110_000;

    /// @dev The query failed, perhaps only for want of gas. Taking that for "no" would let a rival displace an anchor.
    error AIDQueryNeedsGas(uint256 needed);

    function holds(address anchor, address registry, uint256 agentId) internal view returns (bool) {
        (bool exists, uint256 owner) = _ask(registry, IERC721.ownerOf.selector, agentId);
        if (!exists) return false;
        if (owner == uint160(anchor)) return true;

        (bool answered, uint256 wallet) = _ask(registry, IIdentityRegistry.getAgentWallet.selector, agentId);
        return answered && wallet == uint160(anchor);
    }

    function _ask(
        address registry,
        bytes4 selector,
        uint256 agentId
    ) private view returns (bool answered, uint256 word) {
        uint256 gasBefore = gasleft();
        // Solidity's try/catch would revert on a short answer, and would pay to copy a long one.
        assembly ("memory-safe") {
            mstore(0, selector)
            mstore(4, agentId)
            answered := staticcall(QUERY_GAS, registry, 0, 36, 0, 32)
            answered := and(answered, gt(returndatasize(), 31))
            word := mload(0)
        }
        if (!answered && gasBefore < GAS_FOR_QUERY) revert AIDQueryNeedsGas(GAS_FOR_QUERY);
    }
}
