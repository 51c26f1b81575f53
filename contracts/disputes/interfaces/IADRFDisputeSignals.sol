// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {
    AcceptanceMode,
    EffectClass,
    EnactmentStatus,
    ProcedureState,
    Reason,
    SubstantiveResult,
    Value
} from "../ADRFTypes.sol";

/// @notice The dispute registry's events and errors, apart from its functions so that each module can inherit them.
interface IADRFDisputeSignals {
    event BindingRegistered(
        bytes32 indexed bindingId,
        address indexed source,
        bytes32 indexed policyId,
        AcceptanceMode mode,
        bytes32 scopeKey
    );
    event BindingRevoked(bytes32 indexed bindingId, address indexed source);
    event CaseFiled(
        bytes32 indexed caseId,
        bytes32 indexed policyId,
        bytes32 indexed bindingId,
        address claimant,
        address respondent,
        bytes32 proposition
    );
    event CaseAdmitted(
        bytes32 indexed caseId,
        EffectClass effectClass,
        uint64 admittedAt,
        uint64 decisionDeadline,
        uint64 hardDeadline
    );
    event CaseNotAdmitted(bytes32 indexed caseId, Reason reason);
    event CaseDowngraded(bytes32 indexed caseId, Reason reason);
    event CaseAccepted(bytes32 indexed caseId, address indexed respondent);
    event CaseWithdrawn(bytes32 indexed caseId);
    event CaseAnswered(bytes32 indexed caseId, address indexed respondent);
    event EvidenceSubmitted(
        bytes32 indexed caseId,
        uint32 indexed subQuestion,
        address indexed party,
        bytes32 commitment,
        string uri
    );
    event JudgmentOpened(bytes32 indexed caseId, uint32 indexed subQuestion, address indexed method, bytes32 handle);
    event FindingRecorded(
        bytes32 indexed caseId,
        uint32 indexed subQuestion,
        uint32 round,
        Value value,
        uint8 supportKinds,
        Reason reason,
        address acceptedBy
    );
    event RoundDecided(
        bytes32 indexed caseId,
        uint32 indexed round,
        SubstantiveResult result,
        Reason reason,
        bool bySilence,
        uint64 reviewOpenUntil
    );
    event ReviewRequested(bytes32 indexed caseId, uint32 indexed newRound, uint8 reviewType, address indexed by);
    event CaseFinalized(
        bytes32 indexed caseId,
        ProcedureState state,
        SubstantiveResult result,
        Reason reason,
        uint32 sourceRound,
        bool adoptedFromEarlierRound
    );
    event EnactmentReported(
        bytes32 indexed caseId,
        bytes32 indexed effectId,
        address indexed reporter,
        EnactmentStatus status,
        bytes32 ref
    );
    event LeadReported(bytes32 indexed objectKey, address indexed reporter, bytes32 commitment, string uri);

    error ADRF_AdvisoryNoEffect(bytes32 caseId);
    error ADRF_AlreadyAnswered(bytes32 caseId);
    error ADRF_AlreadyResolved(uint32 subQuestion);
    error ADRF_BadStatus();
    error ADRF_BadSubQuestions(string what);
    error ADRF_BindingInactive(bytes32 bindingId);
    error ADRF_ClockIncompatible(uint64 adoptionDeadline, uint64 required);
    error ADRF_DecisiveUnresolved(bytes32 caseId);
    error ADRF_Duplicate(bytes32 exclusivityKey, bytes32 existingCase);
    error ADRF_EffectNotAllowed(bytes32 effectId);
    error ADRF_EffectNotAuthorized(bytes32 effectId);
    error ADRF_EnactmentLocked(bytes32 effectId);
    error ADRF_InputsMismatch(uint32 subQuestion);
    error ADRF_InvalidBinding(string what);
    error ADRF_JudgmentAlreadyOpened(uint32 subQuestion);
    error ADRF_JudgmentNotOpened(uint32 subQuestion);
    error ADRF_MissingElement(string which);
    error ADRF_NoStanding(address account);
    error ADRF_NormNotApplicable(string what);
    error ADRF_NotAccountable(address respondent);
    error ADRF_NotClaimant(address account);
    error ADRF_NotDecidable(uint32 subQuestion);
    error ADRF_NotExecutor(address account);
    error ADRF_NotIdentifiable(string which);
    error ADRF_NotMethod(address caller);
    error ADRF_NotOptimistic(bytes32 caseId);
    error ADRF_NotParty(address account);
    error ADRF_NotRespondent(address account);
    error ADRF_NotSource(bytes32 bindingId);
    error ADRF_OutsideWindow(string which);
    error ADRF_PremisePending(uint32 subQuestion, uint32 premise);
    error ADRF_ReviewNotAllowed(string why);
    error ADRF_UnknownBinding(bytes32 bindingId);
    error ADRF_UnknownPolicy(bytes32 policyId);
    error ADRF_WindowClosed(string which);
    error ADRF_WindowOpen(string which);
    error ADRF_WrongQuestionType(uint32 subQuestion);
    error ADRF_WrongState(bytes32 caseId, ProcedureState state);

    /// @notice The event happened before the source committed to the policy.
    error ADRF_BindingNotInForce(bytes32 bindingId, uint64 eventAt);
    /// @notice Closing this round consults an evidence rule, which must be left its whole allowance of gas.
    error ADRF_InsufficientGas(uint256 needed);
    /// @notice A method tried to move a case while the registry was waiting for its answer.
    error ADRF_Reentered();
}
