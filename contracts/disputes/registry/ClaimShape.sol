// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ClaimInput, SubQuestionInput, Value} from "../ADRFTypes.sol";
import {IADRFDisputeSignals as Signals} from "../interfaces/IADRFDisputeSignals.sol";
import {CaseFile} from "./CaseFile.sol";

/// @notice What can be checked of a claim without asking anyone.
library ClaimShape {
    /// @return premises For each question, the set of those that it directly depends on.
    function check(ClaimInput calldata claim) internal view returns (uint256[] memory premises) {
        if (claim.object.chainId == 0 || claim.object.target == address(0)) {
            revert Signals.ADRF_NotIdentifiable("object");
        }
        if (claim.eventRef == 0) revert Signals.ADRF_NotIdentifiable("event");
        if (claim.proposition == 0) revert Signals.ADRF_MissingElement("claim");
        if (claim.normRef == 0) revert Signals.ADRF_MissingElement("norm");
        if (claim.respondent == address(0)) revert Signals.ADRF_MissingElement("respondent");
        if (claim.documentHash == 0) revert Signals.ADRF_MissingElement("document");

        SubQuestionInput[] calldata questions = claim.subQuestions;
        uint256 count = questions.length;
        if (count == 0 || count > CaseFile.MAX_QUESTIONS) revert Signals.ADRF_BadSubQuestions("count");
        if (claim.decisive >= count) revert Signals.ADRF_BadSubQuestions("decisive");
        if (claim.supportsWhen == Value.UNDETERMINED) revert Signals.ADRF_BadSubQuestions("supportsWhen");
        premises = new uint256[](count);
        for (uint256 i; i < count; ++i) premises[i] = _checkQuestion(questions[i], i, count);

        if (!_isRequested(claim, claim.effectOnSustained)) revert Signals.ADRF_BadSubQuestions("effectOnSustained");
        if (!_isRequested(claim, claim.effectOnNotSustained)) {
            revert Signals.ADRF_BadSubQuestions("effectOnNotSustained");
        }
        if (claim.respondent == msg.sender) revert Signals.ADRF_NotAccountable(msg.sender);
    }

    /// @dev Widens each set of premises, in place, to all that the question rests on (Warshall's algorithm).
    /// @return acyclic Whether no question rests on itself.
    function closeOver(uint256[] memory premises) internal pure returns (bool acyclic) {
        for (uint256 via; via < premises.length; ++via) {
            uint256 behind = premises[via];
            if (behind & (1 << via) != 0) return false;
            for (uint256 i; i < premises.length; ++i) {
                if (premises[i] & (1 << via) != 0) premises[i] |= behind;
            }
        }
        return true;
    }

    function _checkQuestion(
        SubQuestionInput calldata question,
        uint256 index,
        uint256 count
    ) private pure returns (uint256 premises) {
        uint32[] calldata dependsOn = question.dependsOn;
        Value[] calldata requiredValues = question.requiredValues;
        if (question.proposition == 0) revert Signals.ADRF_BadSubQuestions("proposition");
        if (dependsOn.length != requiredValues.length) revert Signals.ADRF_BadSubQuestions("premises");

        for (uint256 i; i < dependsOn.length; ++i) {
            uint256 premise = dependsOn[i];
            if (premise >= count || premise == index) revert Signals.ADRF_BadSubQuestions("premise index");
            if (premises & (1 << premise) != 0) revert Signals.ADRF_BadSubQuestions("duplicate premise");
            if (requiredValues[i] == Value.UNDETERMINED) revert Signals.ADRF_BadSubQuestions("premise value");
            premises |= 1 << premise;
        }
    }

    function _isRequested(ClaimInput calldata claim, bytes32 effectId) private pure returns (bool) {
        bytes32[] calldata requested = claim.requestedEffects;
        for (uint256 i; i < requested.length; ++i) {
            if (requested[i] == effectId) return true;
        }
        return effectId == 0;
    }
}
