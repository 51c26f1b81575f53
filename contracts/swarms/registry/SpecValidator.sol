// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {SAIErrors} from "../interfaces/SAIErrors.sol";
import {
    Activation,
    Admission,
    Authority,
    AuthorityKind,
    Boundary,
    DecisionPoint,
    INITIATOR_ROLE,
    ObjectiveInput,
    ObjectiveKind,
    PhaseSpec,
    RoleSpec,
    SwarmSpec
} from "../interfaces/SwarmTypes.sol";
import {ISpecValidator} from "./ISpecValidator.sol";
import {Rulebooks} from "./Rulebook.sol";

/// @notice Refuses the specs under which a swarm could not start, go on or end.
contract SpecValidator is ISpecValidator {
    uint256 private constant MAX_ROLES = 32;
    uint256 private constant MAX_PHASES = 32;

    /// @dev Any time plus this still fits 64 bits.
    uint256 private constant MAX_DURATION = 2 ** 63 - 1;

    /// @inheritdoc ISpecValidator
    function validate(SwarmSpec memory spec, ObjectiveInput memory objective) external view returns (bytes memory) {
        _checkRoles(spec.roles);
        require(spec.phases.length != 0 && spec.phases.length <= MAX_PHASES, SAIErrors.SAI_PhasesOutOfRange());
        require(spec.phases[0].admission == Admission.RECRUIT, SAIErrors.SAI_Phase0MustRecruit());
        _checkAuthorities(spec);
        _checkSettings(spec);
        _checkLaterPhases(spec);
        _checkDurations(spec);
        _checkObjective(spec, objective);

        return Rulebooks.pack(spec, objective);
    }

    function _checkRoles(RoleSpec[] memory roles) private view {
        require(roles.length != 0 && roles.length <= MAX_ROLES, SAIErrors.SAI_RolesOutOfRange());
        for (uint256 i; i < roles.length; ++i) {
            RoleSpec memory role = roles[i];
            require(role.roleId != 0, SAIErrors.SAI_ZeroRole());
            require(Rulebooks.indexIn(roles, role.roleId) == i, SAIErrors.SAI_DuplicateRole());
            require(role.max == 0 || role.min <= role.max, SAIErrors.SAI_RoleBounds());
            require(
                role.eligibility == address(0) || role.eligibility.code.length != 0,
                SAIErrors.SAI_ModuleNotContract()
            );
            require(role.roleId != INITIATOR_ROLE || role.min == 0, SAIErrors.SAI_InitiatorRoleMin());
        }
    }

    function _checkAuthorities(SwarmSpec memory spec) private pure {
        require(spec.authorities.length == Rulebooks.DECISION_POINTS, SAIErrors.SAI_AuthoritiesLength());
        for (uint256 i; i < Rulebooks.DECISION_POINTS; ++i) {
            Authority memory authority = spec.authorities[i];
            bool byAddress = authority.kind == AuthorityKind.ADDRESS;
            bool byRole = authority.kind == AuthorityKind.ROLE;
            require(
                byAddress == (authority.target != address(0)) && byRole == (authority.roleId != 0),
                SAIErrors.SAI_AuthorityShape()
            );
            if (!byRole) continue;

            require(authority.roleId != INITIATOR_ROLE, SAIErrors.SAI_InitiatorRoleAuthority());
            require(
                Rulebooks.indexIn(spec.roles, authority.roleId) != Rulebooks.NO_ROLE,
                SAIErrors.SAI_UnknownRoleAuthority()
            );
        }
    }

    function _checkSettings(SwarmSpec memory spec) private pure {
        require(spec.minMembers != 0, SAIErrors.SAI_MinMembers());
        require(spec.maxMembers == 0 || spec.maxMembers >= spec.minMembers, SAIErrors.SAI_MaxMembers());
        require(
            spec.activation == Activation.ROSTER_MET || _isHeld(spec, DecisionPoint.ACTIVATE),
            SAIErrors.SAI_ActivationAuthority()
        );
        require(spec.recruitmentWindow != 0, SAIErrors.SAI_RecruitmentWindow());
        require(spec.maxDuration != 0 || spec.inactivityTimeout != 0, SAIErrors.SAI_NoLivenessFallback());
    }

    function _checkLaterPhases(SwarmSpec memory spec) private pure {
        require(spec.phases.length == 1 || _isHeld(spec, DecisionPoint.ADVANCE), SAIErrors.SAI_AdvanceAuthority());

        // A phase that recruits afresh has no member who could admit the first one.
        AuthorityKind admitter = spec.authorities[uint256(DecisionPoint.ADMIT)].kind;
        if (admitter == AuthorityKind.ADDRESS || admitter == AuthorityKind.INITIATOR) return;
        for (uint256 i = 1; i < spec.phases.length; ++i) {
            PhaseSpec memory phase = spec.phases[i];
            require(
                phase.admission != Admission.RECRUIT || phase.boundary != Boundary.GATED,
                SAIErrors.SAI_RecruitAdmitter()
            );
        }
    }

    function _checkDurations(SwarmSpec memory spec) private pure {
        // A duration is too long exactly when its top bit is set, so they can be tested together.
        uint64 bits = spec.recruitmentWindow | spec.maxDuration | spec.inactivityTimeout;
        bits |= spec.ineligibleGrace | spec.settlementWindow | spec.amendmentExitWindow;
        for (uint256 i; i < spec.phases.length; ++i) bits |= spec.phases[i].inputWindow;
        require(bits <= MAX_DURATION, SAIErrors.SAI_DurationTooLong());
    }

    function _checkObjective(SwarmSpec memory spec, ObjectiveInput memory objective) private pure {
        require(objective.objectiveHash != 0, SAIErrors.SAI_ZeroObjective());
        require(
            (objective.kind == ObjectiveKind.MILESTONED) == (objective.milestoneCount != 0),
            SAIErrors.SAI_MilestoneCount()
        );
        require(
            objective.acceptanceAuthority != address(0) || _isHeld(spec, DecisionPoint.CONCLUDE),
            SAIErrors.SAI_NoConclusionPath()
        );
    }

    function _isHeld(SwarmSpec memory spec, DecisionPoint point) private pure returns (bool) {
        return spec.authorities[uint256(point)].kind != AuthorityKind.NONE;
    }
}
