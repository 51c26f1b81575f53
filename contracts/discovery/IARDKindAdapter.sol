// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @title What an ERC-8444 registry asks about the anchors of one kind
/// @notice No function reverts. An anchor that is missing or burned has no controller, no backing and no hint.
interface IARDKindAdapter {
    /// @notice keccak256 of "ard-onchain.kind." followed by the kind's name.
    function kind() external view returns (bytes32);

    function exists(address target, uint256 id) external view returns (bool);

    /// @notice The one address that may write the anchor's record now.
    function controllerOf(address target, uint256 id) external view returns (address);

    /// @notice Whether something on chain stands behind the record: a package, an escrow or a live identity.
    function backed(address target, uint256 id) external view returns (bool);

    /// @notice The digest that the anchor holds of its own content, or zero.
    function anchorHint(address target, uint256 id) external view returns (bytes32);
}
