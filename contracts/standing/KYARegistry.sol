// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC721} from "@openzeppelin/contracts/token/ERC721/IERC721.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {ERC165} from "@openzeppelin/contracts/utils/introspection/ERC165.sol";
import {IKYARegistry} from "./interfaces/IKYARegistry.sol";
import {IKYASchemeTerms} from "./interfaces/IKYASchemeRegistry.sol";
import {IKYASponsorship} from "./interfaces/IKYASponsorship.sol";
import {IKYAVerifier} from "./interfaces/IKYAVerifier.sol";
import {KYAErrors} from "./interfaces/KYAErrors.sol";
import {
    Assertion,
    AssertionStatus,
    BindingKind,
    BindingStatus,
    ERC8004_SUBJECT,
    ResultKind,
    SchemeMode,
    Subject
} from "./KYATypes.sol";

/// @notice The ledger of ERC-8419 assertions. It has no owner.
contract KYARegistry is IKYARegistry, IKYASponsorship, KYAErrors, ERC165 {
    /// @dev The first slot is all that most reads need, and `issuer` marks existence. Only a controller-bound
    /// assertion fills `controller`, `agentRegistry` and `agentId`.
    struct Record {
        address issuer;
        uint64 expiresAt;
        uint8 level;
        AssertionStatus status;
        BindingKind binding;
        address controller;
        uint64 issuedAt;
        bytes32 subjectKey;
        bytes32 schemeId;
        bytes32 claimDigest;
        bytes32 evidenceHash;
        bytes32 anchor;
        address agentRegistry;
        uint256 agentId;
    }

    /// @dev What an issuer or a verifier says, before it is recorded.
    struct Statement {
        address issuer;
        bytes32 subjectKey;
        uint8 level;
        bytes32 claimDigest;
        uint64 expiresAt;
        bytes32 evidenceHash;
        bytes32 anchor;
    }

    bytes32 public constant SUBJECT_TYPE_ERC8004 = ERC8004_SUBJECT;
    bytes32 public constant REGISTRY_ADMISSION_TYPE = keccak256("erc-kya-registry-admission-v1");

    bytes32 private constant ACCOUNT_SUBJECT = keccak256("account");

    /// @dev The subject chooses the contract that is asked for its owner, so that call gets this much and no more.
    uint256 private constant OWNER_QUERY_GAS = 100_000;

    IKYASchemeTerms public immutable schemeRegistry;

    mapping(bytes32 assertionId => Record) private _assertions;
    mapping(bytes32 subjectSchemeIssuer => bytes32 assertionId) private _latest;
    mapping(address issuer => uint256) private _nonces;
    mapping(bytes32 schemeId => mapping(bytes32 nullifier => bool)) private _spent;
    mapping(bytes32 credentialKey => bool) private _revokedCredentials;

    /// @notice The proof is sound, but it says exactly what the scheme's controller has revoked.
    error KYA_CredentialRevoked(bytes32 schemeId, bytes32 subjectKey);

    constructor(IKYASchemeTerms schemeRegistry_) {
        schemeRegistry = schemeRegistry_;
    }

    /* WRITES */

    /// @inheritdoc IKYARegistry
    function attest(
        Subject calldata subject,
        bytes32 schemeId,
        uint8 level,
        bytes32 claimDigest,
        uint64 expiresAt,
        string calldata evidenceURI,
        bytes32 evidenceHash
    ) public returns (bytes32) {
        IKYASchemeTerms.Terms memory terms = _termsIn(SchemeMode.Attested, schemeId);
        Statement memory said = Statement(
            msg.sender,
            subjectKeyOf(subject),
            level,
            claimDigest,
            expiresAt,
            evidenceHash,
            0
        );
        return _record(subject, schemeId, terms, said, evidenceURI);
    }

    /// @inheritdoc IKYASponsorship
    function attestAndFund(
        Subject calldata subject,
        bytes32 schemeId,
        uint8 level,
        bytes32 claimDigest,
        uint64 expiresAt,
        string calldata evidenceURI,
        bytes32 evidenceHash
    ) external payable returns (bytes32 assertionId) {
        address payable account = _localAccount(subject);
        assertionId = attest(subject, schemeId, level, claimDigest, expiresAt, evidenceURI, evidenceHash);
        Address.sendValue(account, msg.value);
    }

    /// @inheritdoc IKYARegistry
    function attestWithProof(
        Subject calldata subject,
        bytes32 schemeId,
        bytes calldata publicInputs,
        bytes calldata proof,
        string calldata evidenceURI
    ) external returns (bytes32) {
        IKYASchemeTerms.Terms memory terms = _termsIn(SchemeMode.Proved, schemeId);
        (Statement memory said, bytes32 nullifier) = _verified(schemeId, terms, publicInputs, proof);

        bytes32 subjectKey = subjectKeyOf(subject);
        if (said.subjectKey != subjectKey) revert KYA_SubjectMismatch(subjectKey, said.subjectKey);
        if (_spent[schemeId][nullifier]) revert KYA_NullifierUsed(schemeId, nullifier);
        if (isCredentialRevoked(subjectKey, schemeId, said.level, said.claimDigest, said.expiresAt)) {
            revert KYA_CredentialRevoked(schemeId, subjectKey);
        }

        _spent[schemeId][nullifier] = true;
        return _record(subject, schemeId, terms, said, evidenceURI);
    }

    /// @inheritdoc IKYARegistry
    function revoke(bytes32 assertionId, uint16 reasonCode) external {
        Record storage record = _existing(assertionId);
        if (record.status != AssertionStatus.Active) revert KYA_AssertionNotActive(assertionId);
        (bytes32 subjectKey, bytes32 schemeId) = (record.subjectKey, record.schemeId);
        IKYASchemeTerms.Terms memory terms = _terms(schemeId);
        if (msg.sender != record.issuer && msg.sender != terms.controller)
            revert KYA_NotIssuer(assertionId, msg.sender);

        record.status = AssertionStatus.Revoked;
        // Each epoch gives a credential a new nullifier, so its holder could otherwise just prove it again.
        if (terms.mode == SchemeMode.Proved) {
            _revokedCredentials[
                _credentialKey(subjectKey, schemeId, record.level, record.claimDigest, record.expiresAt)
            ] = true;
        }

        emit Revoked(assertionId, subjectKey, msg.sender, reasonCode);
    }

    /* READS */

    /// @inheritdoc IKYARegistry
    function resolve(
        Subject calldata subject,
        bytes32 schemeId,
        address[] calldata issuers
    ) external view returns (uint8, uint64, bytes32) {
        return _resolve(subject, schemeId, issuers, true);
    }

    /// @inheritdoc IKYARegistry
    function resolveLocal(
        Subject calldata subject,
        bytes32 schemeId,
        address[] calldata issuers
    ) external view returns (uint8, uint64, bytes32) {
        return _resolve(subject, schemeId, issuers, false);
    }

    /// @inheritdoc IKYARegistry
    function check(
        Subject calldata subject,
        bytes32 schemeId,
        uint8 minLevel,
        address[] calldata issuers
    ) external view returns (bool) {
        if (minLevel == 0) revert KYA_ZeroThreshold();
        (uint8 level, , ) = _resolve(subject, schemeId, issuers, true);
        return level >= minLevel;
    }

    /// @inheritdoc IKYARegistry
    function getAssertion(bytes32 assertionId) external view returns (Assertion memory assertion) {
        Record storage record = _existing(assertionId);
        assertion.issuer = record.issuer;
        assertion.expiresAt = record.expiresAt;
        assertion.level = record.level;
        assertion.status = record.status;
        assertion.issuedAt = record.issuedAt;
        assertion.subjectKey = record.subjectKey;
        assertion.schemeId = record.schemeId;
        assertion.claimDigest = record.claimDigest;
        assertion.evidenceHash = record.evidenceHash;
        assertion.anchor = record.anchor;
        assertion.bindingWitness = _witnessOf(record);
    }

    /// @inheritdoc IKYARegistry
    function bindingStatus(bytes32 assertionId) external view returns (BindingStatus) {
        return _bindingStatus(_existing(assertionId));
    }

    /// @inheritdoc IKYARegistry
    function latestAssertion(bytes32 subjectKey, bytes32 schemeId, address issuer) external view returns (bytes32) {
        return _latest[_latestKey(subjectKey, schemeId, issuer)];
    }

    /// @inheritdoc IKYARegistry
    function isNullifierUsed(bytes32 schemeId, bytes32 nullifier) external view returns (bool) {
        return _spent[schemeId][nullifier];
    }

    /// @notice Our extension, for readers of proofs that are only shown: whether this registry would refuse what a proof
    /// says because an assertion that said the same was revoked.
    function isCredentialRevoked(
        bytes32 subjectKey,
        bytes32 schemeId,
        uint8 level,
        bytes32 claimDigest,
        uint64 expiresAt
    ) public view returns (bool) {
        return _revokedCredentials[_credentialKey(subjectKey, schemeId, level, claimDigest, expiresAt)];
    }

    /// @inheritdoc IKYARegistry
    function resultDomain(bytes32 schemeId) external view returns (ResultKind, uint256) {
        IKYASchemeTerms.Terms memory terms = _terms(schemeId);
        return (terms.resultKind, terms.levelMask);
    }

    /// @inheritdoc IKYARegistry
    function getSchemeRegistry() external view returns (address) {
        return address(schemeRegistry);
    }

    /// @inheritdoc IKYARegistry
    function admissionDomain() public view returns (bytes32) {
        return keccak256(abi.encode(REGISTRY_ADMISSION_TYPE, block.chainid, schemeRegistry, this));
    }

    /// @inheritdoc IKYARegistry
    function subjectKeyOf(Subject calldata subject) public pure returns (bytes32) {
        return keccak256(abi.encode(subject.subjectType, subject.subjectData));
    }

    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return
            interfaceId == type(IKYARegistry).interfaceId ||
            interfaceId == type(IKYASponsorship).interfaceId ||
            super.supportsInterface(interfaceId);
    }

    /* RECORDING */

    function _localAccount(Subject calldata subject) private view returns (address payable) {
        if (subject.subjectType == ACCOUNT_SUBJECT && subject.subjectData.length == 64) {
            (uint256 chainId, uint256 account) = abi.decode(subject.subjectData, (uint256, uint256));
            if (chainId == block.chainid && account <= type(uint160).max) return payable(address(uint160(account)));
        }
        revert KYA_NotLocalAccount(subjectKeyOf(subject));
    }

    function _verified(
        bytes32 schemeId,
        IKYASchemeTerms.Terms memory terms,
        bytes calldata publicInputs,
        bytes calldata proof
    ) private view returns (Statement memory said, bytes32 nullifier) {
        address verifier = terms.verifier;
        if (verifier.codehash != terms.verifierCodehash) {
            revert KYA_VerifierCodeChanged(schemeId, terms.verifierCodehash, verifier.codehash);
        }

        bool ok;
        (ok, said.subjectKey, nullifier, said.level, said.claimDigest, said.expiresAt, said.anchor) = IKYAVerifier(
            verifier
        ).verify(schemeId, admissionDomain(), publicInputs, proof);
        if (!ok) revert KYA_VerifierRejected();

        said.issuer = verifier;
        said.evidenceHash = keccak256(publicInputs);
    }

    function _record(
        Subject calldata subject,
        bytes32 schemeId,
        IKYASchemeTerms.Terms memory terms,
        Statement memory said,
        string calldata evidenceURI
    ) private returns (bytes32 assertionId) {
        (address issuer, bytes32 subjectKey) = (said.issuer, said.subjectKey);
        (uint8 level, uint64 expiresAt) = (said.level, said.expiresAt);
        if (_hasPassed(expiresAt)) revert KYA_Expired(expiresAt);
        if ((terms.levelMask >> level) & 1 == 0) revert KYA_LevelNotDeclared(schemeId, level);

        assertionId = keccak256(abi.encode(subjectKey, schemeId, issuer, _nonces[issuer]++));
        Record storage record = _assertions[assertionId];
        record.issuer = issuer;
        record.expiresAt = expiresAt;
        record.level = level;
        record.binding = terms.binding;
        record.issuedAt = uint64(block.timestamp);
        record.subjectKey = subjectKey;
        record.schemeId = schemeId;
        record.claimDigest = said.claimDigest;
        record.evidenceHash = said.evidenceHash;
        record.anchor = said.anchor;
        if (terms.binding == BindingKind.Controller && !_bindToOwner(record, subject)) {
            revert KYA_BindingUnevaluable(subjectKey, BindingKind.Controller);
        }
        _makeLatest(_latestKey(subjectKey, schemeId, issuer), assertionId);

        emit Asserted(
            assertionId,
            subjectKey,
            schemeId,
            issuer,
            level,
            said.claimDigest,
            expiresAt,
            evidenceURI,
            said.evidenceHash,
            said.anchor,
            _witnessOf(record)
        );
    }

    function _makeLatest(bytes32 key, bytes32 assertionId) private {
        bytes32 previousId = _latest[key];
        _latest[key] = assertionId;

        if (previousId != 0 && _assertions[previousId].status == AssertionStatus.Active) {
            _assertions[previousId].status = AssertionStatus.Superseded;
            emit Superseded(previousId, assertionId);
        }
    }

    /* BINDING */

    /// @dev False unless the subject is an ERC-8004 agent of this chain whose owner can be read.
    function _bindToOwner(Record storage record, Subject calldata subject) private returns (bool) {
        bytes calldata data = subject.subjectData;
        if (subject.subjectType != ERC8004_SUBJECT || data.length != 96) return false;
        (uint256 chainId, uint256 agentRegistry, uint256 agentId) = abi.decode(data, (uint256, uint256, uint256));
        if (chainId != block.chainid || agentRegistry > type(uint160).max) return false;

        record.agentRegistry = address(uint160(agentRegistry));
        record.agentId = agentId;
        record.controller = _presentOwner(record);
        return record.controller != address(0);
    }

    function _bindingStatus(Record storage record) private view returns (BindingStatus) {
        BindingKind binding = record.binding;
        if (binding == BindingKind.Identity) return BindingStatus.NotApplicable;
        if (binding == BindingKind.Instance) return BindingStatus.Satisfied;

        address owner = _presentOwner(record);
        if (owner == address(0)) return BindingStatus.Unevaluable;
        return owner == record.controller ? BindingStatus.Satisfied : BindingStatus.Violated;
    }

    function _witnessOf(Record storage record) private view returns (bytes32) {
        BindingKind binding = record.binding;
        if (binding == BindingKind.Identity) return 0;
        return binding == BindingKind.Instance ? record.claimDigest : keccak256(abi.encode(record.controller));
    }

    /// @dev Zero if the agent's registry fails or answers nonsense. Assembly copies one word of the answer, however
    /// long it is; Solidity would copy it all and revert on a malformed one.
    function _presentOwner(Record storage record) private view returns (address owner) {
        (address agentRegistry, uint256 agentId) = (record.agentRegistry, record.agentId);
        bytes4 ownerOf = IERC721.ownerOf.selector;
        assembly ("memory-safe") {
            mstore(0, ownerOf)
            mstore(4, agentId)
            let answered := staticcall(OWNER_QUERY_GAS, agentRegistry, 0, 36, 0, 32)
            if and(and(answered, gt(returndatasize(), 31)), iszero(shr(160, mload(0)))) {
                owner := mload(0)
            }
        }
    }

    /* LOOKUPS */

    function _resolve(
        Subject calldata subject,
        bytes32 schemeId,
        address[] calldata issuers,
        bool testBinding
    ) private view returns (uint8 level, uint64 expiresAt, bytes32 bestId) {
        if (issuers.length == 0) revert KYA_EmptyIssuers();
        ResultKind resultKind = _terms(schemeId).resultKind;
        if (resultKind != ResultKind.OrderedLevel) revert KYA_NotOrderedLevel(schemeId, resultKind);

        bytes32 subjectKey = subjectKeyOf(subject);
        for (uint256 i; i < issuers.length; ++i) {
            bytes32 id = _latest[_latestKey(subjectKey, schemeId, issuers[i])];
            Record storage record = _assertions[id];
            if (id == 0 || record.status != AssertionStatus.Active || _hasPassed(record.expiresAt)) continue;
            if (bestId != 0 && _rank(record) <= _rank(_assertions[bestId])) continue;
            if (testBinding && _bindingStatus(record) > BindingStatus.Satisfied) continue;

            (level, expiresAt, bestId) = (record.level, record.expiresAt, id);
        }
    }

    /// @dev Orders assertions by level, then by time of issue.
    function _rank(Record storage record) private view returns (uint256) {
        return (uint256(record.level) << 64) | record.issuedAt;
    }

    function _existing(bytes32 assertionId) private view returns (Record storage record) {
        record = _assertions[assertionId];
        if (record.issuer == address(0)) revert KYA_AssertionNotFound(assertionId);
    }

    function _terms(bytes32 schemeId) private view returns (IKYASchemeTerms.Terms memory) {
        return schemeRegistry.schemeTerms(schemeId);
    }

    function _termsIn(SchemeMode mode, bytes32 schemeId) private view returns (IKYASchemeTerms.Terms memory terms) {
        terms = _terms(schemeId);
        if (terms.mode != mode) revert KYA_ModeMismatch(schemeId, mode, terms.mode);
    }

    function _hasPassed(uint64 expiresAt) private view returns (bool) {
        return expiresAt != 0 && expiresAt <= block.timestamp;
    }

    function _latestKey(bytes32 subjectKey, bytes32 schemeId, address issuer) private pure returns (bytes32) {
        return keccak256(abi.encode(subjectKey, schemeId, issuer));
    }

    /// @dev All that the chain sees of a credential. One that is issued anew differs in its salt or its expiry.
    function _credentialKey(
        bytes32 subjectKey,
        bytes32 schemeId,
        uint8 level,
        bytes32 claimDigest,
        uint64 expiresAt
    ) private pure returns (bytes32) {
        return keccak256(abi.encode(subjectKey, schemeId, level, claimDigest, expiresAt));
    }
}
