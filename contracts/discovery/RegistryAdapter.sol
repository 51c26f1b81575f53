// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IARDKindAdapter} from "./IARDKindAdapter.sol";

/// @notice The ERC-8444 kind `registry`: one of an address's search endpoints. Nothing on chain can back it.
contract RegistryAdapter is IARDKindAdapter {
    bytes32 public constant KIND = keccak256("ard-onchain.kind.registry");

    function kind() external pure returns (bytes32) {
        return KIND;
    }

    function controllerOf(address target, uint256 id) external pure returns (address) {
        return exists(target, id) ? target : address(0);
    }

    function backed(address, uint256) external pure returns (bool) {
        return false;
    }

    function anchorHint(address, uint256) external pure returns (bytes32) {
        return 0;
    }

    /// @notice Id zero is the address's agent record. Any other id names an endpoint, usually as the hash of its URL.
    function exists(address target, uint256 id) public pure returns (bool) {
        return target != address(0) && id != 0;
    }
}
