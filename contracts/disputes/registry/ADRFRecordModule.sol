// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../../lib/CodeStore.sol";
import {CaseClock, CaseHeader, EffectClass, ObjectRef, ProcedureState, SubQuestion, Value} from "../ADRFTypes.sol";
import {IADRFPolicyRegistry} from "../interfaces/IADRFPolicyRegistry.sol";
import {ADRFModule} from "./ADRFModule.sol";
import {CaseFile, Docket, Question} from "./CaseFile.sol";

/// @notice What was claimed and submitted. The functions are described in `IADRFDisputeRegistry`.
contract ADRFRecordModule is ADRFModule {
    using CaseFile for CodePointer;

    constructor(IADRFPolicyRegistry policies_) ADRFModule(policies_) {}

    function submitEvidence(
        bytes32 caseId,
        uint32 subQuestion,
        bytes32 commitment,
        string calldata uri
    ) external delegated {
        Case storage c = _cases[caseId];
        ProcedureState state = c.state;
        if (state != ProcedureState.Admitted && state != ProcedureState.Provisional) {
            revert ADRF_WrongState(caseId, state);
        }
        if (block.timestamp > c.evidenceCloseAt) revert ADRF_WindowClosed("evidence");
        if (subQuestion >= c.questionCount) revert ADRF_BadSubQuestions("index");

        emit EvidenceSubmitted(caseId, subQuestion, msg.sender, commitment, uri);
    }

    function reportLead(ObjectRef calldata object, bytes32 commitment, string calldata uri) external delegated {
        emit LeadReported(_objectKey(object), msg.sender, commitment, uri);
    }

    function getCase(bytes32 caseId) external view delegated returns (CaseHeader memory header) {
        Case storage c = _cases[caseId];
        CodePointer file = c.file;
        header.state = c.state;
        header.effectClass = c.effectClass;
        header.subQuestionCount = c.questionCount;
        header.decisive = c.decisive;
        header.supportsWhen = c.supportsWhen;

        Docket memory docket = file.docket();
        header.policyId = docket.policyId;
        header.bindingId = docket.bindingId;
        header.source = _bindings[docket.bindingId].source;
        header.claimant = docket.claimant;
        header.respondent = docket.respondent;
        header.proposition = docket.proposition;
        header.effectOnSustained = docket.effectOnSustained;
        header.effectOnNotSustained = docket.effectOnNotSustained;
        header.fallbackRef = docket.fallbackRef;

        file.readParticulars(header);
        if (c.effectClass == EffectClass.Binding) {
            bytes32 point = file.question(header.decisive).proposition;
            header.exclusivityKey = _exclusivityKey(header.source, header.obligationRef, point);
        }
    }

    function getClock(bytes32 caseId) external view delegated returns (CaseClock memory clock) {
        Case storage c = _cases[caseId];
        clock.eventAt = c.eventAt;
        clock.filedAt = c.filedAt;
        clock.admittedAt = c.admittedAt;
        clock.answerDeadline = c.answerDeadline;
        clock.evidenceCloseAt = c.evidenceCloseAt;
        clock.decisionDeadline = c.decisionDeadline;
        clock.hardDeadline = c.hardDeadline;
        clock.reviewOpenUntil = c.reviewOpenUntil;
        clock.answered = c.answered;
        uint32 roundCount = c.roundCount;
        clock.roundCount = roundCount;
        if (roundCount != 0) clock.reviewsUsed = roundCount - 1;
    }

    function getSubQuestion(
        bytes32 caseId,
        uint32 subQuestion
    ) external view delegated returns (SubQuestion memory found) {
        Case storage c = _cases[caseId];
        Question memory q = c.file.question(subQuestion);
        found.proposition = q.proposition;
        found.qType = q.qType;
        found.obligationKind = q.obligationKind;
        found.inputsHash = q.inputsHash;
        found.method = q.method;
        found.params = q.params;
        found.onUndetermined = q.onUndetermined;
        found.handle = c.handles[subQuestion];

        uint256 count;
        while (q.premises >> (count << 3) != 0) ++count;
        found.dependsOn = new uint32[](count);
        found.requiredValues = new Value[](count);
        for (uint256 i; i < count; ++i) {
            (found.dependsOn[i], found.requiredValues[i]) = CaseFile.firstPremise(q.premises >> (i << 3));
        }
    }

    function activeCaseOf(bytes32 exclusivityKey) external view delegated returns (bytes32) {
        bytes32 caseId = _latestCase[exclusivityKey];
        return _isOpen(_cases[caseId].state) ? caseId : bytes32(0);
    }

    function finalCaseOf(bytes32 exclusivityKey) external view delegated returns (bytes32) {
        bytes32 caseId = _latestCase[exclusivityKey];
        return _isRuled(_cases[caseId].state) ? caseId : bytes32(0);
    }

    function exclusivityKeyOf(
        address source,
        bytes32 obligationRef,
        bytes32 proposition
    ) external pure returns (bytes32) {
        return _exclusivityKey(source, obligationRef, proposition);
    }

    function objectKeyOf(ObjectRef calldata object) external pure returns (bytes32) {
        return _objectKey(object);
    }
}
