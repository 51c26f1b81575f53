// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {AnchorViews} from "./AnchorViews.sol";
import {TokenKindAdapter} from "./TokenKindAdapter.sol";

/// @notice The ERC-8444 kind `skill`: an ERC-8338 token, backed while it commits to a package.
contract SkillAdapter is TokenKindAdapter {
    using AnchorViews for address;

    bytes32 public constant KIND = keccak256("ard-onchain.kind.skill");
    bytes4 public constant SKILL_INTERFACE_ID = 0x734553a6;

    bytes4 private constant SKILL_OF = bytes4(keccak256("skillOf(uint256)"));
    uint256 private constant PACKAGE_HASH_WORD = 1;

    function kind() external pure returns (bytes32) {
        return KIND;
    }

    function backed(address target, uint256 id) external view returns (bool) {
        return anchorHint(target, id) != 0;
    }

    /// @notice The hash of the skill's present package.
    function anchorHint(address target, uint256 id) public view returns (bytes32) {
        return exists(target, id) ? target.wordOrZero(SKILL_OF, bytes32(id), PACKAGE_HASH_WORD) : bytes32(0);
    }

    function _tokenInterfaceId() internal pure override returns (bytes4) {
        return SKILL_INTERFACE_ID;
    }
}
