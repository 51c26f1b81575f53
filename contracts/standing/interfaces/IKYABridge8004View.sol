// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice What a reader needs to tell where a score that a bridge mirrored into ERC-8004 came from.
interface IKYABridge8004View {
    function kyaRegistry() external view returns (address);

    /// @notice Empty values for a scheme that the bridge does not mirror.
    function getSchemeConfig(
        bytes32 schemeId
    )
        external
        view
        returns (address[] memory trustedIssuers, uint8[] memory responseMap, bytes32 configHash, bool configured);
}
