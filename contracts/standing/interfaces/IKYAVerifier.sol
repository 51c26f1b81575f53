// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice Turns a proof into the content of an assertion.
interface IKYAVerifier {
    /// @notice Gives `ok = false`, or reverts, unless the proof holds for this scheme and admission domain.
    /// @dev The caller compares the subject, spends the nullifier and tests the expiry.
    function verify(
        bytes32 schemeId,
        bytes32 admissionDomain,
        bytes calldata publicInputs,
        bytes calldata proof
    )
        external
        view
        returns (
            bool ok,
            bytes32 subjectKey,
            bytes32 nullifier,
            uint8 level,
            bytes32 claimDigest,
            uint64 expiresAt,
            bytes32 anchor
        );
}
