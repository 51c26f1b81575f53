// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice A Groth16 verifier of the credential circuit's 15 signals. In `b`, imaginary parts come first.
interface ICredentialGroth16 {
    function verifyProof(
        uint256[2] calldata a,
        uint256[2][2] calldata b,
        uint256[2] calldata c,
        uint256[15] calldata input
    ) external view returns (bool);
}

/// @notice The same for the predicate circuit's 17 signals.
interface IPredicateGroth16 {
    function verifyProof(
        uint256[2] calldata a,
        uint256[2][2] calldata b,
        uint256[2] calldata c,
        uint256[17] calldata input
    ) external view returns (bool);
}
