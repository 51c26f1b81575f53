// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @title ERC-8454: the registry of assertions
/// @notice Anyone may say something about one version of a unit. The registry keeps who said it, the hash of the
/// content and a small numeric core. Whether core and content agree, and whether either is true, is for a resolver.
/// @dev The ERC-165 id is 0x46ae6e24.
interface IAUFAssertionRegistry {
    enum AssertionKind {
        None,
        Characterization,
        Observation,
        Valuation,
        Extension
    }

    enum AssertionStatus {
        None,
        Active,
        Revoked,
        Superseded
    }

    /// @param profileId The content's model; for a valuation, its method.
    /// @param validUntil Zero for no expiry. Expiry never alters the status.
    /// @param supersedes Zero, or the asserter's own active assertion of the same kind about the same unit.
    /// @param payload The encoded `ObservationCore` or `ValuationCore`; empty for the other kinds.
    struct AssertionInput {
        AssertionKind kind;
        uint256 unitId;
        uint32 version;
        bytes32 profileId;
        bytes32 contentHash;
        string contentURI;
        uint64 validFrom;
        uint64 validUntil;
        bytes32 supersedes;
        bytes payload;
    }

    /// @param byController Whether the asserter controlled the unit when it asserted.
    struct Assertion {
        AssertionKind kind;
        AssertionStatus status;
        bool byController;
        uint32 version;
        uint64 assertedAt;
        uint64 validFrom;
        uint64 validUntil;
        address asserter;
        uint256 unitId;
        bytes32 profileId;
        bytes32 contentHash;
        bytes32 supersedes;
        bytes32 supersededBy;
        string contentURI;
    }

    /// @param resultKind From 1 to 11: monetary, interval, distribution, scenario, vector, conditional, score, grade,
    /// not valuable, insufficient evidence, not applicable.
    /// @param value The result times 10^decimals. Only a monetary, interval, scenario or conditional result has one.
    struct ValuationCore {
        bytes32 methodId;
        bytes32 interestId;
        bytes32 assessmentBoundaryHash;
        bytes32 snapshotHash;
        uint8 resultKind;
        uint8 decimals;
        int256 value;
        bytes32 denominationId;
        uint64 asOf;
        uint64 horizonEnd;
    }

    struct ObservationCore {
        bytes32 snapshotHash;
        uint64 windowStart;
        uint64 windowEnd;
    }

    event DescriptorRegistered(
        bytes32 indexed descriptorHash,
        bytes32 indexed descriptorKind,
        address indexed publisher,
        string uri
    );
    event Asserted(
        bytes32 indexed assertionId,
        uint256 indexed unitId,
        uint32 indexed version,
        AssertionKind kind,
        address asserter,
        bytes32 profileId,
        bytes32 contentHash,
        bool byController
    );
    event ValuationAsserted(
        bytes32 indexed assertionId,
        uint256 indexed unitId,
        bytes32 indexed methodId,
        bytes32 interestId,
        uint8 resultKind,
        int256 value,
        bytes32 denominationId,
        uint64 asOf
    );
    event ObservationAsserted(
        bytes32 indexed assertionId,
        uint256 indexed unitId,
        bytes32 snapshotHash,
        uint64 windowStart,
        uint64 windowEnd
    );
    event Revoked(bytes32 indexed assertionId, address indexed asserter);
    event Superseded(bytes32 indexed assertionId, bytes32 indexed supersededBy);

    /// @notice Says where a method, profile or schema can be found. The first sender of a hash fixes its record for
    /// ever and nobody approves it, so trust the hash and not the record.
    function registerDescriptor(bytes32 descriptorHash, bytes32 descriptorKind, string calldata uri) external;

    /// @return assertionId keccak256 of the encoded registry, asserter and the asserter's nonce before this call.
    function assertStatement(AssertionInput calldata input) external returns (bytes32 assertionId);

    /// @notice Anyone relays what `asserter` signed as an EIP-712 `Assertion`.
    /// @dev Direct assertions use the same nonce, so one of them voids a signature that is still on its way.
    function assertStatementBySig(
        AssertionInput calldata input,
        address asserter,
        uint256 deadline,
        bytes calldata signature
    ) external returns (bytes32 assertionId);

    /// @notice The asserter withdraws an active assertion, for good. It stays readable.
    function revoke(bytes32 assertionId) external;

    function unitRegistry() external view returns (address);

    function descriptorOf(
        bytes32 descriptorHash
    ) external view returns (address publisher, bytes32 descriptorKind, uint64 registeredAt, string memory uri);

    function assertionOf(bytes32 assertionId) external view returns (Assertion memory);

    /// @notice An assertion of another kind counts as not found.
    function valuationCoreOf(bytes32 assertionId) external view returns (ValuationCore memory);

    /// @notice An assertion of another kind counts as not found.
    function observationCoreOf(bytes32 assertionId) external view returns (ObservationCore memory);

    /// @notice How many assertions were ever made about a version, whatever their status.
    function assertionCount(uint256 unitId, uint32 version) external view returns (uint256);

    function assertionAt(uint256 unitId, uint32 version, uint256 index) external view returns (bytes32);

    function nonces(address asserter) external view returns (uint256);

    function DOMAIN_SEPARATOR() external view returns (bytes32);
}
