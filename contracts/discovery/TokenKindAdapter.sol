// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC721} from "@openzeppelin/contracts/token/ERC721/IERC721.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {AnchorViews} from "./AnchorViews.sol";
import {IARDKindAdapter} from "./IARDKindAdapter.sol";

/// @notice A kind whose anchors are ERC-721 tokens, each controlled by its holder.
/// @dev Any contract can claim an interface. A reader must still compare a record's target with a token that it trusts.
abstract contract TokenKindAdapter is IARDKindAdapter {
    using AnchorViews for address;

    function exists(address target, uint256 id) public view returns (bool) {
        return controllerOf(target, id) != address(0);
    }

    /// @inheritdoc IARDKindAdapter
    function controllerOf(address target, uint256 id) public view returns (address) {
        bytes32 supported = target.wordOrZero(IERC165.supportsInterface.selector, _tokenInterfaceId(), 0);
        if (uint256(supported) != 1) return address(0);

        uint256 holder = uint256(target.wordOrZero(IERC721.ownerOf.selector, bytes32(id), 0));
        return holder > type(uint160).max ? address(0) : address(uint160(holder));
    }

    /// @dev The ERC-165 id that a token of this kind reports.
    function _tokenInterfaceId() internal pure virtual returns (bytes4);
}
