// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../../lib/CodeStore.sol";
import {
    EffectClass,
    Enactment,
    EnactmentStatus,
    Finding,
    Reason,
    RoundRecord,
    Ruling,
    SubstantiveResult
} from "../ADRFTypes.sol";
import {IADRFPolicyRegistry} from "../interfaces/IADRFPolicyRegistry.sol";
import {ADRFModule} from "./ADRFModule.sol";
import {CaseFile, Docket} from "./CaseFile.sol";

/// @notice What was found, ruled and done. The functions are described in `IADRFDisputeRegistry`.
contract ADRFOutcomeModule is ADRFModule {
    using CaseFile for CodePointer;

    constructor(IADRFPolicyRegistry policies_) ADRFModule(policies_) {}

    function reportEnactment(bytes32 caseId, bytes32 effectId, EnactmentStatus status, bytes32 ref) external delegated {
        Case storage c = _cases[caseId];
        if (!_isRuled(c.state)) revert ADRF_WrongState(caseId, c.state);
        if (c.effectClass != EffectClass.Binding) revert ADRF_AdvisoryNoEffect(caseId);

        Docket memory docket = c.file.docket();
        StoredBinding storage binding = _bindings[docket.bindingId];
        if (!_isExecutor(binding, msg.sender)) revert ADRF_NotExecutor(msg.sender);
        if (status == EnactmentStatus.NotRequested) revert ADRF_BadStatus();
        bool ruled = effectId != 0 && effectId == _allowedEffect(c, docket);
        if (!ruled && binding.grants[effectId] != Grant.ProceduralEconomic) revert ADRF_EffectNotAllowed(effectId);

        StoredEnactment storage enactment = c.enactments[effectId];
        if (enactment.status == EnactmentStatus.Enacted) revert ADRF_EnactmentLocked(effectId);
        enactment.status = status;
        enactment.recordedAt = uint40(block.timestamp);
        enactment.reporter = msg.sender;
        enactment.ref = ref;

        emit EnactmentReported(caseId, effectId, msg.sender, status, ref);
    }

    function getFinding(bytes32 caseId, uint32 subQuestion) external view delegated returns (Finding memory finding) {
        StoredFinding storage stored = _findingOf(_cases[caseId], subQuestion);
        finding.resolved = stored.round != 0;
        finding.value = stored.value;
        finding.supportKinds = stored.supportKinds;
        finding.reason = stored.reason;
        finding.round = stored.round;
        finding.at = stored.recordedAt;
        finding.acceptedBy = stored.acceptedBy;
        finding.resultHash = stored.resultHash;
        finding.source = stored.source;
    }

    function getRound(bytes32 caseId, uint32 round) public view delegated returns (RoundRecord memory record) {
        Case storage c = _cases[caseId];
        Round storage stored = c.rounds[round];
        if (stored.result == SubstantiveResult.None) return record;

        record.result = stored.result;
        record.reason = stored.reason;
        record.bySilence = stored.reason == Reason.SILENCE;
        record.supportKinds = stored.supportKinds;
        record.at = stored.recordedAt;

        StoredFinding storage decisive = c.decisiveFindings[round];
        record.decisiveValue = decisive.value;
        record.judgment = decisive.source;
    }

    function getRuling(bytes32 caseId) external view delegated returns (Ruling memory ruling) {
        Case storage c = _cases[caseId];
        Docket memory docket = c.file.docket();
        ruling.state = c.state;
        ruling.effectClass = c.effectClass;
        ruling.roundCount = c.roundCount;
        ruling.policyId = docket.policyId;
        ruling.bindingId = docket.bindingId;
        ruling.source = _bindings[docket.bindingId].source;
        ruling.proposition = docket.proposition;
        if (!_isRuled(c.state)) return ruling;

        RoundRecord memory adopted = getRound(caseId, c.adoptedRound);
        ruling.result = adopted.result;
        ruling.reason = adopted.reason;
        ruling.decidedAt = adopted.at;
        ruling.bySilence = adopted.bySilence;
        ruling.judgment = adopted.judgment;
        ruling.closure = c.closure;
        ruling.finalAt = c.finalAt;
        ruling.sourceRound = c.adoptedRound;
        ruling.adoptedFromEarlierRound = c.adoptedRound != c.roundCount;
        ruling.allowedEffect = _allowedEffect(c, docket);
        if (adopted.result == SubstantiveResult.NoDecision) ruling.fallbackRef = docket.fallbackRef;
        else ruling.supportKinds = adopted.supportKinds;
    }

    function getEnactment(
        bytes32 caseId,
        bytes32 effectId
    ) external view delegated returns (Enactment memory enactment) {
        StoredEnactment storage stored = _cases[caseId].enactments[effectId];
        enactment.status = stored.status;
        enactment.at = stored.recordedAt;
        enactment.reporter = stored.reporter;
        enactment.ref = stored.ref;
    }

    function _allowedEffect(Case storage c, Docket memory docket) private view returns (bytes32) {
        SubstantiveResult result = c.rounds[c.adoptedRound].result;
        if (c.effectClass == EffectClass.Advisory || result == SubstantiveResult.NoDecision) return 0;
        return result == SubstantiveResult.Sustained ? docket.effectOnSustained : docket.effectOnNotSustained;
    }
}
