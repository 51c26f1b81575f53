// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Bytes} from "@openzeppelin/contracts/utils/Bytes.sol";
import {ERC165} from "@openzeppelin/contracts/utils/introspection/ERC165.sol";
import {Panic} from "@openzeppelin/contracts/utils/Panic.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {AUFErrors} from "./AUFErrors.sol";
import {IAUFUnitRegistry} from "./IAUFUnitRegistry.sol";

/// @notice The ERC-8454 registry of units. It has no owner, and reads none of the definitions that it keeps.
contract AUFUnitRegistry is IAUFUnitRegistry, AUFErrors, ERC165 {
    struct Unit {
        address controller;
        uint32 latestVersion;
        mapping(uint32 version => Version) versions;
    }

    /// @dev The `content` is the boundary's hash, then the contained units, then the URI.
    struct Version {
        CodePointer content;
        uint64 publishedAt;
        uint32 containsCount;
    }

    uint256 private constant HASH_BYTES = 32;

    /// @dev A contained unit is its id in 8 bytes, which no count of units outgrows, and its version in 4.
    uint256 private constant REF_BYTES = 12;

    uint256 private _unitCount;
    mapping(uint256 unitId => Unit) private _units;
    mapping(bytes32 acknowledgment => uint256 time) private _acknowledgedAt;

    /// @inheritdoc IAUFUnitRegistry
    function registerUnit(
        address controller,
        bytes32 boundaryHash,
        string calldata descriptorURI,
        UnitRef[] calldata contains
    ) external returns (uint256 unitId) {
        unitId = ++_unitCount;
        _units[unitId].controller = controller;

        emit UnitRegistered(unitId, controller, boundaryHash, descriptorURI);
        _publish(unitId, boundaryHash, descriptorURI, contains);
    }

    /// @inheritdoc IAUFUnitRegistry
    function publishVersion(
        uint256 unitId,
        bytes32 boundaryHash,
        string calldata descriptorURI,
        UnitRef[] calldata contains
    ) external returns (uint32 version) {
        _checkController(unitId);
        return _publish(unitId, boundaryHash, descriptorURI, contains);
    }

    /// @inheritdoc IAUFUnitRegistry
    function setController(uint256 unitId, address newController) external {
        _checkController(unitId);

        _units[unitId].controller = newController;

        emit ControllerChanged(unitId, msg.sender, newController);
    }

    /// @inheritdoc IAUFUnitRegistry
    function acknowledge(uint256 unitId, uint32 version, bytes32 elementId, AckKind kind) external {
        _version(unitId, version);
        if (kind == AckKind.None) revert AUF_InvalidAckKind();

        _acknowledgedAt[_acknowledgment(unitId, version, elementId, kind, msg.sender)] = block.timestamp;

        emit Acknowledged(unitId, version, elementId, kind, msg.sender);
    }

    function withdrawAcknowledgment(uint256 unitId, uint32 version, bytes32 elementId, AckKind kind) external {
        bytes32 acknowledgment = _acknowledgment(unitId, version, elementId, kind, msg.sender);
        if (_acknowledgedAt[acknowledgment] == 0) revert AUF_NoAcknowledgment();

        delete _acknowledgedAt[acknowledgment];

        emit AcknowledgmentWithdrawn(unitId, version, elementId, kind, msg.sender);
    }

    /// @inheritdoc IAUFUnitRegistry
    function unitCount() external view returns (uint256) {
        return _unitCount;
    }

    function controllerOf(uint256 unitId) public view returns (address) {
        return _unit(unitId).controller;
    }

    function isFrozen(uint256 unitId) external view returns (bool) {
        return controllerOf(unitId) == address(0);
    }

    function latestVersion(uint256 unitId) external view returns (uint32) {
        return _unit(unitId).latestVersion;
    }

    function versionOf(
        uint256 unitId,
        uint32 version
    )
        external
        view
        returns (bytes32 boundaryHash, string memory descriptorURI, uint64 publishedAt, uint256 containsCount)
    {
        Version storage stored = _version(unitId, version);
        bytes memory content = stored.content.read();
        containsCount = stored.containsCount;
        descriptorURI = string(Bytes.slice(content, _refOffset(containsCount)));
        return (bytes32(content), descriptorURI, stored.publishedAt, containsCount);
    }

    /// @inheritdoc IAUFUnitRegistry
    function containedAt(uint256 unitId, uint32 version, uint256 index) external view returns (UnitRef memory) {
        Version storage stored = _version(unitId, version);
        if (index >= stored.containsCount) Panic.panic(Panic.ARRAY_OUT_OF_BOUNDS);

        uint96 ref = uint96(bytes12(Bytes.slice(stored.content.read(), _refOffset(index))));
        return UnitRef(ref >> 32, uint32(ref));
    }

    /// @inheritdoc IAUFUnitRegistry
    function acknowledgedAt(
        uint256 unitId,
        uint32 version,
        bytes32 elementId,
        AckKind kind,
        address account
    ) external view returns (uint64) {
        return uint64(_acknowledgedAt[_acknowledgment(unitId, version, elementId, kind, account)]);
    }

    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return interfaceId == type(IAUFUnitRegistry).interfaceId || super.supportsInterface(interfaceId);
    }

    function _publish(
        uint256 unitId,
        bytes32 boundaryHash,
        string calldata descriptorURI,
        UnitRef[] calldata contains
    ) private returns (uint32 version) {
        if (boundaryHash == 0) revert AUF_ZeroHash();

        bytes memory refs = new bytes(contains.length * REF_BYTES);
        for (uint256 i; i < contains.length; ++i) {
            UnitRef calldata ref = contains[i];
            if (ref.unitId == unitId) revert AUF_SelfContainment(unitId);
            uint32 pinned = ref.version;
            _version(ref.unitId, pinned);
            Bytes.replace(refs, i * REF_BYTES, abi.encodePacked(uint64(ref.unitId), pinned));
        }

        Unit storage unit = _units[unitId];
        version = ++unit.latestVersion;
        CodePointer content = CodeStore.write(abi.encodePacked(boundaryHash, refs, descriptorURI));
        unit.versions[version] = Version(content, uint64(block.timestamp), uint32(contains.length));

        emit VersionPublished(unitId, version, boundaryHash, descriptorURI, contains.length);
    }

    function _checkController(uint256 unitId) private view {
        address controller = controllerOf(unitId);
        if (controller == address(0)) revert AUF_Frozen(unitId);
        if (controller != msg.sender) revert AUF_NotController(unitId, msg.sender);
    }

    function _unit(uint256 unitId) private view returns (Unit storage unit) {
        unit = _units[unitId];
        if (unit.latestVersion == 0) revert AUF_UnitNotFound(unitId);
    }

    function _version(uint256 unitId, uint32 version) private view returns (Version storage) {
        Unit storage unit = _unit(unitId);
        if (version == 0 || version > unit.latestVersion) revert AUF_VersionNotFound(unitId, version);
        return unit.versions[version];
    }

    function _refOffset(uint256 index) private pure returns (uint256) {
        // An index is never past a 32-bit count.
        unchecked {
            return HASH_BYTES + index * REF_BYTES;
        }
    }

    function _acknowledgment(
        uint256 unitId,
        uint32 version,
        bytes32 elementId,
        AckKind kind,
        address account
    ) private pure returns (bytes32) {
        return keccak256(abi.encode(unitId, version, elementId, kind, account));
    }
}
