// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {EnumerableSet} from "@openzeppelin/contracts/utils/structs/EnumerableSet.sol";
import {TypedSignatures} from "../lib/TypedSignatures.sol";
import {IARDOnchainRegistry} from "./IARDOnchainRegistry.sol";

/// @notice The half of the ERC-8444 registry in which addresses claim DNS names. It picks no winner.
abstract contract DomainClaims is IARDOnchainRegistry {
    using EnumerableSet for EnumerableSet.AddressSet;

    string public constant NAME = "ARD Onchain Registry";
    string public constant VERSION = "1";
    bytes32 public constant DOMAIN_CLAIM_TYPEHASH = keccak256(
        "DomainClaim(string domain,address controller,uint256 nonce,uint256 deadline)"
    );
    uint256 public constant MAX_DOMAIN_LENGTH = 253;

    /// @notice There is no cap: throw-away addresses could fill one and lock the domain's real owner out.
    uint256 public constant MAX_CLAIMS_PER_DOMAIN = type(uint256).max;

    mapping(bytes32 domainHash => EnumerableSet.AddressSet) private _claimants;
    mapping(address controller => uint256) private _nonces;

    /// @inheritdoc IARDOnchainRegistry
    function claimDomain(string calldata domain) external {
        _checkDomain(bytes(domain));
        _claim(domain, msg.sender);
    }

    /// @inheritdoc IARDOnchainRegistry
    function claimDomainBySig(
        string calldata domain,
        address controller,
        uint256 nonce,
        uint256 deadline,
        bytes calldata signature
    ) external {
        _checkDomain(bytes(domain));
        if (block.timestamp > deadline) revert SignatureExpired(deadline);

        uint256 expected = _nonces[controller]++;
        if (nonce != expected) revert BadNonce(expected, nonce);

        bytes32 claim = keccak256(abi.encode(DOMAIN_CLAIM_TYPEHASH, domainHashOf(domain), controller, nonce, deadline));
        bytes32 digest = MessageHashUtils.toTypedDataHash(DOMAIN_SEPARATOR(), claim);
        if (!TypedSignatures.isValid(controller, digest, signature)) revert InvalidSignature();

        _claim(domain, controller);
    }

    function releaseDomain(string calldata domain) external {
        bytes32 domainHash = domainHashOf(domain);
        if (!_claimants[domainHash].remove(msg.sender)) revert NotClaimed();

        emit DomainReleased(domainHash, msg.sender);
    }

    /// @inheritdoc IARDOnchainRegistry
    function claimsOf(bytes32 domainHash) external view returns (address[] memory) {
        return _claimants[domainHash].values();
    }

    function hasClaim(bytes32 domainHash, address controller) external view returns (bool) {
        return _claimants[domainHash].contains(controller);
    }

    function nonces(address controller) external view returns (uint256) {
        return _nonces[controller];
    }

    function DOMAIN_SEPARATOR() public view returns (bytes32) {
        return TypedSignatures.domainSeparator(keccak256(bytes(NAME)), keccak256(bytes(VERSION)));
    }

    function domainHashOf(string calldata domain) public pure returns (bytes32) {
        return keccak256(bytes(domain));
    }

    function _claim(string calldata domain, address controller) private {
        bytes32 domainHash = domainHashOf(domain);
        if (!_claimants[domainHash].add(controller)) revert AlreadyClaimed();

        emit DomainClaimed(domainHash, controller, domain);
    }

    /// @dev A domain is labels of a-z, 0-9 and hyphens, none empty, joined by dots.
    function _checkDomain(bytes calldata domain) private pure {
        if (domain.length > MAX_DOMAIN_LENGTH) revert InvalidDomain();

        bool labelIsEmpty = true;
        for (uint256 i; i < domain.length; ++i) {
            bytes1 char = domain[i];
            bool inLabel = (char >= "a" && char <= "z") || (char >= "0" && char <= "9") || char == "-";
            if (!inLabel && (char != "." || labelIsEmpty)) revert InvalidDomain();
            labelIsEmpty = !inLabel;
        }
        if (labelIsEmpty) revert InvalidDomain();
    }
}
