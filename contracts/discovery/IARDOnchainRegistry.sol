// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @title ERC-8444: Agentic Resource Discovery, on chain
/// @notice Ties a hashed descriptor to an anchor: a skill token, a tender, an agent's address or a search endpoint.
/// The adapter of the record's kind says, at the moment of asking, who controls the anchor and whether it is backed.
/// @dev The ERC-165 id is 0x881908a5, which counts `supportsInterface`.
interface IARDOnchainRegistry {
    enum Status {
        None,
        Active,
        Suspended,
        Retired
    }

    /// @param descriptorHash SHA-256 of the descriptor's canonical text, less its publication and resolved members.
    /// @param attestor Who last committed the descriptor. The record is adopted while this is its controller.
    struct Record {
        bytes32 kind;
        address target;
        uint256 id;
        bytes32 descriptorHash;
        string descriptorURI;
        string urn;
        Status status;
        address attestor;
        uint64 updatedAt;
    }

    event Registered(
        bytes32 indexed recordId,
        bytes32 indexed kind,
        address indexed target,
        uint256 id,
        address attestor,
        bytes32 descriptorHash,
        string descriptorURI,
        string urn
    );
    event DescriptorUpdated(bytes32 indexed recordId, bytes32 descriptorHash, string descriptorURI, string urn);
    event StatusChanged(bytes32 indexed recordId, Status status);
    event DomainClaimed(bytes32 indexed domainHash, address indexed controller, string domain);
    event DomainReleased(bytes32 indexed domainHash, address indexed controller);
    event KindRegistered(bytes32 indexed kind, address adapter, string uri);
    event OwnershipTransferred(address indexed previousOwner, address indexed newOwner);

    error NotOwner();
    error ZeroAddress();
    error KindExists(bytes32 kind);
    error UnknownKind(bytes32 kind);
    error AdapterKindMismatch(bytes32 expected, bytes32 reported);
    error AnchorMissing();
    error NotController();
    error EmptyDescriptor();
    error AlreadyRegistered(bytes32 recordId);
    error UnknownRecord(bytes32 recordId);
    error RecordRetired(bytes32 recordId);
    error InvalidTransition(Status from, Status to);
    error InvalidDomain();
    error AlreadyClaimed();
    error NotClaimed();
    error TooManyClaims();
    error SignatureExpired(uint256 deadline);
    error BadNonce(uint256 expected, uint256 given);
    error InvalidSignature();

    /// @notice The anchor's controller creates its record. An anchor gets one record, ever, whatever the kind.
    /// @dev Neither the URI nor the URN is checked, and the URN may be empty. A token's approvals do not count.
    function register(
        bytes32 kind,
        address target,
        uint256 id,
        bytes32 descriptorHash,
        string calldata descriptorURI,
        string calldata urn
    ) external returns (bytes32 recordId);

    /// @notice The controller commits a descriptor and becomes the attestor. Resending the same one adopts the record.
    function updateDescriptor(
        bytes32 recordId,
        bytes32 descriptorHash,
        string calldata descriptorURI,
        string calldata urn
    ) external;

    /// @notice The controller suspends, resumes or retires the record. Retirement binds later controllers too.
    function setStatus(bytes32 recordId, Status status) external;

    /// @notice The sender claims a DNS name, in lower case and punycode. Only the domain's manifest can confirm a claim.
    function claimDomain(string calldata domain) external;

    /// @notice Anyone relays the claim that `controller` signed as an EIP-712 `DomainClaim`.
    function claimDomainBySig(
        string calldata domain,
        address controller,
        uint256 nonce,
        uint256 deadline,
        bytes calldata signature
    ) external;

    function releaseDomain(string calldata domain) external;

    /// @notice The owner gives a kind its adapter, once. `uri` is kept only in the event.
    function registerKind(bytes32 kind, address adapter, string calldata uri) external;

    /// @notice Hands on the right to add kinds. The zero address seals the table.
    function transferOwnership(address newOwner) external;

    function owner() external view returns (address);

    function recordIdOf(address target, uint256 id) external view returns (bytes32);

    /// @notice An unknown record reads as all zeroes.
    function recordOf(bytes32 recordId) external view returns (Record memory);

    function controllerOf(bytes32 recordId) external view returns (address);

    /// @notice The adapter's answer. It ignores the record's status, so a retired record may still be backed.
    function backed(bytes32 recordId) external view returns (bool);

    /// @notice The digest that the anchor itself holds, to compare with the descriptor's provenance.
    function anchorHintOf(bytes32 recordId) external view returns (bytes32);

    /// @notice The claimants in order of claim, except that a release moves the last one into the gap.
    function claimsOf(bytes32 domainHash) external view returns (address[] memory);

    function hasClaim(bytes32 domainHash, address controller) external view returns (bool);

    function domainHashOf(string calldata domain) external pure returns (bytes32);

    /// @notice Zero for an unknown kind.
    function kindAdapter(bytes32 kind) external view returns (address);

    function nonces(address controller) external view returns (uint256);

    function DOMAIN_SEPARATOR() external view returns (bytes32);

    function supportsInterface(bytes4 interfaceId) external view returns (bool);
}
