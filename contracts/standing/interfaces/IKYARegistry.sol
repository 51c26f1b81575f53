// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Assertion, BindingStatus, ResultKind, Subject} from "../KYATypes.sol";

/// @notice The ledger of ERC-8419. Anyone may assert anything, so an answer means something only with the issuers
/// that the reader names. Each issuer has one latest assertion for a subject and a scheme.
interface IKYARegistry {
    event Asserted(
        bytes32 indexed assertionId,
        bytes32 indexed subjectKey,
        bytes32 indexed schemeId,
        address issuer,
        uint8 level,
        bytes32 claimDigest,
        uint64 expiresAt,
        string evidenceURI,
        bytes32 evidenceHash,
        bytes32 anchor,
        bytes32 bindingWitness
    );
    event Revoked(bytes32 indexed assertionId, bytes32 indexed subjectKey, address indexed revoker, uint16 reasonCode);
    event Superseded(bytes32 indexed previousAssertionId, bytes32 indexed newAssertionId);

    /// @notice Records the caller's word under an attested scheme, in place of the caller's last.
    /// @param claimDigest A salted hash of the claims, or zero. It is public, so it must not be guessable.
    function attest(
        Subject calldata subject,
        bytes32 schemeId,
        uint8 level,
        bytes32 claimDigest,
        uint64 expiresAt,
        string calldata evidenceURI,
        bytes32 evidenceHash
    ) external returns (bytes32 assertionId);

    /// @notice Records what a proved scheme's verifier accepts, with the verifier as issuer. Anyone may send a proof.
    /// @param evidenceURI Only emitted. The proof does not cover it, so it is the sender's word.
    function attestWithProof(
        Subject calldata subject,
        bytes32 schemeId,
        bytes calldata publicInputs,
        bytes calldata proof,
        string calldata evidenceURI
    ) external returns (bytes32 assertionId);

    /// @notice Withdraws an active assertion. Its issuer may, and so may the scheme's controller.
    function revoke(bytes32 assertionId, uint16 reasonCode) external;

    function getSchemeRegistry() external view returns (address);

    function getAssertion(bytes32 assertionId) external view returns (Assertion memory);

    /// @notice The issuer's newest assertion whatever its status, or zero.
    function latestAssertion(bytes32 subjectKey, bytes32 schemeId, address issuer) external view returns (bytes32);

    function isNullifierUsed(bytes32 schemeId, bytes32 nullifier) external view returns (bool);

    function subjectKeyOf(Subject calldata subject) external pure returns (bytes32);

    /// @notice What a proof must be made for to count in this registry, on this chain.
    function admissionDomain() external view returns (bytes32);

    function resultDomain(bytes32 schemeId) external view returns (ResultKind resultKind, uint256 levelMask);

    /// @notice The best of the issuers' latest assertions that are active, unexpired and still bound: the highest
    /// level, then the newest, then the issuer listed first. All zero when there is none.
    function resolve(
        Subject calldata subject,
        bytes32 schemeId,
        address[] calldata issuers
    ) external view returns (uint8 level, uint64 expiresAt, bytes32 assertionId);

    /// @notice `resolve` without the binding test. The reader must make that test itself.
    function resolveLocal(
        Subject calldata subject,
        bytes32 schemeId,
        address[] calldata issuers
    ) external view returns (uint8 level, uint64 expiresAt, bytes32 assertionId);

    /// @notice Whether `resolve` reaches `minLevel`. A question without meaning reverts: level zero, no issuers, or a
    /// scheme that is unknown or not ordered.
    function check(
        Subject calldata subject,
        bytes32 schemeId,
        uint8 minLevel,
        address[] calldata issuers
    ) external view returns (bool);

    /// @notice Whether the assertion's binding holds now. An agent that was sold and bought back is bound again.
    function bindingStatus(bytes32 assertionId) external view returns (BindingStatus);
}
