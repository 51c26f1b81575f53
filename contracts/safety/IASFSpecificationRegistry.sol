// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {SpecificationVersion} from "./ASFTypes.sol";

/// @notice ERC-8468: safety specifications, each a series of versions pinned by hash. Nothing done here alters a
/// binding that has already pinned a version.
/// @dev The ERC-165 id is 0x9bddde77.
interface IASFSpecificationRegistry {
    event SpecificationRegistered(bytes32 indexed specId, address indexed publisher, bytes32 salt);
    event SpecificationVersionPublished(
        bytes32 indexed specId,
        uint32 indexed version,
        bytes32 contentHash,
        string locator,
        bytes32[] requiredProfiles
    );
    event LocatorUpdated(bytes32 indexed specId, uint32 indexed version, string locator);
    event VersionDeprecated(bytes32 indexed specId, uint32 indexed version, bytes32 reasonRef);
    event PublisherChanged(bytes32 indexed specId, address indexed previousPublisher, address indexed newPublisher);

    /// @notice Creates a specification and its version 1, with the caller as publisher.
    /// @param contentHash The keccak256 of the document's canonical JSON.
    /// @param requiredProfiles The ids of the profiles that a reader must understand.
    function registerSpecification(
        bytes32 salt,
        bytes32 contentHash,
        string calldata locator,
        bytes32[] calldata requiredProfiles
    ) external returns (bytes32 specId);

    /// @notice Adds the next version. For the publisher, like the three writes below.
    function publishVersion(
        bytes32 specId,
        bytes32 contentHash,
        string calldata locator,
        bytes32[] calldata requiredProfiles
    ) external returns (uint32 version);

    /// @notice Changes where a version's document is found. Its hash stays.
    function setLocator(bytes32 specId, uint32 version, string calldata locator) external;

    /// @notice Advises against a version. It can still be adopted.
    function deprecateVersion(bytes32 specId, uint32 version, bytes32 reasonRef) external;

    /// @notice Hands the specification on. Zero freezes it for good.
    function setPublisher(bytes32 specId, address newPublisher) external;

    function computeSpecId(address publisher, bytes32 salt) external view returns (bytes32);

    function specificationExists(bytes32 specId) external view returns (bool);

    /// @return Zero once the specification is frozen.
    function publisherOf(bytes32 specId) external view returns (address);

    function latestVersion(bytes32 specId) external view returns (uint32);

    function versionOf(bytes32 specId, uint32 version) external view returns (SpecificationVersion memory);
}
