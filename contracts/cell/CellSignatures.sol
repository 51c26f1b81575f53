// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC1271} from "@openzeppelin/contracts/interfaces/IERC1271.sol";
import {IERC5267} from "@openzeppelin/contracts/interfaces/IERC5267.sol";
import {ERC7739Utils} from "@openzeppelin/contracts/utils/cryptography/draft-ERC7739Utils.sol";

import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {TypedSignatures} from "../lib/TypedSignatures.sol";
import {CellGate} from "./CellGate.sol";
import {CellScope} from "./CellScope.sol";

/// @notice The cell's ERC-1271 signatures. Each is nested as ERC-7739 prescribes, which binds it to this account.
/// @dev ERC-7739 carries only the hash of the signed struct, so the type that it names is the signer's word. The
/// operator therefore appends the struct's EIP-712 encoding (its type hash, then its fields) to its 65 bytes, and is
/// held to the type found there. It cannot sign a plain message, for any digest could be passed off as one.
abstract contract CellSignatures is IERC1271, IERC5267, CellScope, CellGate {
    /// @param token The token that such a message moves, or zero.
    /// @param amountField Which of the struct's fields is the amount moved, counting from one.
    struct SigningRule {
        bool isOpen;
        address token;
        uint8 amountField;
    }

    uint256 private constant ECDSA_BYTES = 65;
    bytes4 private constant INVALID = 0xffffffff;
    bytes32 private constant ERC7739_PROBE = 0x7739773977397739773977397739773977397739773977397739773977397739;
    bytes4 private constant ERC7739_VERSION = 0x77390001;
    string private constant DOMAIN_NAME = "FOGA Cell";
    string private constant DOMAIN_VERSION = "1";
    bytes32 private constant NAME_HASH = keccak256(bytes(DOMAIN_NAME));
    bytes32 private constant VERSION_HASH = keccak256(bytes(DOMAIN_VERSION));
    /// @dev Name, version, chain id and verifying contract.
    bytes1 private constant DOMAIN_FIELDS = 0x0f;

    mapping(bytes32 domainSeparator => mapping(bytes32 typeHash => SigningRule)) private _signingRules;
    mapping(bytes32 digest => bool) private _isCharged;

    event SigningRuleChanged(bytes32 indexed domainSeparator, bytes32 indexed typeHash, SigningRule rule);
    event SignedSpendRegistered(bytes32 indexed digest, address indexed token, uint256 amount);

    error SignedSpendNotOpen(bytes32 domainSeparator, bytes32 typeHash);
    error SignedSpendTooShort(uint8 amountField);

    /// @notice Opens one EIP-712 type in one domain to the operator's signature, or closes it.
    function setSigningRule(bytes32 domainSeparator, bytes32 typeHash, SigningRule memory rule) external onlyOwner {
        _signingRules[domainSeparator][typeHash] = rule;
        emit SigningRuleChanged(domainSeparator, typeHash, rule);
    }

    /// @notice Charges the whole amount of a message that moves a token to that token's cap. Only then does the
    /// operator's signature on it count.
    /// @param contents The struct's EIP-712 encoding: its type hash, then its fields.
    function registerSignedSpend(bytes32 domainSeparator, bytes calldata contents) external onlyThroughExecute {
        SigningRule storage rule = _signingRules[domainSeparator][bytes32(contents)];
        require(rule.isOpen && rule.token != address(0), SignedSpendNotOpen(domainSeparator, bytes32(contents)));
        uint256 start = uint256(rule.amountField) * 32;
        require(contents.length >= start + 32, SignedSpendTooShort(rule.amountField));

        uint256 amount = uint256(bytes32(contents[start:]));
        _charge(rule.token, amount);

        bytes32 digest = MessageHashUtils.toTypedDataHash(domainSeparator, keccak256(contents));
        _isCharged[digest] = true;
        emit SignedSpendRegistered(digest, rule.token, amount);
    }

    function signingRuleOf(bytes32 domainSeparator, bytes32 typeHash) external view returns (SigningRule memory) {
        return _signingRules[domainSeparator][typeHash];
    }

    function isValidSignature(bytes32 hash, bytes calldata signature) external view returns (bytes4) {
        if (hash == ERC7739_PROBE && signature.length == 0) return ERC7739_VERSION;

        bool isValid = _signsTypedData(hash, signature) || _signsMessage(hash, signature);
        return isValid ? IERC1271.isValidSignature.selector : INVALID;
    }

    function eip712Domain()
        external
        view
        returns (bytes1, string memory, string memory, uint256, address, bytes32, uint256[] memory)
    {
        return (DOMAIN_FIELDS, DOMAIN_NAME, DOMAIN_VERSION, block.chainid, address(this), 0, new uint256[](0));
    }

    function _signsMessage(bytes32 hash, bytes calldata signature) private view returns (bool) {
        bytes32 domainSeparator = TypedSignatures.domainSeparator(NAME_HASH, VERSION_HASH);
        bytes32 signed = MessageHashUtils.toTypedDataHash(domainSeparator, ERC7739Utils.personalSignStructHash(hash));
        return TypedSignatures.isValid(owner(), signed, signature);
    }

    function _signsTypedData(bytes32 digest, bytes calldata nestedSignature) private view returns (bool) {
        (
            bytes calldata signature,
            bytes32 domainSeparator,
            bytes32 contentsHash,
            string calldata description
        ) = ERC7739Utils.decodeTypedDataSig(nestedSignature);
        if (digest != MessageHashUtils.toTypedDataHash(domainSeparator, contentsHash)) return false;

        bytes memory ownDomain = abi.encode(NAME_HASH, VERSION_HASH, block.chainid, address(this), bytes32(0));
        bytes32 structHash = ERC7739Utils.typedDataSignStructHash(description, contentsHash, ownDomain);
        if (structHash == 0) return false;

        bytes32 signed = MessageHashUtils.toTypedDataHash(domainSeparator, structHash);
        if (TypedSignatures.isValid(owner(), signed, signature)) return true;
        if (signature.length <= ECDSA_BYTES) return false;

        bytes calldata contents = signature[ECDSA_BYTES:];
        return
            TypedSignatures.isValid(operator(), signed, signature[:ECDSA_BYTES]) &&
            keccak256(contents) == contentsHash &&
            _operatorMaySign(digest, domainSeparator, bytes32(contents));
    }

    function _operatorMaySign(bytes32 digest, bytes32 domainSeparator, bytes32 typeHash) private view returns (bool) {
        SigningRule storage rule = _signingRules[domainSeparator][typeHash];
        if (!rule.isOpen || (rule.token != address(0) && !_isCharged[digest])) return false;
        return operatorMaySign() && !_isOperatorExpired() && _isSatisfied();
    }
}
