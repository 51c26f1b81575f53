// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC4906} from "@openzeppelin/contracts/interfaces/IERC4906.sol";
import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {ERC721Utils} from "@openzeppelin/contracts/token/ERC721/utils/ERC721Utils.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {SlotOrCode, StoredBytes} from "../lib/SlotOrCode.sol";
import {TypedSignatures} from "../lib/TypedSignatures.sol";
import {IAgentAuthority, IIdentityRegistry, MetadataEntry} from "./IIdentityRegistry.sol";

/// @notice A local ERC-8004 Identity Registry, for chains without the official one. It answers and logs as that does.
contract IdentityRegistry is IIdentityRegistry, IAgentAuthority, IERC4906, ERC721, EIP712 {
    struct Agent {
        CodePointer uri;
        /// @dev Stands in for `wallet` until that first changes, which spares each registration a slot.
        bool ownerIsWallet;
        address wallet;
        mapping(bytes32 keyHash => StoredBytes) metadata;
    }

    bytes4 private constant ERC4906_INTERFACE_ID = 0x49064906;
    string private constant WALLET_KEY = "agentWallet";
    bytes32 private constant WALLET_KEY_HASH = keccak256("agentWallet");
    bytes32 private constant WALLET_SET_TYPEHASH = keccak256(
        "AgentWalletSet(uint256 agentId,address newWallet,address owner,uint256 deadline)"
    );
    uint256 private constant MAX_DEADLINE_AHEAD = 5 minutes;

    uint256 private _nextId;
    mapping(uint256 agentId => Agent) private _agents;
    /// @dev A wallet's consent carries no nonce, so this is what keeps it from undoing a later change.
    mapping(bytes32 digest => bool) private _usedConsents;

    error IdentityNotAuthorized(address caller, uint256 agentId);
    error IdentityReservedKey();
    error IdentityZeroWallet();
    error IdentityDeadlinePassed(uint256 deadline);
    error IdentityDeadlineTooFar(uint256 deadline);
    error IdentityInvalidWalletSignature(address wallet);

    constructor() ERC721("", "") EIP712("ERC8004IdentityRegistry", "1") {}

    // Registration

    function register() external returns (uint256 agentId) {
        agentId = _mintNext();
        _announce(agentId, "");
        _confirmReceipt(agentId);
    }

    function register(string calldata agentURI) external returns (uint256 agentId) {
        agentId = _register(agentURI);
        _confirmReceipt(agentId);
    }

    function register(string calldata agentURI, MetadataEntry[] calldata metadata) external returns (uint256 agentId) {
        agentId = _register(agentURI);
        for (uint256 i; i < metadata.length; ++i) {
            MetadataEntry calldata entry = metadata[i];
            _setMetadata(agentId, entry.metadataKey, entry.metadataValue);
        }
        _confirmReceipt(agentId);
    }

    // Management

    function setAgentURI(uint256 agentId, string calldata newURI) external {
        _checkManager(agentId);

        string memory uri = newURI;
        _setURI(agentId, uri);
        emit URIUpdated(agentId, uri, msg.sender);
    }

    function setMetadata(uint256 agentId, string calldata metadataKey, bytes calldata metadataValue) external {
        _checkManager(agentId);
        _setMetadata(agentId, metadataKey, metadataValue);
    }

    function setAgentWallet(uint256 agentId, address newWallet, uint256 deadline, bytes calldata signature) external {
        _checkManager(agentId);
        if (newWallet == address(0)) revert IdentityZeroWallet();
        if (block.timestamp > deadline) revert IdentityDeadlinePassed(deadline);
        if (deadline > block.timestamp + MAX_DEADLINE_AHEAD) revert IdentityDeadlineTooFar(deadline);

        bytes32 digest = _hashTypedDataV4(
            keccak256(abi.encode(WALLET_SET_TYPEHASH, agentId, newWallet, _ownerOf(agentId), deadline))
        );
        if (_usedConsents[digest] || !TypedSignatures.isValid(newWallet, digest, signature)) {
            revert IdentityInvalidWalletSignature(newWallet);
        }

        _usedConsents[digest] = true;
        _setWallet(agentId, newWallet);
    }

    function unsetAgentWallet(uint256 agentId) external {
        _checkManager(agentId);
        _setWallet(agentId, address(0));
    }

    // Views

    function getMetadata(uint256 agentId, string calldata metadataKey) external view returns (bytes memory) {
        bytes32 keyHash = keccak256(bytes(metadataKey));
        if (keyHash == WALLET_KEY_HASH) return _walletValue(agentId);
        return _agents[agentId].metadata[keyHash].read();
    }

    function getAgentWallet(uint256 agentId) public view returns (address) {
        Agent storage agent = _agents[agentId];
        return agent.ownerIsWallet ? _ownerOf(agentId) : agent.wallet;
    }

    function isAuthorizedOrOwner(address spender, uint256 agentId) public view returns (bool) {
        return _isAuthorized(_requireOwned(agentId), spender, agentId);
    }

    function tokenURI(uint256 agentId) public view override returns (string memory) {
        _requireOwned(agentId);
        return _agents[agentId].uri.text();
    }

    function name() public pure override returns (string memory) {
        return "AgentIdentity";
    }

    function symbol() public pure override returns (string memory) {
        return "AGENT";
    }

    /// @notice The official version that this follows, marked so that no client takes it for the official registry.
    function getVersion() external pure returns (string memory) {
        return "2.0.0+local";
    }

    function supportsInterface(bytes4 interfaceId) public view override(ERC721, IERC165) returns (bool) {
        return interfaceId == ERC4906_INTERFACE_ID || super.supportsInterface(interfaceId);
    }

    // Internals

    /// @dev The wallet consented to serve the seller, so it does not pass to the buyer.
    function _update(address to, uint256 agentId, address auth) internal override returns (address) {
        if (_ownerOf(agentId) != address(0)) _setWallet(agentId, address(0));
        return super._update(to, agentId, auth);
    }

    function _register(string memory agentURI) private returns (uint256 agentId) {
        agentId = _mintNext();
        _setURI(agentId, agentURI);
        _announce(agentId, agentURI);
    }

    function _mintNext() private returns (uint256 agentId) {
        agentId = _nextId++;
        _update(msg.sender, agentId, address(0));
        _agents[agentId].ownerIsWallet = true;
    }

    function _announce(uint256 agentId, string memory agentURI) private {
        emit Registered(agentId, agentURI, msg.sender);
        _logMetadata(agentId, WALLET_KEY, _walletValue(agentId));
    }

    /// @dev Comes last, so that the logs stay true when a receiver passes the token on from inside its callback.
    function _confirmReceipt(uint256 agentId) private {
        ERC721Utils.checkOnERC721Received(msg.sender, address(0), msg.sender, agentId, "");
    }

    function _setURI(uint256 agentId, string memory uri) private {
        _agents[agentId].uri = CodeStore.write(bytes(uri));
        emit MetadataUpdate(agentId);
    }

    function _setMetadata(uint256 agentId, string memory key, bytes memory value) private {
        bytes32 keyHash = keccak256(bytes(key));
        if (keyHash == WALLET_KEY_HASH) revert IdentityReservedKey();

        _agents[agentId].metadata[keyHash] = SlotOrCode.write(value);
        _logMetadata(agentId, key, value);
    }

    function _setWallet(uint256 agentId, address wallet) private {
        Agent storage agent = _agents[agentId];
        agent.ownerIsWallet = false;
        agent.wallet = wallet;
        _logMetadata(agentId, WALLET_KEY, _walletValue(agentId));
    }

    function _logMetadata(uint256 agentId, string memory key, bytes memory value) private {
        emit MetadataSet(agentId, key, key, value);
    }

    function _walletValue(uint256 agentId) private view returns (bytes memory value) {
        address wallet = getAgentWallet(agentId);
        if (wallet != address(0)) value = abi.encodePacked(wallet);
    }

    function _checkManager(uint256 agentId) private view {
        if (!isAuthorizedOrOwner(msg.sender, agentId)) revert IdentityNotAuthorized(msg.sender, agentId);
    }
}
