// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer, CodeStore} from "../../lib/CodeStore.sol";
import {Cursor} from "../../lib/Cursor.sol";
import {SAIErrors} from "../interfaces/SAIErrors.sol";
import {
    Activation,
    Admission,
    Authority,
    AuthorityKind,
    Boundary,
    Contributions,
    Objective,
    ObjectiveInput,
    ObjectiveKind,
    Origin,
    PhaseSpec,
    RoleSpec,
    SwarmSpec
} from "../interfaces/SwarmTypes.sol";

/// @dev All that never changes about a swarm, packed into the code of one contract.
type Rulebook is address;

using Rulebooks for Rulebook global;

/// @dev Where a swarm came from. Its initiator is whoever writes the rulebook.
struct Founding {
    bytes32 specHash;
    Origin origin;
    bytes32 parentId;
    bytes32 predecessorId;
}

/// @notice Writes and reads rulebooks. Within one, a role goes by its index in the spec.
library Rulebooks {
    uint256 internal constant DECISION_POINTS = 16;
    uint256 internal constant NO_ROLE = type(uint8).max;

    uint256 private constant AUTHORITY_SIZE = 21;
    uint256 private constant ROLE_SIZE = 61;
    uint256 private constant PHASE_SIZE = 170;

    // Where each section begins. The initiator comes first, and the phases follow the roles.
    uint256 private constant FOUNDING = 20;
    uint256 private constant OBJECTIVE = FOUNDING + 160;
    uint256 private constant ROLE_COUNT = OBJECTIVE + 109;
    uint256 private constant PHASE_COUNT = ROLE_COUNT + 1;
    uint256 private constant SETTINGS = PHASE_COUNT + 1;
    uint256 private constant AUTHORITIES = SETTINGS + 90;
    uint256 private constant ROLES = AUTHORITIES + DECISION_POINTS * AUTHORITY_SIZE;

    // Writing

    /// @param rules What `pack` returned.
    function write(address initiator_, Founding memory from, bytes memory rules) internal returns (Rulebook) {
        bytes memory record = abi.encodePacked(
            initiator_,
            from.specHash,
            from.origin.kind,
            from.origin.ref,
            from.parentId,
            from.predecessorId,
            rules
        );
        return Rulebook.wrap(CodePointer.unwrap(CodeStore.write(record)));
    }

    /// @notice Every section after the founding, from a valid spec and objective.
    function pack(SwarmSpec memory spec, ObjectiveInput memory goal) internal pure returns (bytes memory rules) {
        rules = abi.encodePacked(
            goal.kind,
            goal.acceptanceAuthority,
            goal.obligation.chainId,
            goal.obligation.target,
            goal.obligation.id,
            goal.milestoneCount
        );
        rules = abi.encodePacked(
            rules,
            uint8(spec.roles.length),
            uint8(spec.phases.length),
            spec.activation,
            spec.contributions,
            spec.minMembers,
            spec.maxMembers
        );
        rules = abi.encodePacked(
            rules,
            spec.recruitmentWindow,
            spec.maxDuration,
            spec.inactivityTimeout,
            spec.ineligibleGrace,
            spec.settlementWindow,
            spec.amendmentExitWindow,
            spec.descriptorHash
        );
        for (uint256 i; i < DECISION_POINTS; ++i) {
            Authority memory a = spec.authorities[i];
            uint160 holder = a.kind == AuthorityKind.ROLE ? uint160(indexIn(spec.roles, a.roleId)) : uint160(a.target);
            rules = abi.encodePacked(rules, a.kind, holder);
        }
        for (uint256 i; i < spec.roles.length; ++i) {
            RoleSpec memory r = spec.roles[i];
            rules = abi.encodePacked(rules, r.roleId, r.min, r.max, r.eligibility, r.selfJoin);
        }
        for (uint256 i; i < spec.phases.length; ++i) {
            PhaseSpec memory p = spec.phases[i];
            rules = abi.encodePacked(
                rules,
                p.boundary,
                p.admission,
                p.inputWindow,
                p.name,
                p.payoff,
                p.topology,
                p.coordination,
                p.descriptorHash
            );
        }
    }

    /// @notice The index of the first role with that id, or NO_ROLE.
    function indexIn(RoleSpec[] memory roles, bytes32 id) internal pure returns (uint256) {
        for (uint256 i; i < roles.length; ++i) {
            if (roles[i].roleId == id) return i;
        }
        return NO_ROLE;
    }

    // Reading

    function initiator(Rulebook book) internal view returns (address) {
        return _at(book, 0).takeAddress();
    }

    function founding(Rulebook book) internal view returns (Founding memory from) {
        Cursor memory cursor = _at(book, FOUNDING);
        from.specHash = cursor.takeWord();
        from.origin.kind = cursor.takeWord();
        from.origin.ref = cursor.takeWord();
        from.parentId = cursor.takeWord();
        from.predecessorId = cursor.takeWord();
    }

    /// @notice The objective, less its hash, its version and its progress, which change.
    function objective(Rulebook book) internal view returns (Objective memory goal) {
        Cursor memory cursor = _at(book, OBJECTIVE);
        goal.kind = ObjectiveKind(cursor.take(1));
        goal.acceptanceAuthority = cursor.takeAddress();
        goal.obligation.chainId = cursor.take(32);
        goal.obligation.target = cursor.takeAddress();
        goal.obligation.id = cursor.take(32);
        goal.milestoneCount = uint32(cursor.take(4));
    }

    function roleCount(Rulebook book) internal view returns (uint256) {
        return _at(book, ROLE_COUNT).take(1);
    }

    function phaseCount(Rulebook book) internal view returns (uint256) {
        return _at(book, PHASE_COUNT).take(1);
    }

    /// @notice The spec, less its three lists.
    function settings(Rulebook book) internal view returns (SwarmSpec memory spec) {
        Cursor memory cursor = _at(book, SETTINGS);
        spec.activation = Activation(cursor.take(1));
        spec.contributions = Contributions(cursor.take(1));
        spec.minMembers = uint32(cursor.take(4));
        spec.maxMembers = uint32(cursor.take(4));
        spec.recruitmentWindow = uint64(cursor.take(8));
        spec.maxDuration = uint64(cursor.take(8));
        spec.inactivityTimeout = uint64(cursor.take(8));
        spec.ineligibleGrace = uint64(cursor.take(8));
        spec.settlementWindow = uint64(cursor.take(8));
        spec.amendmentExitWindow = uint64(cursor.take(8));
        spec.descriptorHash = cursor.takeWord();
    }

    /// @return kind How the decision point is held.
    /// @return holder The first holder's address, or the index of the role.
    function authority(Rulebook book, uint256 point) internal view returns (AuthorityKind kind, uint160 holder) {
        Cursor memory cursor = _entry(book, AUTHORITIES, point, AUTHORITY_SIZE);
        kind = AuthorityKind(cursor.take(1));
        holder = uint160(cursor.take(20));
    }

    function role(Rulebook book, uint256 index) internal view returns (RoleSpec memory spec) {
        Cursor memory cursor = _entry(book, ROLES, index, ROLE_SIZE);
        spec.roleId = cursor.takeWord();
        spec.min = uint32(cursor.take(4));
        spec.max = uint32(cursor.take(4));
        spec.eligibility = cursor.takeAddress();
        spec.selfJoin = cursor.take(1) != 0;
    }

    function roleId(Rulebook book, uint256 index) internal view returns (bytes32) {
        return _entry(book, ROLES, index, ROLE_SIZE).takeWord();
    }

    /// @notice The index of the role with that id, or NO_ROLE.
    function findRole(Rulebook book, bytes32 id) internal view returns (uint256) {
        uint256 count = book.roleCount();
        for (uint256 i; i < count; ++i) {
            if (book.roleId(i) == id) return i;
        }
        return NO_ROLE;
    }

    function declaredRole(Rulebook book, bytes32 id) internal view returns (uint256 index) {
        index = book.findRole(id);
        require(index != NO_ROLE, SAIErrors.SAI_UnknownRole());
    }

    /// @notice The three fields of a phase that the registry acts on.
    function entryRules(
        Rulebook book,
        uint256 index
    ) internal view returns (Boundary boundary, Admission admission, uint64 inputWindow) {
        Cursor memory cursor = _phase(book, index, 0);
        boundary = Boundary(cursor.take(1));
        admission = Admission(cursor.take(1));
        inputWindow = uint64(cursor.take(8));
    }

    function phase(Rulebook book, uint256 index) internal view returns (PhaseSpec memory spec) {
        (spec.boundary, spec.admission, spec.inputWindow) = book.entryRules(index);
        Cursor memory cursor = _phase(book, index, 10);
        spec.name = cursor.takeWord();
        spec.payoff = cursor.takeWord();
        spec.topology = cursor.takeWord();
        spec.coordination = cursor.takeWord();
        spec.descriptorHash = cursor.takeWord();
    }

    function _phase(Rulebook book, uint256 index, uint256 skip) private view returns (Cursor memory) {
        return _entry(book, ROLES + book.roleCount() * ROLE_SIZE + skip, index, PHASE_SIZE);
    }

    function _entry(Rulebook book, uint256 section, uint256 index, uint256 size) private pure returns (Cursor memory) {
        // An index fits a byte.
        unchecked {
            return _at(book, section + index * size);
        }
    }

    function _at(Rulebook book, uint256 offset) private pure returns (Cursor memory) {
        return Cursor(CodePointer.wrap(Rulebook.unwrap(book)), offset);
    }
}
