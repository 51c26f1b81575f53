// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../../lib/CodeStore.sol";
import {
    AcceptanceMode,
    EffectClass,
    EnactmentStatus,
    JudgmentSource,
    ObjectRef,
    ProcedureState,
    Reason,
    SubstantiveResult,
    Track,
    Value
} from "../ADRFTypes.sol";
import {IADRFDisputeSignals} from "../interfaces/IADRFDisputeSignals.sol";
import {IADRFPolicyRegistry} from "../interfaces/IADRFPolicyRegistry.sol";
import {CaseFile, Question} from "./CaseFile.sol";

/// @notice The dispute registry's storage, and the steps that more than one of its modules takes.
/// @dev Modules run by `delegatecall` from `ADRFDisputeRegistry`, so none may declare storage of its own.
abstract contract ADRFModule is IADRFDisputeSignals {
    /// @dev Whether a binding authorizes an effect, and in which of the policy's categories.
    enum Grant {
        None,
        Substantive,
        ProceduralEconomic
    }

    struct StoredBinding {
        address source;
        AcceptanceMode mode;
        bool openChallenge;
        bool hasBeneficiaries;
        bool downgradeOnClock;
        uint40 createdAt;
        bytes32 policyId;
        bytes32 scopeKey;
        bytes32 termsHash;
        uint64 validUntil;
        uint40 revokedAt;
        mapping(bytes32 effectId => Grant) grants;
        mapping(address account => bool) executors;
        mapping(address account => bool) beneficiaries;
    }

    /// @dev What a method says to a question.
    struct Answer {
        Value value;
        bytes32 resultHash;
        uint8 supportKinds;
    }

    /// @dev All zeros while the question is open.
    struct StoredFinding {
        Value value;
        uint8 supportKinds;
        Reason reason;
        uint32 round;
        uint40 recordedAt;
        address acceptedBy;
        bytes32 resultHash;
        JudgmentSource source;
    }

    struct Round {
        SubstantiveResult result;
        Reason reason;
        uint8 supportKinds;
        uint40 recordedAt;
    }

    struct StoredEnactment {
        EnactmentStatus status;
        uint40 recordedAt;
        address reporter;
        bytes32 ref;
    }

    struct Case {
        CodePointer file;
        ProcedureState state;
        EffectClass effectClass;
        uint8 questionCount;
        uint8 decisive;
        Value supportsWhen;
        bool answered;
        bool everDecided; // some round ended Sustained or NotSustained
        Reason closure;
        uint32 roundCount;
        // The second slot.
        uint40 eventAt;
        uint40 filedAt;
        uint40 admittedAt;
        uint40 finalAt;
        uint64 answerDeadline; // zero unless the track is optimistic
        uint32 adoptedRound; // the round whose result would stand if the case closed now
        // The third slot.
        uint64 evidenceCloseAt;
        uint64 decisionDeadline;
        uint64 hardDeadline;
        uint64 reviewOpenUntil;
        // Kept only for a case that waits to be accepted.
        uint64 adoptionDeadline;
        // Every review reopens the decisive question, so each round has a finding of its own on it.
        mapping(uint32 round => StoredFinding) decisiveFindings;
        mapping(uint32 index => StoredFinding) otherFindings;
        mapping(uint32 index => bytes32) handles;
        mapping(uint32 round => Round) rounds;
        mapping(bytes32 effectId => StoredEnactment) enactments;
    }

    IADRFPolicyRegistry public immutable policies;
    address private immutable _self = address(this);

    uint256 private _lastNonce;
    mapping(bytes32 bindingId => StoredBinding) internal _bindings;
    mapping(bytes32 caseId => Case) internal _cases;
    mapping(bytes32 exclusivityKey => bytes32 caseId) internal _latestCase;

    /// @dev Set while a method is being asked something; no case moves meanwhile.
    bool internal transient _consulting;

    error ADRF_DirectCall();

    modifier delegated() {
        _checkDelegated();
        _;
    }

    constructor(IADRFPolicyRegistry policies_) {
        policies = policies_;
    }

    /// @dev Bindings and cases draw on one counter.
    function _nextId() internal returns (bytes32) {
        return keccak256(abi.encode(block.chainid, address(this), ++_lastNonce));
    }

    /// @dev Reverts with `ADRF_UnknownPolicy` where there is none.
    function _trackOf(bytes32 policyId) internal view returns (Track memory) {
        return policies.trackOf(policyId);
    }

    /// @dev The way in for every call that moves a case.
    function _caseIn(bytes32 caseId, ProcedureState state) internal view returns (Case storage c) {
        if (_consulting) revert ADRF_Reentered();
        c = _cases[caseId];
        if (c.state != state) revert ADRF_WrongState(caseId, c.state);
    }

    function _findingOf(Case storage c, uint32 index) internal view returns (StoredFinding storage) {
        return index == c.decisive ? c.decisiveFindings[c.roundCount] : c.otherFindings[index];
    }

    function _recordAnswer(bytes32 caseId, uint32 index, address method, Answer memory answer) internal {
        StoredFinding storage finding = _findingOf(_cases[caseId], index);
        finding.value = answer.value;
        finding.supportKinds = answer.supportKinds;
        finding.reason = answer.value == Value.UNDETERMINED ? Reason.METHOD_UNDETERMINED : Reason.NONE;
        finding.acceptedBy = method;
        finding.resultHash = answer.resultHash;
        _seal(caseId, index, finding);
    }

    /// @dev Settles a question as UNDETERMINED, with no method's word behind it.
    function _recordUnasked(bytes32 caseId, uint32 index, Reason reason) internal {
        StoredFinding storage finding = _findingOf(_cases[caseId], index);
        finding.reason = reason;
        _seal(caseId, index, finding);
    }

    /// @return pending Whether a premise is still open.
    /// @return firstPending The first such premise.
    /// @return established Whether all premises have the values that the question requires.
    function _premisesOf(
        Case storage c,
        Question memory q
    ) internal view returns (bool pending, uint32 firstPending, bool established) {
        established = true;
        for (uint256 premises = q.premises; premises != 0; premises >>= 8) {
            (uint32 index, Value required) = CaseFile.firstPremise(premises);
            StoredFinding storage finding = _findingOf(c, index);
            if (finding.round == 0) return (true, index, false);
            if (finding.value != required) established = false;
        }
    }

    function _isOpen(ProcedureState state) internal pure returns (bool) {
        return state == ProcedureState.Filed || state == ProcedureState.Admitted || state == ProcedureState.Provisional;
    }

    function _isRuled(ProcedureState state) internal pure returns (bool) {
        return state == ProcedureState.Final || state == ProcedureState.Expired;
    }

    function _isExecutor(StoredBinding storage binding, address account) internal view returns (bool) {
        return binding.executors[account] || (account == binding.source && account != address(0));
    }

    function _exclusivityKey(
        address source,
        bytes32 obligationRef,
        bytes32 proposition
    ) internal pure returns (bytes32) {
        return keccak256(abi.encode(source, obligationRef, proposition));
    }

    function _objectKey(ObjectRef calldata object) internal pure returns (bytes32) {
        return keccak256(abi.encode(object));
    }

    function _seal(bytes32 caseId, uint32 index, StoredFinding storage finding) private {
        uint32 round = _cases[caseId].roundCount;
        finding.round = round;
        finding.recordedAt = uint40(block.timestamp);

        emit FindingRecorded(
            caseId,
            index,
            round,
            finding.value,
            finding.supportKinds,
            finding.reason,
            finding.acceptedBy
        );
    }

    function _checkDelegated() private view {
        if (address(this) == _self) revert ADRF_DirectCall();
    }
}
