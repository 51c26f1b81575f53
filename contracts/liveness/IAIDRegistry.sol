// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @dev Worked out on each read, and never stored.
enum AnchorState {
    /// Bound to no agent.
    DORMANT,
    /// Holds its agent, and was seen within its liveness window.
    ACTIVE,
    /// Bound, but silent for too long or no longer holding its agent.
    STALE,
    /// Ended by its own act, for good.
    RETIRED
}

struct Binding {
    address registry;
    uint256 agentId;
    uint64 boundAt;
}

/// @dev `access` is 0 for PUBLIC, 1 for GATED and 2 for ZK.
struct Facet {
    bytes32 digest;
    uint64 validFrom;
    uint64 validUntil;
    uint8 access;
    string uri;
}

/// @notice ERC-8434: an address, the anchor, is a live identity while it holds one ERC-8004 agent and shows signs of life.
/// @dev An anchor holds an agent when it is the agent's owner or wallet. Every write is a sign of life, and every write
/// of a retired anchor reverts. Any contract can pose as an identity registry, so whoever relies on ACTIVE must also
/// check `bindingOf(anchor).registry`.
interface IAIDRegistry {
    event Bound(address indexed anchor, address indexed registry, uint256 indexed agentId);
    event Unbound(address indexed anchor, address indexed registry, uint256 indexed agentId);
    event Heartbeat(address indexed anchor, uint64 at);
    event LivenessWindowSet(address indexed anchor, uint64 window);
    event DocumentURISet(address indexed anchor, string uri, bytes32 digest);
    event FacetSet(
        address indexed anchor,
        bytes32 indexed facetType,
        bytes32 digest,
        uint64 validFrom,
        uint64 validUntil,
        uint8 access,
        string uri
    );
    event FacetCleared(address indexed anchor, bytes32 indexed facetType);
    event Retired(address indexed anchor, address successor);

    error AIDRetired(address anchor);
    error AlreadyBound(address anchor);
    error AgentAlreadyBound(address registry, uint256 agentId, address by);
    error NotBound(address anchor);
    error NotAgentOfAnchor(address anchor, address registry, uint256 agentId);
    error InvalidWindow(uint64 window);
    error InvalidFacet();
    error InvalidAccess(uint8 access);
    error SignatureExpired(uint256 deadline);
    error InvalidSignature();
    error UnknownFacet(bytes32 facetType);

    /// @notice Binds the caller to an agent that it holds, displacing an earlier anchor that holds it no longer.
    function bind(address registry, uint256 agentId) external;

    /// @notice Binds `anchor` on the strength of its signature of `Bind`, by ECDSA or ERC-1271. Anyone may relay it.
    function bindWithSig(
        address anchor,
        address registry,
        uint256 agentId,
        uint256 deadline,
        bytes calldata sig
    ) external;

    /// @notice Releases the caller's agent. Its document, facets and window stay.
    function unbind() external;

    function heartbeat() external;

    /// @param window Seconds, up to the registry's maximum. Zero restores the default.
    function setLivenessWindow(uint64 window) external;

    /// @param digest The keccak-256 of the AID Document's RFC 8785 form. Readers check it; the registry does not.
    function setDocumentURI(string calldata uri, bytes32 digest) external;

    /// @notice Records a facet, replacing any of the same type.
    /// @param facetType The keccak-256 of the type's name.
    function setFacet(
        bytes32 facetType,
        bytes32 digest,
        uint64 validFrom,
        uint64 validUntil,
        uint8 access,
        string calldata uri
    ) external;

    function clearFacet(bytes32 facetType) external;

    /// @notice Ends the caller's identity for good and releases its agent.
    /// @param successor A pointer for readers, or zero. It is not asked, and inherits nothing.
    function retire(address successor) external;

    /// @return All zeros for an unbound anchor.
    function bindingOf(address anchor) external view returns (Binding memory);

    /// @return The anchor on record, which may be stale.
    function anchorOf(address registry, uint256 agentId) external view returns (address);

    function state(address anchor) external view returns (AnchorState);

    function lastSeen(address anchor) external view returns (uint64);

    /// @return The anchor's own window, or else the default.
    function livenessWindow(address anchor) external view returns (uint64);

    function defaultLivenessWindow() external view returns (uint64);

    function maxLivenessWindow() external view returns (uint64);

    function documentURI(address anchor) external view returns (string memory uri, bytes32 digest);

    function getFacet(address anchor, bytes32 facetType) external view returns (Facet memory);

    /// @return The types on record, expired ones included.
    function facetTypesOf(address anchor) external view returns (bytes32[] memory);

    function isRetired(address anchor) external view returns (bool);

    function successorOf(address anchor) external view returns (address);

    function nonces(address anchor) external view returns (uint256);
}
