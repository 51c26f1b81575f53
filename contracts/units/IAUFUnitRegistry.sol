// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @title ERC-8454: the registry of units
/// @notice A unit is an economic boundary, described by a hashed definition in versions that never change.
/// Anyone may name any controller and claim any element. Only an acknowledgment shows that an account agrees.
/// @dev The ERC-165 id is 0x7128ef29. The views of a unit or a version revert where there is none.
interface IAUFUnitRegistry {
    enum AckKind {
        None,
        Participation,
        ResourceUse,
        FundOperation,
        DescriptionEndorsement
    }

    struct UnitRef {
        uint256 unitId;
        uint32 version;
    }

    event UnitRegistered(
        uint256 indexed unitId,
        address indexed controller,
        bytes32 boundaryHash,
        string descriptorURI
    );
    event VersionPublished(
        uint256 indexed unitId,
        uint32 indexed version,
        bytes32 boundaryHash,
        string descriptorURI,
        uint256 containsCount
    );
    event ControllerChanged(uint256 indexed unitId, address indexed previousController, address indexed newController);
    event Acknowledged(
        uint256 indexed unitId,
        uint32 indexed version,
        bytes32 indexed elementId,
        AckKind kind,
        address account
    );
    event AcknowledgmentWithdrawn(
        uint256 indexed unitId,
        uint32 indexed version,
        bytes32 indexed elementId,
        AckKind kind,
        address account
    );

    /// @notice Creates a unit at version 1. Its id depends on the order of transactions, so never predict it.
    /// @param controller Who may publish later versions. With zero the unit is born frozen.
    /// @param boundaryHash keccak256 of the definition's canonical text.
    /// @param contains Existing versions of other units in this registry.
    function registerUnit(
        address controller,
        bytes32 boundaryHash,
        string calldata descriptorURI,
        UnitRef[] calldata contains
    ) external returns (uint256 unitId);

    /// @notice The controller adds the next version.
    function publishVersion(
        uint256 unitId,
        bytes32 boundaryHash,
        string calldata descriptorURI,
        UnitRef[] calldata contains
    ) external returns (uint32 version);

    /// @notice The controller hands the unit on, in one step. Zero freezes it for ever.
    function setController(uint256 unitId, address newController) external;

    /// @notice The sender vouches for an element, or an identity relation, of one version. Repeating it renews the time.
    function acknowledge(uint256 unitId, uint32 version, bytes32 elementId, AckKind kind) external;

    function withdrawAcknowledgment(uint256 unitId, uint32 version, bytes32 elementId, AckKind kind) external;

    /// @notice The latest id. Ids count from 1.
    function unitCount() external view returns (uint256);

    function controllerOf(uint256 unitId) external view returns (address);

    function isFrozen(uint256 unitId) external view returns (bool);

    function latestVersion(uint256 unitId) external view returns (uint32);

    function versionOf(
        uint256 unitId,
        uint32 version
    )
        external
        view
        returns (bytes32 boundaryHash, string memory descriptorURI, uint64 publishedAt, uint256 containsCount);

    /// @notice One of the units that a version contains, in the order given. An index past the end panics.
    function containedAt(uint256 unitId, uint32 version, uint256 index) external view returns (UnitRef memory);

    /// @notice When the acknowledgment was given, or zero. This never reverts.
    function acknowledgedAt(
        uint256 unitId,
        uint32 version,
        bytes32 elementId,
        AckKind kind,
        address account
    ) external view returns (uint64);
}
