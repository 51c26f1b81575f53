// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Bytes} from "@openzeppelin/contracts/utils/Bytes.sol";
import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {ERC165} from "@openzeppelin/contracts/utils/introspection/ERC165.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {TypedSignatures} from "../lib/TypedSignatures.sol";
import {AUFErrors} from "./AUFErrors.sol";
import {IAUFAssertionRegistry} from "./IAUFAssertionRegistry.sol";
import {IAUFUnitRegistry} from "./IAUFUnitRegistry.sol";

/// @notice The ERC-8454 registry of assertions about the units of one unit registry. It has no owner.
contract AUFAssertionRegistry is IAUFAssertionRegistry, AUFErrors, ERC165 {
    /// @dev What an assertion keeps in slots. Its `content` is a `Statement`, then the payload, then the URI.
    struct Entry {
        CodePointer content;
        AssertionKind kind;
        AssertionStatus status;
        bool byController;
        uint32 version;
        uint40 assertedAt;
        bytes32 supersededBy;
    }

    /// @dev `validity` holds `validFrom` above `validUntil`.
    struct Statement {
        address asserter;
        uint256 unitId;
        bytes32 profileId;
        bytes32 contentHash;
        bytes32 supersedes;
        uint256 validity;
    }

    /// @dev The `content` is the kind and the publisher, a word each, then the URI.
    struct Descriptor {
        CodePointer content;
        uint64 registeredAt;
    }

    bytes32 public constant ASSERTION_TYPEHASH = keccak256(
        "Assertion(uint8 kind,uint256 unitId,uint32 version,bytes32 profileId,bytes32 contentHash,string contentURI,"
        "uint64 validFrom,uint64 validUntil,bytes32 supersedes,bytes32 payloadHash,uint256 nonce,uint256 deadline)"
    );

    uint256 private constant STATEMENT_BYTES = 6 * 32;
    uint256 private constant OBSERVATION_BYTES = 3 * 32;
    uint256 private constant VALUATION_BYTES = 10 * 32;
    uint256 private constant DESCRIPTOR_BYTES = 2 * 32;

    uint256 private constant LAST_RESULT_KIND = 11;

    /// @dev A bit for each result that may carry a value: monetary, interval, scenario and conditional.
    uint256 private constant VALUED_RESULT_KINDS = (1 << 1) | (1 << 2) | (1 << 4) | (1 << 6);

    IAUFUnitRegistry private immutable _units;

    mapping(bytes32 assertionId => Entry) private _entries;
    mapping(uint256 unitId => mapping(uint256 version => bytes32[])) private _assertionIds;
    mapping(bytes32 descriptorHash => Descriptor) private _descriptors;
    mapping(address asserter => uint256) private _nonces;

    constructor(address unitRegistry_) {
        _units = IAUFUnitRegistry(unitRegistry_);
    }

    // Descriptors

    /// @inheritdoc IAUFAssertionRegistry
    function registerDescriptor(bytes32 descriptorHash, bytes32 descriptorKind, string calldata uri) external {
        if (descriptorHash == 0) revert AUF_ZeroHash();
        if (!_descriptors[descriptorHash].content.isEmpty()) revert AUF_DescriptorExists(descriptorHash);

        CodePointer content = CodeStore.write(abi.encodePacked(abi.encode(descriptorKind, msg.sender), uri));
        _descriptors[descriptorHash] = Descriptor(content, uint64(block.timestamp));

        emit DescriptorRegistered(descriptorHash, descriptorKind, msg.sender, uri);
    }

    function descriptorOf(
        bytes32 descriptorHash
    ) external view returns (address publisher, bytes32 descriptorKind, uint64 registeredAt, string memory uri) {
        Descriptor storage descriptor = _descriptors[descriptorHash];
        if (descriptor.content.isEmpty()) revert AUF_DescriptorNotFound(descriptorHash);

        bytes memory content = descriptor.content.read();
        (descriptorKind, publisher) = abi.decode(content, (bytes32, address));
        return (publisher, descriptorKind, descriptor.registeredAt, string(Bytes.slice(content, DESCRIPTOR_BYTES)));
    }

    // Assertions

    /// @inheritdoc IAUFAssertionRegistry
    function assertStatement(AssertionInput memory input) external returns (bytes32 assertionId) {
        return _assert(input, msg.sender);
    }

    /// @inheritdoc IAUFAssertionRegistry
    function assertStatementBySig(
        AssertionInput memory input,
        address asserter,
        uint256 deadline,
        bytes calldata signature
    ) external returns (bytes32 assertionId) {
        if (block.timestamp > deadline) revert AUF_Expired(deadline);
        bytes32 digest = hashAssertion(input, _nonces[asserter], deadline);
        if (!TypedSignatures.isValid(asserter, digest, signature)) revert AUF_InvalidSignature();

        return _assert(input, asserter);
    }

    /// @inheritdoc IAUFAssertionRegistry
    function revoke(bytes32 assertionId) external {
        Assertion memory assertion = assertionOf(assertionId);
        if (assertion.asserter != msg.sender) revert AUF_NotAsserter(assertionId, msg.sender);
        if (assertion.status != AssertionStatus.Active) revert AUF_NotActive(assertionId);

        _entries[assertionId].status = AssertionStatus.Revoked;

        emit Revoked(assertionId, msg.sender);
    }

    function assertionOf(bytes32 assertionId) public view returns (Assertion memory) {
        Entry storage entry = _entries[assertionId];
        AssertionKind kind = entry.kind;
        if (kind == AssertionKind.None) revert AUF_AssertionNotFound(assertionId);

        bytes memory content = entry.content.read();
        Statement memory statement = abi.decode(content, (Statement));
        return
            Assertion({
                kind: kind,
                status: entry.status,
                byController: entry.byController,
                version: entry.version,
                assertedAt: entry.assertedAt,
                validFrom: uint64(statement.validity >> 64),
                validUntil: uint64(statement.validity),
                asserter: statement.asserter,
                unitId: statement.unitId,
                profileId: statement.profileId,
                contentHash: statement.contentHash,
                supersedes: statement.supersedes,
                supersededBy: entry.supersededBy,
                contentURI: string(Bytes.slice(content, STATEMENT_BYTES + _payloadLength(kind)))
            });
    }

    /// @inheritdoc IAUFAssertionRegistry
    function valuationCoreOf(bytes32 assertionId) external view returns (ValuationCore memory) {
        return abi.decode(_payloadOf(assertionId, AssertionKind.Valuation), (ValuationCore));
    }

    /// @inheritdoc IAUFAssertionRegistry
    function observationCoreOf(bytes32 assertionId) external view returns (ObservationCore memory) {
        return abi.decode(_payloadOf(assertionId, AssertionKind.Observation), (ObservationCore));
    }

    /// @inheritdoc IAUFAssertionRegistry
    function assertionCount(uint256 unitId, uint32 version) external view returns (uint256) {
        return _assertionIds[unitId][version].length;
    }

    function assertionAt(uint256 unitId, uint32 version, uint256 index) external view returns (bytes32) {
        return _assertionIds[unitId][version][index];
    }

    function unitRegistry() external view returns (address) {
        return address(_units);
    }

    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return interfaceId == type(IAUFAssertionRegistry).interfaceId || super.supportsInterface(interfaceId);
    }

    // Signatures

    function nonces(address asserter) external view returns (uint256) {
        return _nonces[asserter];
    }

    function DOMAIN_SEPARATOR() public view returns (bytes32) {
        return TypedSignatures.domainSeparator(keccak256("AUFAssertionRegistry"), keccak256("1"));
    }

    /// @notice The digest that an asserter signs.
    function hashAssertion(AssertionInput memory input, uint256 nonce, uint256 deadline) public view returns (bytes32) {
        return MessageHashUtils.toTypedDataHash(DOMAIN_SEPARATOR(), structHashOf(input, nonce, deadline));
    }

    function structHashOf(AssertionInput memory input, uint256 nonce, uint256 deadline) public pure returns (bytes32) {
        return
            keccak256(
                abi.encode(
                    ASSERTION_TYPEHASH,
                    input.kind,
                    input.unitId,
                    input.version,
                    input.profileId,
                    input.contentHash,
                    keccak256(bytes(input.contentURI)),
                    input.validFrom,
                    input.validUntil,
                    input.supersedes,
                    keccak256(input.payload),
                    nonce,
                    deadline
                )
            );
    }

    // Internals

    function _assert(AssertionInput memory input, address asserter) private returns (bytes32 assertionId) {
        if (input.kind == AssertionKind.None) revert AUF_InvalidKind();
        if (input.contentHash == 0) revert AUF_ZeroHash();
        if (input.validUntil != 0 && input.validUntil <= input.validFrom) revert AUF_InvalidValidity();
        uint32 latest = _units.latestVersion(input.unitId);
        if (input.version == 0 || input.version > latest) revert AUF_VersionNotFound(input.unitId, input.version);
        if (input.payload.length != _payloadLength(input.kind)) revert AUF_InvalidPayload();

        assertionId = keccak256(abi.encode(address(this), asserter, _nonces[asserter]++));
        if (input.kind == AssertionKind.Valuation) _announceValuation(assertionId, input);
        else if (input.kind == AssertionKind.Observation) _announceObservation(assertionId, input);

        // The new entry does not exist yet, so an assertion cannot supersede itself.
        if (input.supersedes != 0) _supersede(assertionId, input, asserter);

        bool byController = _units.controllerOf(input.unitId) == asserter;
        CodePointer content = _store(input, asserter);
        Entry storage entry = _entries[assertionId];
        entry.content = content;
        entry.kind = input.kind;
        entry.status = AssertionStatus.Active;
        entry.byController = byController;
        entry.version = input.version;
        entry.assertedAt = uint40(block.timestamp);
        _assertionIds[input.unitId][input.version].push(assertionId);

        emit Asserted(
            assertionId,
            input.unitId,
            input.version,
            input.kind,
            asserter,
            input.profileId,
            input.contentHash,
            byController
        );
    }

    function _store(AssertionInput memory input, address asserter) private returns (CodePointer) {
        uint256 validity = (uint256(input.validFrom) << 64) | input.validUntil;
        Statement memory statement = Statement(
            asserter,
            input.unitId,
            input.profileId,
            input.contentHash,
            input.supersedes,
            validity
        );
        return CodeStore.write(abi.encodePacked(abi.encode(statement), input.payload, input.contentURI));
    }

    function _announceValuation(bytes32 assertionId, AssertionInput memory input) private {
        ValuationCore memory core = abi.decode(input.payload, (ValuationCore));
        uint8 resultKind = core.resultKind;
        if (resultKind == 0 || resultKind > LAST_RESULT_KIND) revert AUF_InvalidResultKind(resultKind);
        if (core.methodId != input.profileId) revert AUF_MethodMismatch(input.profileId, core.methodId);
        if (core.value != 0 && (VALUED_RESULT_KINDS >> resultKind) & 1 == 0) revert AUF_ValueNotAllowed(resultKind);

        emit ValuationAsserted(
            assertionId,
            input.unitId,
            core.methodId,
            core.interestId,
            resultKind,
            core.value,
            core.denominationId,
            core.asOf
        );
    }

    function _announceObservation(bytes32 assertionId, AssertionInput memory input) private {
        ObservationCore memory core = abi.decode(input.payload, (ObservationCore));
        if (core.windowEnd < core.windowStart) revert AUF_InvalidWindow();

        emit ObservationAsserted(assertionId, input.unitId, core.snapshotHash, core.windowStart, core.windowEnd);
    }

    function _supersede(bytes32 assertionId, AssertionInput memory input, address asserter) private {
        bytes32 earlierId = input.supersedes;
        Assertion memory earlier = assertionOf(earlierId);
        if (earlier.status != AssertionStatus.Active) revert AUF_NotActive(earlierId);
        if (earlier.kind != input.kind || earlier.unitId != input.unitId || earlier.asserter != asserter)
            revert AUF_SupersedeMismatch(earlierId);

        Entry storage entry = _entries[earlierId];
        entry.status = AssertionStatus.Superseded;
        entry.supersededBy = assertionId;

        emit Superseded(earlierId, assertionId);
    }

    /// @dev The URI trails the payload, and decoding ignores it.
    function _payloadOf(bytes32 assertionId, AssertionKind kind) private view returns (bytes memory) {
        Entry storage entry = _entries[assertionId];
        if (entry.kind != kind) revert AUF_AssertionNotFound(assertionId);
        return Bytes.slice(entry.content.read(), STATEMENT_BYTES);
    }

    function _payloadLength(AssertionKind kind) private pure returns (uint256) {
        if (kind == AssertionKind.Valuation) return VALUATION_BYTES;
        return kind == AssertionKind.Observation ? OBSERVATION_BYTES : 0;
    }
}
