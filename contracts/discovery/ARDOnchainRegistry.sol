// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Bytes} from "@openzeppelin/contracts/utils/Bytes.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {DomainClaims} from "./DomainClaims.sol";
import {IARDKindAdapter} from "./IARDKindAdapter.sol";
import {IARDOnchainRegistry} from "./IARDOnchainRegistry.sol";

/// @notice The ERC-8444 registry. It stores no controller: control moves with the anchor, and the adapter reports it.
contract ARDOnchainRegistry is DomainClaims {
    /// @dev What a record keeps in slots. The rest is its `content`, which adoption leaves as it is.
    struct Entry {
        CodePointer content;
        Status status;
        uint64 updatedAt;
        address attestor;
    }

    /// @dev A content is the kind, id, hash, target and the URN's length in four words, then the URN and the URI.
    uint256 private constant TEXT_OFFSET = 128;

    address private _owner;
    mapping(bytes32 kind => IARDKindAdapter) private _adapters;
    mapping(bytes32 recordId => Entry) private _entries;

    modifier onlyOwner() {
        if (msg.sender != _owner) revert NotOwner();
        _;
    }

    constructor() {
        _setOwner(msg.sender);
    }

    // Records

    /// @inheritdoc IARDOnchainRegistry
    function register(
        bytes32 kind,
        address target,
        uint256 id,
        bytes32 descriptorHash,
        string calldata descriptorURI,
        string calldata urn
    ) external returns (bytes32 recordId) {
        IARDKindAdapter adapter = _adapters[kind];
        if (address(adapter) == address(0)) revert UnknownKind(kind);
        if (descriptorHash == 0) revert EmptyDescriptor();
        if (!adapter.exists(target, id)) revert AnchorMissing();
        if (adapter.controllerOf(target, id) != msg.sender) revert NotController();

        recordId = recordIdOf(target, id);
        Entry storage entry = _entries[recordId];
        if (entry.status != Status.None) revert AlreadyRegistered(recordId);

        entry.status = Status.Active;
        _commit(entry, kind, target, id, descriptorHash, descriptorURI, urn);

        emit Registered(recordId, kind, target, id, msg.sender, descriptorHash, descriptorURI, urn);
    }

    /// @inheritdoc IARDOnchainRegistry
    function updateDescriptor(
        bytes32 recordId,
        bytes32 descriptorHash,
        string calldata descriptorURI,
        string calldata urn
    ) external {
        Record memory record = _writable(recordId);
        if (descriptorHash == 0) revert EmptyDescriptor();

        _commit(_entries[recordId], record.kind, record.target, record.id, descriptorHash, descriptorURI, urn);

        emit DescriptorUpdated(recordId, descriptorHash, descriptorURI, urn);
    }

    /// @inheritdoc IARDOnchainRegistry
    function setStatus(bytes32 recordId, Status status) external {
        Status current = _writable(recordId).status;
        if (status == Status.None || status == current) revert InvalidTransition(current, status);

        Entry storage entry = _entries[recordId];
        entry.status = status;
        entry.updatedAt = uint64(block.timestamp);

        emit StatusChanged(recordId, status);
    }

    function controllerOf(bytes32 recordId) external view returns (address) {
        return _controllerOf(_known(recordId));
    }

    /// @inheritdoc IARDOnchainRegistry
    function backed(bytes32 recordId) external view returns (bool) {
        Record memory record = _known(recordId);
        return _adapters[record.kind].backed(record.target, record.id);
    }

    /// @inheritdoc IARDOnchainRegistry
    function anchorHintOf(bytes32 recordId) external view returns (bytes32) {
        Record memory record = _known(recordId);
        return _adapters[record.kind].anchorHint(record.target, record.id);
    }

    function recordIdOf(address target, uint256 id) public view returns (bytes32) {
        return keccak256(abi.encode(block.chainid, target, id));
    }

    /// @inheritdoc IARDOnchainRegistry
    function recordOf(bytes32 recordId) public view returns (Record memory record) {
        Entry storage entry = _entries[recordId];
        if (entry.status == Status.None) return record;

        bytes memory content = entry.content.read();
        bytes32 targetAndUrnLength;
        (record.kind, record.id, record.descriptorHash, targetAndUrnLength) = abi.decode(
            content,
            (bytes32, uint256, bytes32, bytes32)
        );
        uint256 uriOffset = TEXT_OFFSET + uint96(uint256(targetAndUrnLength));

        record.target = address(bytes20(targetAndUrnLength));
        record.urn = string(Bytes.slice(content, TEXT_OFFSET, uriOffset));
        record.descriptorURI = string(Bytes.slice(content, uriOffset, content.length));
        record.status = entry.status;
        record.attestor = entry.attestor;
        record.updatedAt = entry.updatedAt;
    }

    // Kinds

    /// @inheritdoc IARDOnchainRegistry
    function registerKind(bytes32 kind, address adapter, string calldata uri) external onlyOwner {
        if (adapter == address(0)) revert ZeroAddress();
        if (address(_adapters[kind]) != address(0)) revert KindExists(kind);
        bytes32 reported = IARDKindAdapter(adapter).kind();
        if (reported != kind) revert AdapterKindMismatch(kind, reported);

        _adapters[kind] = IARDKindAdapter(adapter);

        emit KindRegistered(kind, adapter, uri);
    }

    /// @inheritdoc IARDOnchainRegistry
    function transferOwnership(address newOwner) external onlyOwner {
        _setOwner(newOwner);
    }

    function owner() external view returns (address) {
        return _owner;
    }

    /// @inheritdoc IARDOnchainRegistry
    function kindAdapter(bytes32 kind) external view returns (address) {
        return address(_adapters[kind]);
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IARDOnchainRegistry).interfaceId || interfaceId == type(IERC165).interfaceId;
    }

    // Internals

    function _commit(
        Entry storage entry,
        bytes32 kind,
        address target,
        uint256 id,
        bytes32 descriptorHash,
        string calldata descriptorURI,
        string calldata urn
    ) private {
        entry.content = CodeStore.write(
            abi.encodePacked(kind, id, descriptorHash, target, uint96(bytes(urn).length), urn, descriptorURI)
        );
        entry.updatedAt = uint64(block.timestamp);
        entry.attestor = msg.sender;
    }

    function _setOwner(address newOwner) private {
        emit OwnershipTransferred(_owner, newOwner);
        _owner = newOwner;
    }

    function _known(bytes32 recordId) private view returns (Record memory record) {
        record = recordOf(recordId);
        if (record.status == Status.None) revert UnknownRecord(recordId);
    }

    function _writable(bytes32 recordId) private view returns (Record memory record) {
        record = _known(recordId);
        if (record.status == Status.Retired) revert RecordRetired(recordId);
        if (_controllerOf(record) != msg.sender) revert NotController();
    }

    function _controllerOf(Record memory record) private view returns (address) {
        return _adapters[record.kind].controllerOf(record.target, record.id);
    }
}
