// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {CodePointer} from "../../lib/CodeStore.sol";
import {
    OnUndetermined,
    ProcedureState,
    QuestionType,
    Reason,
    ReviewMode,
    SUPPORT_JUDGED,
    SilenceRule,
    SubstantiveResult,
    Track,
    Value
} from "../ADRFTypes.sol";
import {IADRFEvidenceRule, IADRFJudgmentMethod} from "../interfaces/IADRFMethods.sol";
import {IADRFPolicyRegistry} from "../interfaces/IADRFPolicyRegistry.sol";
import {ADRFModule} from "./ADRFModule.sol";
import {CaseFile, Docket, Question} from "./CaseFile.sol";

/// @notice From findings to a ruling: rounds, reviews and closure. The functions are described in
/// `IADRFDisputeRegistry`.
contract ADRFDecisionModule is ADRFModule {
    using CaseFile for CodePointer;

    /// @dev What an evidence rule gets when a round expires. It is fixed, so that a caller cannot starve the rule.
    uint256 private constant RULE_GAS = 1_000_000;
    /// @dev Enough to pass that on, given the 64th that a call holds back and the price of the call.
    uint256 private constant RULE_GAS_NEEDED = 1_025_000;

    constructor(IADRFPolicyRegistry policies_) ADRFModule(policies_) {}

    // The optimistic track

    function answer(bytes32 caseId) external delegated {
        Case storage c = _caseIn(caseId, ProcedureState.Admitted);
        if (c.answerDeadline == 0) revert ADRF_NotOptimistic(caseId);
        if (msg.sender != c.file.docket().respondent) revert ADRF_NotRespondent(msg.sender);
        if (c.answered) revert ADRF_AlreadyAnswered(caseId);
        if (block.timestamp > c.answerDeadline) revert ADRF_WindowClosed("answer");

        c.answered = true;
        emit CaseAnswered(caseId, msg.sender);
    }

    function applySilence(bytes32 caseId) external delegated {
        Case storage c = _caseIn(caseId, ProcedureState.Admitted);
        if (c.answerDeadline == 0 || c.roundCount != 1) revert ADRF_NotOptimistic(caseId);
        if (block.timestamp <= c.answerDeadline) revert ADRF_WindowOpen("answer");
        if (c.answered) revert ADRF_AlreadyAnswered(caseId);
        if (_hasDecisiveFinding(c)) revert ADRF_AlreadyResolved(c.decisive);

        bool sustained = _trackOf(c).silenceRule == SilenceRule.SUSTAIN;
        SubstantiveResult result = sustained ? SubstantiveResult.Sustained : SubstantiveResult.NotSustained;
        _recordRound(c, Round(result, Reason.SILENCE, 0, uint40(block.timestamp)));
        _announceRound(caseId, c);
    }

    // Rounds

    function decide(bytes32 caseId) external delegated {
        Case storage c = _caseIn(caseId, ProcedureState.Admitted);
        if (!_hasDecisiveFinding(c)) revert ADRF_DecisiveUnresolved(caseId);

        _decideRound(caseId, c);
        _announceRound(caseId, c);
    }

    function expireDecision(bytes32 caseId) external delegated {
        Case storage c = _caseIn(caseId, ProcedureState.Admitted);
        if (block.timestamp <= c.decisionDeadline) revert ADRF_WindowOpen("decision");

        _decideRound(caseId, c);
        _announceRound(caseId, c);
    }

    /// @dev A Provisional case always has a review left: one without goes straight to its close.
    function requestReview(bytes32 caseId, uint8 reviewType, uint32[] calldata subQuestions) external delegated {
        Case storage c = _caseIn(caseId, ProcedureState.Provisional);
        Docket memory docket = c.file.docket();
        Track memory track = _trackOf(c);
        if (msg.sender != docket.claimant && msg.sender != docket.respondent) revert ADRF_NotParty(msg.sender);
        if (block.timestamp > c.reviewOpenUntil) revert ADRF_WindowClosed("review");
        if (reviewType & track.reviewTypes == 0 || reviewType & (reviewType - 1) != 0) {
            revert ADRF_ReviewNotAllowed("type");
        }
        uint256 targets = _targetsOf(c, subQuestions);

        c.state = ProcedureState.Admitted;
        uint32 round = ++c.roundCount;
        c.reviewOpenUntil = 0;
        c.decisionDeadline = _within(track.decisionWindow, c.hardDeadline);
        c.evidenceCloseAt = _within(track.evidenceWindow, c.decisionDeadline);
        emit ReviewRequested(caseId, round, reviewType, msg.sender);

        _reopen(caseId, c, targets);
    }

    // Closure

    function finalize(bytes32 caseId) external delegated {
        Case storage c = _caseIn(caseId, ProcedureState.Provisional);
        if (block.timestamp <= c.reviewOpenUntil) revert ADRF_WindowOpen("review");

        c.closure = Reason.REVIEW_LAPSED;
        _close(caseId, c);
    }

    function enforceDeadline(bytes32 caseId) external delegated {
        bool decided = _cases[caseId].state == ProcedureState.Provisional;
        Case storage c = _caseIn(caseId, decided ? ProcedureState.Provisional : ProcedureState.Admitted);
        if (block.timestamp <= c.hardDeadline) revert ADRF_WindowOpen("hard deadline");

        if (!decided) _decideRound(caseId, c);
        c.closure = Reason.TIMEOUT;
        _close(caseId, c);
    }

    // Deciding

    function _decideRound(bytes32 caseId, Case storage c) private {
        Question memory q = c.file.question(c.decisive);
        if (!_hasDecisiveFinding(c)) _findAtExpiry(caseId, c, q);

        StoredFinding storage finding = _findingOf(c, c.decisive);
        (SubstantiveResult result, Reason reason) = (SubstantiveResult.NotSustained, Reason.NONE);
        if (finding.value == c.supportsWhen) {
            result = SubstantiveResult.Sustained;
        } else if (finding.value == Value.UNDETERMINED) {
            if (q.onUndetermined == OnUndetermined.NOT_SUSTAINED) reason = Reason.BURDEN_NOT_MET;
            else (result, reason) = (SubstantiveResult.NoDecision, finding.reason);
        }

        uint8 supportKinds = finding.supportKinds;
        for (uint32 i; i < c.questionCount; ++i) {
            if (q.ancestors & (1 << i) != 0) supportKinds |= _findingOf(c, i).supportKinds;
        }
        _recordRound(c, Round(result, reason, supportKinds, uint40(block.timestamp)));
    }

    /// @dev Evidence that came in time counts even if nobody had it weighed. Anything else has timed out.
    function _findAtExpiry(bytes32 caseId, Case storage c, Question memory q) private {
        Reason reason = Reason.TIMEOUT;
        if (q.qType == QuestionType.EVIDENCED) {
            (bool pending, , bool established) = _premisesOf(c, q);
            if (established && _askRule(caseId, c.decisive, q)) return;
            if (!pending && !established) reason = Reason.PREMISE_NOT_ESTABLISHED;
        }
        _recordUnasked(caseId, c.decisive, reason);
    }

    /// @dev Records the rule's answer, if it gives a well-formed one. No rule can keep a round from ending.
    function _askRule(bytes32 caseId, uint32 index, Question memory q) private returns (bool answered) {
        bytes memory request = abi.encodeCall(IADRFEvidenceRule.evaluate, (caseId, index, q.proposition, q.params, ""));
        address rule = q.method;
        uint256[3] memory reply;
        if (gasleft() < RULE_GAS_NEEDED) revert ADRF_InsufficientGas(RULE_GAS_NEEDED);

        _consulting = true;
        assembly ("memory-safe") {
            // `try` would revert on a malformed reply, and a plain call would copy one of any length.
            answered := call(RULE_GAS, rule, 0, add(request, 0x20), mload(request), reply, 0x60)
            answered := and(answered, gt(returndatasize(), 0x5f))
        }
        _consulting = false;
        if (!answered || reply[0] > uint8(type(Value).max) || reply[2] > type(uint8).max) return false;

        _recordAnswer(
            caseId,
            index,
            rule,
            Answer(Value(reply[0]), bytes32(reply[1]), uint8(reply[2]) & ~SUPPORT_JUDGED)
        );
    }

    function _recordRound(Case storage c, Round memory round) private {
        c.rounds[c.roundCount] = round;

        if (round.result != SubstantiveResult.NoDecision) c.everDecided = true;
        else if (c.everDecided && _trackOf(c).reviewMode == ReviewMode.PRESERVE_UNLESS_OVERTURNED) return;
        c.adoptedRound = c.roundCount;
    }

    /// @dev Opens the review window on the round just recorded, or closes the case if there can be no review.
    function _announceRound(bytes32 caseId, Case storage c) private {
        Track memory track = _trackOf(c);
        bool reviewable = c.roundCount <= track.maxReviews && block.timestamp <= c.hardDeadline;
        if (reviewable) {
            c.state = ProcedureState.Provisional;
            c.reviewOpenUntil = _within(track.reviewWindow, c.hardDeadline);
        }

        Round storage round = c.rounds[c.roundCount];
        emit RoundDecided(
            caseId,
            c.roundCount,
            round.result,
            round.reason,
            round.reason == Reason.SILENCE,
            c.reviewOpenUntil
        );
        if (!reviewable) _close(caseId, c);
    }

    function _close(bytes32 caseId, Case storage c) private {
        Round storage adopted = c.rounds[c.adoptedRound];
        bool expired = c.closure == Reason.TIMEOUT && !c.everDecided;
        c.state = expired ? ProcedureState.Expired : ProcedureState.Final;
        c.finalAt = uint40(block.timestamp);
        c.reviewOpenUntil = 0;

        emit CaseFinalized(
            caseId,
            c.state,
            adopted.result,
            adopted.reason,
            c.adoptedRound,
            c.adoptedRound != c.roundCount
        );
    }

    // Reviewing

    function _targetsOf(Case storage c, uint32[] calldata subQuestions) private view returns (uint256 targets) {
        if (subQuestions.length == 0) revert ADRF_ReviewNotAllowed("no target");
        for (uint256 i; i < subQuestions.length; ++i) {
            uint32 index = subQuestions[i];
            if (index >= c.questionCount) revert ADRF_BadSubQuestions("index");
            targets |= 1 << index;
        }
    }

    /// @dev Erases the findings on the targets and on all that rest on them, and has judges look again.
    function _reopen(bytes32 caseId, Case storage c, uint256 targets) private {
        if (!_restsOn(c, c.decisive, targets)) revert ADRF_ReviewNotAllowed("decisive not targeted");

        _consulting = true;
        for (uint32 i; i < c.questionCount; ++i) {
            if (!_restsOn(c, i, targets)) continue;
            delete c.otherFindings[i];
            if (c.handles[i] != 0) IADRFJudgmentMethod(c.file.question(i).method).review(caseId, i);
        }
        _consulting = false;
    }

    function _restsOn(Case storage c, uint32 index, uint256 targets) private view returns (bool) {
        return (c.file.question(index).ancestors | (1 << index)) & targets != 0;
    }

    function _hasDecisiveFinding(Case storage c) private view returns (bool) {
        return _findingOf(c, c.decisive).round != 0;
    }

    function _trackOf(Case storage c) private view returns (Track memory) {
        return _trackOf(c.file.docket().policyId);
    }

    /// @dev The end of a window that starts now and may not pass `limit`.
    function _within(uint64 window, uint64 limit) private view returns (uint64) {
        return uint64(Math.min(block.timestamp + window, limit));
    }
}
