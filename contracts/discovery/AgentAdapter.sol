// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {AnchorViews} from "./AnchorViews.sol";
import {IARDKindAdapter} from "./IARDKindAdapter.sol";

/// @notice The ERC-8444 kind `agent`: an address, which controls itself and is backed while ERC-8434 finds it ACTIVE.
contract AgentAdapter is IARDKindAdapter {
    using AnchorViews for address;

    bytes32 public constant KIND = keccak256("ard-onchain.kind.agent");

    bytes4 private constant STATE = bytes4(keccak256("state(address)"));
    bytes4 private constant DOCUMENT_URI = bytes4(keccak256("documentURI(address)"));
    uint256 private constant ACTIVE = 1;
    uint256 private constant DIGEST_WORD = 1;

    /// @notice The ERC-8434 registry that is asked. Where it is zero, no agent is backed.
    address public immutable identityRegistry;

    constructor(address identityRegistry_) {
        identityRegistry = identityRegistry_;
    }

    function kind() external pure returns (bytes32) {
        return KIND;
    }

    function controllerOf(address target, uint256 id) external pure returns (address) {
        return exists(target, id) ? target : address(0);
    }

    function backed(address target, uint256 id) external view returns (bool) {
        return uint256(_identityWord(target, id, STATE, 0)) == ACTIVE;
    }

    /// @notice The digest of the agent's identity document.
    function anchorHint(address target, uint256 id) external view returns (bytes32) {
        return _identityWord(target, id, DOCUMENT_URI, DIGEST_WORD);
    }

    function exists(address target, uint256 id) public pure returns (bool) {
        return target != address(0) && id == 0;
    }

    function _identityWord(address target, uint256 id, bytes4 selector, uint256 index) private view returns (bytes32) {
        if (!exists(target, id)) return 0;
        return identityRegistry.wordOrZero(selector, bytes32(uint256(uint160(target))), index);
    }
}
