// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {ERC165Checker} from "@openzeppelin/contracts/utils/introspection/ERC165Checker.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {Cursor} from "../lib/Cursor.sol";
import {
    Effect,
    EffectCategory,
    MethodBinding,
    OnUndetermined,
    PolicySpec,
    QuestionType,
    RESULT_PROFILE_V1,
    ReviewMode,
    SilenceRule,
    StandingMode,
    Track
} from "./ADRFTypes.sol";
import {IADRFEvidenceRule, IADRFJudgmentMethod, IADRFVerifier} from "./interfaces/IADRFMethods.sol";
import {IADRFPolicyRegistry} from "./interfaces/IADRFPolicyRegistry.sol";

/// @notice Keeps each ERC-8471 policy as one packed record: its header, its track, its methods, then its effects.
contract ADRFPolicyRegistry is IADRFPolicyRegistry {
    struct Policy {
        CodePointer record;
        uint8 methodCount;
        uint8 effectCount;
    }

    struct Family {
        address authority;
        uint32 version;
        bytes32 latest;
    }

    uint256 private constant MAX_ENTRIES = 32;
    uint256 private constant MAX_DURATION = 2 ** 63 - 1;
    uint8 private constant ALL_REVIEW_TYPES = 31;

    uint256 private constant TRACK_OFFSET = 185;
    uint256 private constant METHODS_OFFSET = TRACK_OFFSET + 72;
    uint256 private constant METHOD_SIZE = 55;
    uint256 private constant EFFECT_SIZE = 33;

    mapping(bytes32 policyId => Policy) private _policies;
    mapping(bytes32 family => Family) private _families;

    /// @inheritdoc IADRFPolicyRegistry
    function registerPolicy(PolicySpec memory spec) external returns (bytes32 policyId) {
        policyId = policyIdOf(spec);
        if (policyExists(policyId)) revert ADRF_PolicyExists(policyId);
        if (spec.resultProfile != RESULT_PROFILE_V1) revert ADRF_InvalidPolicy("result profile");
        _checkMethods(spec.methods, spec.track.decisionWindow);
        _checkEffects(spec.effects);
        _checkTrack(spec.track);
        _checkLineage(spec);

        _families[spec.family] = Family(spec.updateAuthority, spec.version, policyId);
        _policies[policyId] = Policy(
            CodeStore.write(_pack(spec)),
            uint8(spec.methods.length),
            uint8(spec.effects.length)
        );

        emit PolicyRegistered(policyId, spec.family, spec.version, msg.sender);
    }

    // Views

    function policyIdOf(PolicySpec memory spec) public pure returns (bytes32) {
        return keccak256(abi.encode(spec));
    }

    function policyExists(bytes32 policyId) public view returns (bool) {
        return !_policies[policyId].record.isEmpty();
    }

    function familyAuthority(bytes32 family) external view returns (address) {
        return _families[family].authority;
    }

    function familyLatest(bytes32 family) external view returns (bytes32 policyId, uint32 version) {
        return (_families[family].latest, _families[family].version);
    }

    function policyHeader(
        bytes32 policyId
    )
        external
        view
        returns (
            bytes32 family,
            uint32 version,
            bytes32 previous,
            address updateAuthority,
            bytes32 objectKind,
            StandingMode standing,
            bytes32 resultProfile,
            bytes32 economicDeclaration,
            bytes32 descriptorHash
        )
    {
        Cursor memory cursor = _open(policyId, 0);
        family = cursor.takeWord();
        version = uint32(cursor.take(4));
        previous = cursor.takeWord();
        updateAuthority = cursor.takeAddress();
        objectKind = cursor.takeWord();
        standing = StandingMode(cursor.take(1));
        resultProfile = RESULT_PROFILE_V1;
        economicDeclaration = cursor.takeWord();
        descriptorHash = cursor.takeWord();
    }

    function trackOf(bytes32 policyId) external view returns (Track memory track) {
        Cursor memory cursor = _open(policyId, TRACK_OFFSET);
        track.filingWindow = uint64(cursor.take(8));
        track.acceptanceWindow = uint64(cursor.take(8));
        track.evidenceWindow = uint64(cursor.take(8));
        track.decisionWindow = uint64(cursor.take(8));
        track.reviewWindow = uint64(cursor.take(8));
        track.maxReviews = uint32(cursor.take(4));
        track.reviewTypes = uint8(cursor.take(1));
        track.reviewMode = ReviewMode(cursor.take(1));
        track.maxTotalDuration = uint64(cursor.take(8));
        track.enactmentMargin = uint64(cursor.take(8));
        track.optimistic = cursor.take(1) != 0;
        track.answerWindow = uint64(cursor.take(8));
        track.silenceRule = SilenceRule(cursor.take(1));
    }

    function methodCount(bytes32 policyId) public view returns (uint256) {
        return _policies[policyId].methodCount;
    }

    function methodOf(bytes32 policyId, uint32 index) public view returns (MethodBinding memory binding) {
        _checkIndex(index, methodCount(policyId));
        Cursor memory cursor = _open(policyId, METHODS_OFFSET + index * METHOD_SIZE);
        binding.obligationKind = uint8(cursor.take(1));
        binding.qType = QuestionType(cursor.take(1));
        binding.method = cursor.takeAddress();
        binding.params = cursor.takeWord();
        binding.onUndetermined = OnUndetermined(cursor.take(1));
    }

    /// @inheritdoc IADRFPolicyRegistry
    function findMethod(
        bytes32 policyId,
        uint8 obligationKind,
        QuestionType qType
    ) external view returns (bool found, MethodBinding memory binding) {
        for (uint32 i; i < methodCount(policyId); ++i) {
            MethodBinding memory candidate = methodOf(policyId, i);
            if (candidate.qType != qType) continue;
            if (candidate.obligationKind == 0 || candidate.obligationKind == obligationKind) return (true, candidate);
        }
    }

    function effectCount(bytes32 policyId) public view returns (uint256) {
        return _policies[policyId].effectCount;
    }

    function effectOf(bytes32 policyId, uint32 index) public view returns (Effect memory effect) {
        _checkIndex(index, effectCount(policyId));
        Cursor memory cursor = _open(
            policyId,
            METHODS_OFFSET + methodCount(policyId) * METHOD_SIZE + index * EFFECT_SIZE
        );
        effect.id = cursor.takeWord();
        effect.category = EffectCategory(cursor.take(1));
    }

    function effectCategory(
        bytes32 policyId,
        bytes32 effectId
    ) external view returns (bool declared, EffectCategory category) {
        for (uint32 i; i < effectCount(policyId); ++i) {
            Effect memory effect = effectOf(policyId, i);
            if (effect.id == effectId) return (true, effect.category);
        }
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IADRFPolicyRegistry).interfaceId || interfaceId == type(IERC165).interfaceId;
    }

    // Validation

    function _checkMethods(MethodBinding[] memory methods, uint64 decisionWindow) private view {
        if (methods.length == 0 || methods.length > MAX_ENTRIES) revert ADRF_InvalidPolicy("method count");

        for (uint256 i; i < methods.length; ++i) {
            MethodBinding memory binding = methods[i];
            if (!ERC165Checker.supportsInterface(binding.method, _interfaceOf(binding.qType))) {
                revert ADRF_InvalidPolicy("method interface");
            }
            for (uint256 j; j < i; ++j) {
                MethodBinding memory earlier = methods[j];
                if (earlier.obligationKind == binding.obligationKind && earlier.qType == binding.qType) {
                    revert ADRF_InvalidPolicy("duplicate method");
                }
            }
            if (binding.qType == QuestionType.JUDGED) {
                uint64 duration = IADRFJudgmentMethod(binding.method).maxDuration(binding.params);
                if (duration == 0 || duration > decisionWindow) revert ADRF_InvalidPolicy("judgment duration");
            }
        }
    }

    function _interfaceOf(QuestionType qType) private pure returns (bytes4) {
        if (qType == QuestionType.FORMAL) return type(IADRFVerifier).interfaceId;
        if (qType == QuestionType.EVIDENCED) return type(IADRFEvidenceRule).interfaceId;
        return type(IADRFJudgmentMethod).interfaceId;
    }

    function _checkEffects(Effect[] memory effects) private pure {
        if (effects.length > MAX_ENTRIES) revert ADRF_InvalidPolicy("effect count");

        for (uint256 i; i < effects.length; ++i) {
            bytes32 id = effects[i].id;
            if (id == 0) revert ADRF_InvalidPolicy("zero effect");
            for (uint256 j; j < i; ++j) {
                if (effects[j].id == id) revert ADRF_InvalidPolicy("duplicate effect");
            }
        }
    }

    function _checkTrack(Track memory track) private pure {
        uint256 round = track.decisionWindow;
        // A round must outlast its evidence, or an UNDETERMINED answer could never be recorded in time.
        if (track.filingWindow == 0 || track.evidenceWindow >= round) revert ADRF_InvalidPolicy("windows");

        bool reviewable = track.reviewWindow != 0 && track.reviewTypes != 0 && track.reviewTypes <= ALL_REVIEW_TYPES;
        if (track.maxReviews != 0 && !reviewable) revert ADRF_InvalidPolicy("reviews");

        if (
            (track.answerWindow != 0) != track.optimistic ||
            (track.silenceRule != SilenceRule.NONE) != track.optimistic ||
            track.answerWindow > round
        ) revert ADRF_InvalidPolicy("optimistic track");

        uint256 longest = round + track.maxReviews * (track.reviewWindow + round);
        if (track.maxTotalDuration < longest || track.maxTotalDuration > MAX_DURATION) {
            revert ADRF_InvalidPolicy("total duration");
        }
    }

    function _checkLineage(PolicySpec memory spec) private view {
        if (spec.family == 0 || spec.version == 0 || spec.updateAuthority == address(0)) {
            revert ADRF_InvalidPolicy("family");
        }

        Family storage family = _families[spec.family];
        if (family.latest != 0 && msg.sender != family.authority) revert ADRF_NotFamilyAuthority(spec.family);
        if (spec.previous != family.latest) revert ADRF_BadFamilyLink("previous");
        if (spec.version <= family.version) revert ADRF_BadFamilyLink("version");
    }

    function _checkIndex(uint32 index, uint256 count) private pure {
        if (index >= count) revert ADRF_IndexOutOfRange(index, count);
    }

    // The record

    function _pack(PolicySpec memory spec) private pure returns (bytes memory record) {
        Track memory track = spec.track;
        record = abi.encodePacked(spec.family, spec.version, spec.previous, spec.updateAuthority, spec.objectKind);
        record = abi.encodePacked(record, spec.standing, spec.economicDeclaration, spec.descriptorHash);
        record = abi.encodePacked(
            record,
            track.filingWindow,
            track.acceptanceWindow,
            track.evidenceWindow,
            track.decisionWindow,
            track.reviewWindow,
            track.maxReviews,
            track.reviewTypes
        );
        record = abi.encodePacked(
            record,
            track.reviewMode,
            track.maxTotalDuration,
            track.enactmentMargin,
            track.optimistic,
            track.answerWindow,
            track.silenceRule
        );
        for (uint256 i; i < spec.methods.length; ++i) {
            MethodBinding memory m = spec.methods[i];
            record = abi.encodePacked(record, m.obligationKind, m.qType, m.method, m.params, m.onUndetermined);
        }
        for (uint256 i; i < spec.effects.length; ++i) {
            Effect memory effect = spec.effects[i];
            record = abi.encodePacked(record, effect.id, effect.category);
        }
    }

    function _open(bytes32 policyId, uint256 offset) private view returns (Cursor memory) {
        CodePointer record = _policies[policyId].record;
        if (record.isEmpty()) revert ADRF_UnknownPolicy(policyId);
        return Cursor(record, offset);
    }
}
