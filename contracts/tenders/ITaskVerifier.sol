// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice An acceptance authority that rules by computation. It must declare the id 0x9977db15 through ERC-165.
interface ITaskVerifier {
    /// @notice Whether `proof` shows that the submission earns its reward. It may write state.
    /// @dev A proof is public once it is sent, so a verifier should tie it to `fulfiller`.
    function verifyFulfillment(
        address taskContract,
        uint256 tokenId,
        uint256 submissionId,
        address fulfiller,
        bytes32 resultHash,
        bytes calldata proof
    ) external returns (bool);
}
