// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {AnchorViews} from "./AnchorViews.sol";
import {TokenKindAdapter} from "./TokenKindAdapter.sol";

/// @notice The ERC-8444 kind `task`: an ERC-8414 tender, backed while it holds an escrow and can still be settled.
contract TaskAdapter is TokenKindAdapter {
    using AnchorViews for address;

    bytes32 public constant KIND = keccak256("ard-onchain.kind.task");
    bytes4 public constant TENDER_INTERFACE_ID = 0xc319d532;

    bytes4 private constant IS_CANCELLED = bytes4(keccak256("isTenderCancelled(uint256)"));
    bytes4 private constant ESCROW_OF = bytes4(keccak256("escrowBalanceOf(uint256)"));
    bytes4 private constant TERMS_OF = bytes4(keccak256("tenderTermsOf(uint256)"));
    bytes4 private constant TASK_OF = bytes4(keccak256("taskOf(uint256)"));
    uint256 private constant SETTLE_BY_WORD = 4;
    uint256 private constant TASK_HASH_WORD = 1;

    function kind() external pure returns (bytes32) {
        return KIND;
    }

    /// @notice Silence is no backing: a tender that does not say whether it is cancelled, or when it ends, has none.
    function backed(address target, uint256 id) external view returns (bool) {
        if (!exists(target, id) || target.wordOrZero(ESCROW_OF, bytes32(id), 0) == 0) return false;

        (bool answered, bytes32 cancelled) = target.tryWord(IS_CANCELLED, bytes32(id), 0);
        if (!answered || cancelled != 0) return false;

        (bool hasTerms, bytes32 settleBy) = target.tryWord(TERMS_OF, bytes32(id), SETTLE_BY_WORD);
        return hasTerms && (settleBy == 0 || uint256(settleBy) > block.timestamp);
    }

    /// @notice The hash of the tender's present task.
    function anchorHint(address target, uint256 id) external view returns (bytes32) {
        return exists(target, id) ? target.wordOrZero(TASK_OF, bytes32(id), TASK_HASH_WORD) : bytes32(0);
    }

    function _tokenInterfaceId() internal pure override returns (bytes4) {
        return TENDER_INTERFACE_ID;
    }
}
