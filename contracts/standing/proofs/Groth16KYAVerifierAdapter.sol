// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ICredentialGroth16} from "../interfaces/IGroth16.sol";
import {IKYAVerifier} from "../interfaces/IKYAVerifier.sol";
import {Groth16Adapter} from "./Groth16Adapter.sol";

/// @notice Admits a credential that some attestor of a pinned set has signed, without showing which one.
contract Groth16KYAVerifierAdapter is Groth16Adapter {
    /// @dev The layout `kya-public-v1`.
    struct CredentialPub {
        bytes32 subjectKey;
        bytes32 nullifier;
        uint8 level;
        bytes32 claimDigest;
        uint64 expiresAt;
        bytes32 issuerSetRoot;
        uint64 epoch;
    }

    uint256 private constant INPUTS_LENGTH = 7 * 32;

    error IssuerSetRootMismatch(bytes32 expected, bytes32 actual);

    constructor(
        address groth16_,
        bytes32 issuerSetRoot,
        uint64 epochLength_,
        uint64 epochGrace_
    ) Groth16Adapter(groth16_, issuerSetRoot, epochLength_, epochGrace_) {}

    /// @inheritdoc IKYAVerifier
    function verify(
        bytes32 schemeId,
        bytes32 admissionDomain,
        bytes calldata publicInputs,
        bytes calldata proof
    ) external view returns (bool, bytes32, bytes32, uint8, bytes32, uint64, bytes32) {
        _checkLengths(publicInputs, INPUTS_LENGTH, proof);
        CredentialPub memory p = abi.decode(publicInputs, (CredentialPub));
        bytes32 root = _keySetRoot;
        if (p.issuerSetRoot != root) revert IssuerSetRootMismatch(root, p.issuerSetRoot);
        _checkEpoch(p.epoch);

        bytes memory input = abi.encode(signals(schemeId, admissionDomain, p));
        if (!_holds(ICredentialGroth16.verifyProof.selector, proof, input)) return (false, 0, 0, 0, 0, 0, 0);
        return (true, p.subjectKey, p.nullifier, p.level, p.claimDigest, p.expiresAt, root);
    }

    function requiredIssuerSetRoot() external view returns (bytes32) {
        return _keySetRoot;
    }

    /// @notice The circuit's public signals. The scheme and the domain are the caller's, never the prover's.
    function signals(
        bytes32 schemeId,
        bytes32 admissionDomain,
        CredentialPub memory p
    ) public pure returns (uint256[15] memory input) {
        (input[0], input[1]) = _halves(p.nullifier);
        (input[2], input[3]) = _halves(p.subjectKey);
        input[4] = p.level;
        (input[5], input[6]) = _halves(p.claimDigest);
        input[7] = p.expiresAt;
        (input[8], input[9]) = _halves(p.issuerSetRoot);
        (input[10], input[11]) = _halves(schemeId);
        input[12] = p.epoch;
        (input[13], input[14]) = _halves(admissionDomain);
    }
}
