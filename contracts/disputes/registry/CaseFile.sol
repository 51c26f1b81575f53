// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../../lib/CodeStore.sol";
import {Cursor} from "../../lib/Cursor.sol";
import {
    CaseHeader,
    ClaimInput,
    MethodBinding,
    OnUndetermined,
    QuestionType,
    SubQuestionInput,
    Value
} from "../ADRFTypes.sol";

/// @dev The part of a claim that the procedure acts on.
struct Docket {
    bytes32 policyId;
    bytes32 bindingId;
    address claimant;
    address respondent;
    bytes32 proposition;
    bytes32 effectOnSustained;
    bytes32 effectOnNotSustained;
    bytes32 fallbackRef;
}

/// @dev A question with the method pinned to it. A claim has 16 at most, so a set of them is 16 bits.
struct Question {
    bytes32 proposition;
    bytes32 inputsHash;
    QuestionType qType;
    uint8 obligationKind;
    address method;
    bytes32 params;
    OnUndetermined onUndetermined;
    uint256 premises; // in the claim's order from the lowest byte up, each `required value << 4 | index`
    uint256 ancestors; // the set of its premises, their premises, and so on
}

/// @notice What never changes about a case, as one packed record: the docket, the particulars, then each question.
library CaseFile {
    uint256 internal constant MAX_QUESTIONS = 16;

    uint256 private constant PARTICULARS_OFFSET = 232;
    uint256 private constant QUESTIONS_OFFSET = PARTICULARS_OFFSET + 341;
    uint256 private constant QUESTION_SIZE = 136;

    // Writing

    /// @dev The record up to its first question, for a claim that the caller files.
    function packClaim(
        ClaimInput calldata claim,
        bytes32 policyId,
        bytes32 bindingId,
        bytes32 obligationRef
    ) internal view returns (bytes memory record) {
        record = abi.encodePacked(
            policyId,
            bindingId,
            msg.sender,
            claim.respondent,
            claim.proposition,
            claim.effectOnSustained,
            claim.effectOnNotSustained,
            claim.fallbackRef
        );
        record = abi.encodePacked(
            record,
            claim.object.chainId,
            claim.object.target,
            claim.object.id,
            claim.object.versionHash,
            claim.eventRef,
            claim.actorRef
        );
        record = abi.encodePacked(
            record,
            claim.normRef,
            claim.clause,
            claim.obligationKind,
            obligationRef,
            claim.evidenceScopeHash,
            claim.documentHash
        );
    }

    function withQuestion(
        bytes memory record,
        SubQuestionInput calldata input,
        MethodBinding memory method,
        uint256 ancestors
    ) internal pure returns (bytes memory) {
        uint256 premises;
        for (uint256 i; i < input.dependsOn.length; ++i) {
            premises |= ((uint256(input.requiredValues[i]) << 4) | input.dependsOn[i]) << (i << 3);
        }
        record = abi.encodePacked(record, input.proposition, input.inputsHash, input.qType, input.obligationKind);
        return
            abi.encodePacked(
                record,
                method.method,
                method.params,
                method.onUndetermined,
                uint120(premises),
                uint16(ancestors)
            );
    }

    // Reading

    function docket(CodePointer file) internal view returns (Docket memory entry) {
        Cursor memory cursor = Cursor(file, 0);
        entry.policyId = cursor.takeWord();
        entry.bindingId = cursor.takeWord();
        entry.claimant = cursor.takeAddress();
        entry.respondent = cursor.takeAddress();
        entry.proposition = cursor.takeWord();
        entry.effectOnSustained = cursor.takeWord();
        entry.effectOnNotSustained = cursor.takeWord();
        entry.fallbackRef = cursor.takeWord();
    }

    /// @dev Fills in the part of a header that only readers need.
    function readParticulars(CodePointer file, CaseHeader memory header) internal view {
        Cursor memory cursor = Cursor(file, PARTICULARS_OFFSET);
        header.object.chainId = cursor.take(32);
        header.object.target = cursor.takeAddress();
        header.object.id = cursor.take(32);
        header.object.versionHash = cursor.takeWord();
        header.eventRef = cursor.takeWord();
        header.actorRef = cursor.takeWord();
        header.normRef = cursor.takeWord();
        header.clause = cursor.takeWord();
        header.obligationKind = uint8(cursor.take(1));
        header.obligationRef = cursor.takeWord();
        header.evidenceScopeHash = cursor.takeWord();
        header.documentHash = cursor.takeWord();
    }

    function question(CodePointer file, uint32 index) internal view returns (Question memory q) {
        Cursor memory cursor = Cursor(file, QUESTIONS_OFFSET + index * QUESTION_SIZE);
        q.proposition = cursor.takeWord();
        q.inputsHash = cursor.takeWord();
        q.qType = QuestionType(cursor.take(1));
        q.obligationKind = uint8(cursor.take(1));
        q.method = cursor.takeAddress();
        q.params = cursor.takeWord();
        q.onUndetermined = OnUndetermined(cursor.take(1));
        q.premises = cursor.take(15);
        q.ancestors = cursor.take(2);
    }

    /// @dev The first of a list of premises. Shift the list right by 8 bits for the next; it is zero at its end.
    function firstPremise(uint256 premises) internal pure returns (uint32 index, Value required) {
        return (uint32(premises & 0xf), Value((premises >> 4) & 0xf));
    }
}
