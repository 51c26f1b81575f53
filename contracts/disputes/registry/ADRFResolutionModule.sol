// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../../lib/CodeStore.sol";
import {
    JudgmentSource,
    ProcedureState,
    QuestionType,
    Reason,
    SUPPORT_COMPUTED,
    SUPPORT_JUDGED,
    Value
} from "../ADRFTypes.sol";
import {IADRFEvidenceRule, IADRFJudgmentMethod, IADRFVerifier} from "../interfaces/IADRFMethods.sol";
import {IADRFPolicyRegistry} from "../interfaces/IADRFPolicyRegistry.sol";
import {ADRFModule} from "./ADRFModule.sol";
import {CaseFile, Question} from "./CaseFile.sol";

/// @notice From a question to a finding. The functions are described in `IADRFDisputeRegistry`.
contract ADRFResolutionModule is ADRFModule {
    using CaseFile for CodePointer;

    constructor(IADRFPolicyRegistry policies_) ADRFModule(policies_) {}

    function resolveFormal(bytes32 caseId, uint32 subQuestion, bytes calldata inputs) external delegated {
        Question memory q = _openQuestion(caseId, subQuestion);
        if (q.qType != QuestionType.FORMAL) revert ADRF_WrongQuestionType(subQuestion);
        if (_fallsWithPremises(caseId, subQuestion, q)) return;
        if (keccak256(inputs) != q.inputsHash) revert ADRF_InputsMismatch(subQuestion);

        (Value value, bytes32 resultHash) = IADRFVerifier(q.method).verify(q.proposition, q.params, inputs);

        _recordIfRipe(caseId, subQuestion, q.method, Answer(value, resultHash, SUPPORT_COMPUTED));
    }

    function resolveEvidenced(bytes32 caseId, uint32 subQuestion, bytes calldata bundle) external delegated {
        Question memory q = _openQuestion(caseId, subQuestion);
        if (q.qType != QuestionType.EVIDENCED) revert ADRF_WrongQuestionType(subQuestion);
        if (_fallsWithPremises(caseId, subQuestion, q)) return;

        _consulting = true;
        (Value value, bytes32 resultHash, uint8 supportKinds) = IADRFEvidenceRule(q.method).evaluate(
            caseId,
            subQuestion,
            q.proposition,
            q.params,
            bundle
        );
        _consulting = false;

        _recordIfRipe(caseId, subQuestion, q.method, Answer(value, resultHash, supportKinds & ~SUPPORT_JUDGED));
    }

    function openJudgment(bytes32 caseId, uint32 subQuestion) external delegated {
        Question memory q = _openQuestion(caseId, subQuestion);
        if (q.qType != QuestionType.JUDGED) revert ADRF_WrongQuestionType(subQuestion);
        if (_fallsWithPremises(caseId, subQuestion, q)) return;
        Case storage c = _cases[caseId];
        if (c.handles[subQuestion] != 0) revert ADRF_JudgmentAlreadyOpened(subQuestion);

        _consulting = true;
        bytes32 handle = IADRFJudgmentMethod(q.method).open(
            caseId,
            subQuestion,
            q.proposition,
            q.params,
            c.decisionDeadline
        );
        _consulting = false;

        if (handle == 0) revert ADRF_JudgmentNotOpened(subQuestion);
        c.handles[subQuestion] = handle;
        emit JudgmentOpened(caseId, subQuestion, q.method, handle);
    }

    function recordJudgedFinding(
        bytes32 caseId,
        uint32 subQuestion,
        Value value,
        bytes32 resultHash,
        JudgmentSource calldata source
    ) external delegated {
        Question memory q = _openQuestion(caseId, subQuestion);
        if (q.qType != QuestionType.JUDGED) revert ADRF_WrongQuestionType(subQuestion);
        Case storage c = _cases[caseId];
        if (msg.sender != q.method) revert ADRF_NotMethod(msg.sender);
        if (c.handles[subQuestion] == 0) revert ADRF_JudgmentNotOpened(subQuestion);
        // A review may have reopened the premises since the judgment began.
        if (_fallsWithPremises(caseId, subQuestion, q)) return;

        _findingOf(c, subQuestion).source = source;
        _recordAnswer(caseId, subQuestion, msg.sender, Answer(value, resultHash, SUPPORT_JUDGED));
    }

    /// @dev The question, provided that it can still be answered.
    function _openQuestion(bytes32 caseId, uint32 index) private view returns (Question memory) {
        Case storage c = _caseIn(caseId, ProcedureState.Admitted);
        if (block.timestamp > c.decisionDeadline) revert ADRF_WindowClosed("decision");
        if (index >= c.questionCount) revert ADRF_BadSubQuestions("index");
        if (_findingOf(c, index).round != 0) revert ADRF_AlreadyResolved(index);
        return c.file.question(index);
    }

    /// @dev If a premise went the other way, settles the question as UNDETERMINED without asking its method.
    function _fallsWithPremises(bytes32 caseId, uint32 index, Question memory q) private returns (bool) {
        (bool pending, uint32 premise, bool established) = _premisesOf(_cases[caseId], q);
        if (pending) revert ADRF_PremisePending(index, premise);

        if (!established) _recordUnasked(caseId, index, Reason.PREMISE_NOT_ESTABLISHED);
        return !established;
    }

    /// @dev Doubt must wait until the evidence is in, or whoever gains from it would have it recorded at once.
    function _recordIfRipe(bytes32 caseId, uint32 index, address method, Answer memory answer) private {
        if (answer.value == Value.UNDETERMINED && block.timestamp <= _cases[caseId].evidenceCloseAt) {
            revert ADRF_WindowOpen("evidence");
        }
        _recordAnswer(caseId, index, method, answer);
    }
}
