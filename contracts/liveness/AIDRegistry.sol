// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {EnumerableSet} from "@openzeppelin/contracts/utils/structs/EnumerableSet.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {TypedSignatures} from "../lib/TypedSignatures.sol";
import {AgentHolding} from "./AgentHolding.sol";
import {AnchorState, Binding, Facet, IAIDRegistry} from "./IAIDRegistry.sol";

/// @notice The ERC-8434 registry of anchors. It has no owner, and nothing about it can change.
contract AIDRegistry is IAIDRegistry, IERC165 {
    using AgentHolding for address;
    using EnumerableSet for EnumerableSet.Bytes32Set;

    /// @dev A cell reads `state` and `bindingOf` before each commitment, so both are served from the first two slots.
    struct Anchor {
        address registry;
        uint40 boundAt;
        uint40 lastSeen;
        bool retired;
        bool hasOwnWindow;
        uint256 agentId;
        uint64 ownWindow;
        address successor;
        CodePointer documentURI;
        uint96 nonce;
        bytes32 documentDigest;
        EnumerableSet.Bytes32Set facetTypes;
        mapping(bytes32 facetType => StoredFacet) facets;
    }

    struct StoredFacet {
        bytes32 digest;
        uint64 validFrom;
        uint64 validUntil;
        uint8 access;
        CodePointer uri;
    }

    bytes32 public constant BIND_TYPEHASH = keccak256(
        "Bind(address anchor,address registry,uint256 agentId,uint256 nonce,uint256 deadline)"
    );
    uint8 private constant LAST_ACCESS_MODE = 2;

    uint64 public immutable defaultLivenessWindow;
    uint64 public immutable maxLivenessWindow;

    mapping(address registry => mapping(uint256 agentId => address)) public anchorOf;
    mapping(address anchor => Anchor) private _anchors;

    error AIDInvalidWindows(uint64 defaultWindow, uint64 maxWindow);

    constructor(uint64 defaultWindow, uint64 maxWindow) {
        if (defaultWindow == 0 || defaultWindow > maxWindow) revert AIDInvalidWindows(defaultWindow, maxWindow);
        defaultLivenessWindow = defaultWindow;
        maxLivenessWindow = maxWindow;
    }

    // Binding

    function bind(address registry, uint256 agentId) external {
        _bind(msg.sender, registry, agentId);
    }

    function bindWithSig(
        address anchor,
        address registry,
        uint256 agentId,
        uint256 deadline,
        bytes calldata sig
    ) external {
        Anchor storage record = _living(anchor);
        if (block.timestamp > deadline) revert SignatureExpired(deadline);

        bytes32 message = keccak256(abi.encode(BIND_TYPEHASH, anchor, registry, agentId, record.nonce++, deadline));
        if (!TypedSignatures.isValid(anchor, MessageHashUtils.toTypedDataHash(DOMAIN_SEPARATOR(), message), sig)) {
            revert InvalidSignature();
        }

        _bind(anchor, registry, agentId);
    }

    function unbind() external {
        if (_living(msg.sender).registry == address(0)) revert NotBound(msg.sender);

        _release(msg.sender);
        _markSeen(msg.sender);
    }

    function retire(address successor) external {
        Anchor storage record = _living(msg.sender);
        if (record.registry != address(0)) _release(msg.sender);

        record.lastSeen = uint40(block.timestamp);
        record.retired = true;
        record.successor = successor;
        emit Retired(msg.sender, successor);
    }

    // Liveness

    function heartbeat() external {
        _living(msg.sender);
        _markSeen(msg.sender);
    }

    function setLivenessWindow(uint64 window) external {
        Anchor storage record = _living(msg.sender);
        if (window > maxLivenessWindow) revert InvalidWindow(window);

        record.hasOwnWindow = window != 0;
        record.ownWindow = window;
        emit LivenessWindowSet(msg.sender, _windowOf(record));
        _markSeen(msg.sender);
    }

    // What the anchor says of itself

    function setDocumentURI(string calldata uri, bytes32 digest) external {
        Anchor storage record = _living(msg.sender);

        string memory text = uri;
        record.documentURI = CodeStore.write(bytes(text));
        record.documentDigest = digest;
        emit DocumentURISet(msg.sender, text, digest);
        _markSeen(msg.sender);
    }

    function setFacet(
        bytes32 facetType,
        bytes32 digest,
        uint64 validFrom,
        uint64 validUntil,
        uint8 access,
        string calldata uri
    ) external {
        Anchor storage record = _living(msg.sender);
        if (validUntil <= validFrom) revert InvalidFacet();
        if (access > LAST_ACCESS_MODE) revert InvalidAccess(access);

        string memory text = uri;
        record.facetTypes.add(facetType);
        record.facets[facetType] = StoredFacet(digest, validFrom, validUntil, access, CodeStore.write(bytes(text)));
        emit FacetSet(msg.sender, facetType, digest, validFrom, validUntil, access, text);
        _markSeen(msg.sender);
    }

    function clearFacet(bytes32 facetType) external {
        Anchor storage record = _living(msg.sender);
        if (!record.facetTypes.remove(facetType)) revert UnknownFacet(facetType);

        delete record.facets[facetType];
        emit FacetCleared(msg.sender, facetType);
        _markSeen(msg.sender);
    }

    // Views

    function state(address anchor) external view returns (AnchorState) {
        Anchor storage record = _anchors[anchor];
        if (record.retired) return AnchorState.RETIRED;
        if (record.registry == address(0)) return AnchorState.DORMANT;

        bool seenLately = uint256(record.lastSeen) + _windowOf(record) >= block.timestamp;
        return seenLately && anchor.holds(record.registry, record.agentId) ? AnchorState.ACTIVE : AnchorState.STALE;
    }

    function bindingOf(address anchor) external view returns (Binding memory) {
        Anchor storage record = _anchors[anchor];
        return Binding(record.registry, record.agentId, record.boundAt);
    }

    function lastSeen(address anchor) external view returns (uint64) {
        return _anchors[anchor].lastSeen;
    }

    function livenessWindow(address anchor) external view returns (uint64) {
        return _windowOf(_anchors[anchor]);
    }

    function documentURI(address anchor) external view returns (string memory uri, bytes32 digest) {
        Anchor storage record = _anchors[anchor];
        return (record.documentURI.text(), record.documentDigest);
    }

    function getFacet(address anchor, bytes32 facetType) external view returns (Facet memory) {
        StoredFacet storage facet = _anchors[anchor].facets[facetType];
        return Facet(facet.digest, facet.validFrom, facet.validUntil, facet.access, facet.uri.text());
    }

    function facetTypesOf(address anchor) external view returns (bytes32[] memory) {
        return _anchors[anchor].facetTypes.values();
    }

    function isRetired(address anchor) external view returns (bool) {
        return _anchors[anchor].retired;
    }

    function successorOf(address anchor) external view returns (address) {
        return _anchors[anchor].successor;
    }

    function nonces(address anchor) external view returns (uint256) {
        return _anchors[anchor].nonce;
    }

    function DOMAIN_SEPARATOR() public view returns (bytes32) {
        return TypedSignatures.domainSeparator(keccak256("AIDRegistry"), keccak256("1"));
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IAIDRegistry).interfaceId || interfaceId == type(IERC165).interfaceId;
    }

    // Internals

    function _bind(address anchor, address registry, uint256 agentId) private {
        Anchor storage record = _living(anchor);
        if (record.registry != address(0)) revert AlreadyBound(anchor);
        if (!anchor.holds(registry, agentId)) revert NotAgentOfAnchor(anchor, registry, agentId);

        address previous = anchorOf[registry][agentId];
        if (previous != address(0)) {
            if (previous.holds(registry, agentId)) revert AgentAlreadyBound(registry, agentId, previous);
            _release(previous);
        }

        anchorOf[registry][agentId] = anchor;
        record.registry = registry;
        record.boundAt = uint40(block.timestamp);
        record.agentId = agentId;
        emit Bound(anchor, registry, agentId);
        _markSeen(anchor);
    }

    function _release(address anchor) private {
        Anchor storage record = _anchors[anchor];
        (address registry, uint256 agentId) = (record.registry, record.agentId);

        delete anchorOf[registry][agentId];
        delete record.registry;
        delete record.boundAt;
        delete record.agentId;
        emit Unbound(anchor, registry, agentId);
    }

    function _markSeen(address anchor) private {
        _anchors[anchor].lastSeen = uint40(block.timestamp);
        emit Heartbeat(anchor, uint64(block.timestamp));
    }

    function _living(address anchor) private view returns (Anchor storage record) {
        record = _anchors[anchor];
        if (record.retired) revert AIDRetired(anchor);
    }

    function _windowOf(Anchor storage record) private view returns (uint64) {
        return record.hasOwnWindow ? record.ownWindow : defaultLivenessWindow;
    }
}
