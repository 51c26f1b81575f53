// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC165} from "@openzeppelin/contracts/utils/introspection/ERC165.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {ASFErrors} from "./ASFErrors.sol";
import {SpecificationVersion} from "./ASFTypes.sol";
import {IASFSpecificationRegistry} from "./IASFSpecificationRegistry.sol";

/// @notice The ERC-8468 specification registry. It has no owner.
contract ASFSpecificationRegistry is IASFSpecificationRegistry, ASFErrors, ERC165 {
    struct Version {
        bytes32 contentHash;
        CodePointer locator;
        uint64 publishedAt;
        bool deprecated;
        bytes32[] requiredProfiles;
    }

    struct Specification {
        address publisher;
        uint32 latestVersion;
        mapping(uint32 version => Version) versions;
    }

    mapping(bytes32 specId => Specification) private _specifications;

    function registerSpecification(
        bytes32 salt,
        bytes32 contentHash,
        string calldata locator,
        bytes32[] calldata requiredProfiles
    ) external returns (bytes32 specId) {
        specId = computeSpecId(msg.sender, salt);
        require(!specificationExists(specId), SpecificationExists());

        _specifications[specId].publisher = msg.sender;
        emit SpecificationRegistered(specId, msg.sender, salt);

        publishVersion(specId, contentHash, locator, requiredProfiles);
    }

    function publishVersion(
        bytes32 specId,
        bytes32 contentHash,
        string calldata locator,
        bytes32[] calldata requiredProfiles
    ) public returns (uint32 version) {
        Specification storage specification = _callersOwn(specId);
        require(contentHash != 0, ZeroContentHash());

        version = ++specification.latestVersion;
        Version storage stored = specification.versions[version];
        stored.contentHash = contentHash;
        stored.locator = CodeStore.write(bytes(locator));
        stored.publishedAt = uint64(block.timestamp);
        for (uint256 i = 0; i < requiredProfiles.length; ++i) stored.requiredProfiles.push(requiredProfiles[i]);

        emit SpecificationVersionPublished(specId, version, contentHash, locator, requiredProfiles);
    }

    function setLocator(bytes32 specId, uint32 version, string calldata locator) external {
        _version(_callersOwn(specId), version).locator = CodeStore.write(bytes(locator));
        emit LocatorUpdated(specId, version, locator);
    }

    function deprecateVersion(bytes32 specId, uint32 version, bytes32 reasonRef) external {
        _version(_callersOwn(specId), version).deprecated = true;
        emit VersionDeprecated(specId, version, reasonRef);
    }

    function setPublisher(bytes32 specId, address newPublisher) external {
        _callersOwn(specId).publisher = newPublisher;
        emit PublisherChanged(specId, msg.sender, newPublisher);
    }

    function computeSpecId(address publisher, bytes32 salt) public view returns (bytes32) {
        return keccak256(abi.encode(block.chainid, address(this), publisher, salt));
    }

    function specificationExists(bytes32 specId) public view returns (bool) {
        return _specifications[specId].latestVersion != 0;
    }

    function publisherOf(bytes32 specId) external view returns (address) {
        return _existing(specId).publisher;
    }

    function latestVersion(bytes32 specId) external view returns (uint32) {
        return _existing(specId).latestVersion;
    }

    function versionOf(bytes32 specId, uint32 version) external view returns (SpecificationVersion memory) {
        Version storage stored = _version(_existing(specId), version);
        return
            SpecificationVersion(
                stored.contentHash,
                stored.locator.text(),
                stored.publishedAt,
                stored.deprecated,
                stored.requiredProfiles
            );
    }

    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return interfaceId == type(IASFSpecificationRegistry).interfaceId || super.supportsInterface(interfaceId);
    }

    function _existing(bytes32 specId) private view returns (Specification storage) {
        require(specificationExists(specId), UnknownSpecification());
        return _specifications[specId];
    }

    function _callersOwn(bytes32 specId) private view returns (Specification storage specification) {
        specification = _specifications[specId];
        if (specification.publisher == msg.sender) return specification;

        require(_existing(specId).publisher != address(0), SpecificationFrozen());
        revert NotPublisher();
    }

    function _version(Specification storage specification, uint32 version) private view returns (Version storage) {
        require(version != 0 && version <= specification.latestVersion, UnknownVersion());
        return specification.versions[version];
    }
}
