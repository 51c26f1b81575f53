// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice The two ERC-8434 views that a cell's gate reads.
interface ICellLiveness {
    function state(address anchor) external view returns (uint8);

    function bindingOf(address anchor) external view returns (address registry, uint256 agentId, uint64 boundAt);
}
