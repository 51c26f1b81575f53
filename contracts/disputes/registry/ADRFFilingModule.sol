// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC165Checker} from "@openzeppelin/contracts/utils/introspection/ERC165Checker.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {CodePointer, CodeStore} from "../../lib/CodeStore.sol";
import {
    AcceptanceMode,
    ClaimInput,
    EffectClass,
    EventInfo,
    MethodBinding,
    ProcedureState,
    Reason,
    SubQuestionInput,
    Track
} from "../ADRFTypes.sol";
import {IADRFPolicyRegistry} from "../interfaces/IADRFPolicyRegistry.sol";
import {IADRFNamedObligor, IADRFObligationSource} from "../interfaces/IADRFSources.sol";
import {ADRFModule} from "./ADRFModule.sol";
import {CaseFile, Docket} from "./CaseFile.sol";
import {ClaimShape} from "./ClaimShape.sol";

/// @notice From a claim to an admitted case. The functions are described in `IADRFDisputeRegistry`.
contract ADRFFilingModule is ADRFModule {
    using CaseFile for CodePointer;

    /// @dev What a case rests on besides its claim. One that is filed for an opinion has no binding or obligation.
    struct Grounds {
        bytes32 policyId;
        bytes32 bindingId;
        uint64 eventAt;
        bytes32 obligationRef;
    }

    constructor(IADRFPolicyRegistry policies_) ADRFModule(policies_) {}

    function file(bytes32 bindingId, ClaimInput calldata claim) external delegated returns (bytes32 caseId) {
        StoredBinding storage binding = _bindings[bindingId];
        if (binding.source == address(0)) revert ADRF_UnknownBinding(bindingId);
        if (binding.scopeKey != 0 && binding.scopeKey != _objectKey(claim.object)) revert ADRF_NoStanding(msg.sender);
        uint256[] memory premises = ClaimShape.check(claim);

        Track memory track = _trackOf(binding.policyId);
        EventInfo memory info = IADRFObligationSource(binding.source).eventInfo(claim.object, claim.eventRef);
        _checkEvent(info.known ? info.eventAt : 0, info.normDeclaredAt, track);
        _checkInForce(bindingId, binding, info.eventAt);
        _checkNorm(binding, claim, info);
        _checkParties(binding, claim);
        _checkEffects(binding, claim.requestedEffects);
        bool inTime = _checkClock(info.adoptionDeadline, track, binding.downgradeOnClock);

        caseId = _open(Grounds(binding.policyId, bindingId, info.eventAt, info.obligationRef), claim, premises);
        if (!inTime) {
            emit CaseDowngraded(caseId, Reason.CLOCK_INCOMPATIBLE);
            _admit(caseId, track);
            return caseId;
        }

        _cases[caseId].effectClass = EffectClass.Binding;
        _reserve(_exclusivityKey(binding.source, info.obligationRef, _decisive(claim).proposition), caseId);
        if (binding.mode == AcceptanceMode.PRE_COMMIT) _admit(caseId, track);
        else _cases[caseId].adoptionDeadline = info.adoptionDeadline;
    }

    function fileAdvisory(
        bytes32 policyId,
        ClaimInput calldata claim,
        uint64 eventAt,
        uint64 normDeclaredAt
    ) external delegated returns (bytes32 caseId) {
        Track memory track = _trackOf(policyId);
        uint256[] memory premises = ClaimShape.check(claim);
        _checkEvent(eventAt, normDeclaredAt, track);

        caseId = _open(Grounds(policyId, 0, eventAt, 0), claim, premises);
        _admit(caseId, track);
    }

    function accept(bytes32 caseId) external delegated {
        Case storage c = _caseIn(caseId, ProcedureState.Filed);
        Docket memory docket = c.file.docket();
        Track memory track = _trackOf(docket.policyId);
        if (msg.sender != docket.respondent) revert ADRF_NotRespondent(msg.sender);
        if (block.timestamp - c.filedAt > track.acceptanceWindow) revert ADRF_WindowClosed("acceptance");
        _checkClock(c.adoptionDeadline, track, false);

        emit CaseAccepted(caseId, msg.sender);
        _admit(caseId, track);
    }

    function expireAcceptance(bytes32 caseId) external delegated {
        Case storage c = _caseIn(caseId, ProcedureState.Filed);
        Track memory track = _trackOf(c.file.docket().policyId);
        if (block.timestamp - c.filedAt <= track.acceptanceWindow) revert ADRF_WindowOpen("acceptance");

        c.state = ProcedureState.NotAdmitted;
        emit CaseNotAdmitted(caseId, Reason.ACCEPTANCE_LAPSED);
    }

    function withdraw(bytes32 caseId) external delegated {
        Case storage c = _caseIn(caseId, ProcedureState.Filed);
        if (msg.sender != c.file.docket().claimant) revert ADRF_NotClaimant(msg.sender);

        c.state = ProcedureState.Withdrawn;
        emit CaseWithdrawn(caseId);
    }

    // Admissibility

    function _checkEvent(uint64 eventAt, uint64 normDeclaredAt, Track memory track) private view {
        if (eventAt == 0 || eventAt > block.timestamp) revert ADRF_NotIdentifiable("event");
        if (normDeclaredAt == 0) revert ADRF_MissingElement("norm");
        if (normDeclaredAt > eventAt) revert ADRF_NormNotApplicable("norm declared after event");
        if (block.timestamp - eventAt > track.filingWindow) revert ADRF_OutsideWindow("filing");
    }

    /// @dev A prior commitment is judged at the time of the event, so that a source cannot revoke its way out of a
    /// dispute. An offer to hear disputes is judged now.
    function _checkInForce(bytes32 bindingId, StoredBinding storage binding, uint64 eventAt) private view {
        bool precommitted = binding.mode == AcceptanceMode.PRE_COMMIT;
        if (precommitted && eventAt < binding.createdAt) revert ADRF_BindingNotInForce(bindingId, eventAt);

        bool revoked = binding.revokedAt != 0 && (!precommitted || eventAt > binding.revokedAt);
        bool lapsed = binding.validUntil != 0 && (precommitted ? eventAt : block.timestamp) > binding.validUntil;
        if (revoked || lapsed) revert ADRF_BindingInactive(bindingId);
    }

    function _checkNorm(StoredBinding storage binding, ClaimInput calldata claim, EventInfo memory info) private view {
        if (info.obligationRef == 0) revert ADRF_MissingElement("obligation");
        if (info.normRef == 0) revert ADRF_MissingElement("norm");
        if (info.normRef != claim.normRef) revert ADRF_NormNotApplicable("norm not recognised by source");
        if (info.obligationKind != 0 && info.obligationKind != claim.obligationKind) {
            revert ADRF_NormNotApplicable("obligation kind");
        }

        SubQuestionInput calldata decisive = _decisive(claim);
        bool recognized = IADRFObligationSource(binding.source).recognizesBreach(
            claim.object,
            claim.eventRef,
            decisive.obligationKind,
            decisive.proposition,
            claim.supportsWhen
        );
        if (!recognized) revert ADRF_NormNotApplicable("claim not recognised by source");
    }

    function _checkParties(StoredBinding storage binding, ClaimInput calldata claim) private view {
        (address source, address respondent) = (binding.source, claim.respondent);
        bool accountable =
            ERC165Checker.supportsERC165InterfaceUnchecked(source, type(IADRFNamedObligor).interfaceId)
                ? respondent == IADRFNamedObligor(source).obligorOf(claim.object, claim.eventRef)
                : respondent == source || _isParty(source, claim, respondent);
        if (!accountable) revert ADRF_NotAccountable(respondent);

        bool hasStanding =
            binding.openChallenge || _isParty(source, claim, msg.sender) || binding.beneficiaries[msg.sender];
        if (!hasStanding) revert ADRF_NoStanding(msg.sender);
    }

    function _checkEffects(StoredBinding storage binding, bytes32[] calldata requested) private view {
        for (uint256 i; i < requested.length; ++i) {
            bytes32 effectId = requested[i];
            if (binding.grants[effectId] != Grant.Substantive) revert ADRF_EffectNotAuthorized(effectId);
        }
    }

    /// @return inTime Whether the source could still act on the ruling of a case that began now and ran its longest.
    function _checkClock(
        uint64 adoptionDeadline,
        Track memory track,
        bool mayDowngrade
    ) private view returns (bool inTime) {
        uint256 required = block.timestamp + track.maxTotalDuration + track.enactmentMargin;
        inTime = adoptionDeadline == 0 || adoptionDeadline >= required;
        if (!inTime && !mayDowngrade) {
            revert ADRF_ClockIncompatible(adoptionDeadline, uint64(Math.min(required, type(uint64).max)));
        }
    }

    // Opening

    /// @dev Pins a method to each question and records the case, as Filed and Advisory.
    function _open(
        Grounds memory grounds,
        ClaimInput calldata claim,
        uint256[] memory premises
    ) private returns (bytes32 caseId) {
        bytes32 policyId = grounds.policyId;
        bool acyclic = ClaimShape.closeOver(premises);
        bytes memory record = CaseFile.packClaim(claim, policyId, grounds.bindingId, grounds.obligationRef);
        for (uint256 i; i < premises.length; ++i) {
            SubQuestionInput calldata question = claim.subQuestions[i];
            (bool found, MethodBinding memory method) = policies.findMethod(
                policyId,
                question.obligationKind,
                question.qType
            );
            if (!found) revert ADRF_NotDecidable(uint32(i));
            record = CaseFile.withQuestion(record, question, method, premises[i]);
        }
        if (!acyclic) revert ADRF_BadSubQuestions("cycle");

        caseId = _nextId();
        Case storage c = _cases[caseId];
        c.file = CodeStore.write(record);
        c.state = ProcedureState.Filed;
        c.questionCount = uint8(premises.length);
        c.decisive = uint8(claim.decisive);
        c.supportsWhen = claim.supportsWhen;
        c.eventAt = uint40(grounds.eventAt);
        c.filedAt = uint40(block.timestamp);

        emit CaseFiled(caseId, policyId, grounds.bindingId, msg.sender, claim.respondent, claim.proposition);
    }

    function _reserve(bytes32 key, bytes32 caseId) private {
        bytes32 earlier = _latestCase[key];
        ProcedureState state = _cases[earlier].state;
        if (_isOpen(state) || _isRuled(state)) revert ADRF_Duplicate(key, earlier);

        _latestCase[key] = caseId;
    }

    function _admit(bytes32 caseId, Track memory track) private {
        Case storage c = _cases[caseId];
        uint64 start = uint64(block.timestamp);
        c.state = ProcedureState.Admitted;
        c.roundCount = 1;
        c.admittedAt = uint40(start);
        // No window is longer than the total duration, which a policy keeps below 2 ** 63.
        unchecked {
            if (track.optimistic) c.answerDeadline = start + track.answerWindow;
            c.evidenceCloseAt = start + track.evidenceWindow;
            c.decisionDeadline = start + track.decisionWindow;
            c.hardDeadline = start + track.maxTotalDuration;
        }

        emit CaseAdmitted(caseId, c.effectClass, start, c.decisionDeadline, c.hardDeadline);
    }

    function _isParty(address source, ClaimInput calldata claim, address account) private view returns (bool) {
        return IADRFObligationSource(source).isParty(claim.object, claim.eventRef, account);
    }

    function _decisive(ClaimInput calldata claim) private pure returns (SubQuestionInput calldata) {
        return claim.subQuestions[claim.decisive];
    }
}
