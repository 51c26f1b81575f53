// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../../lib/CodeStore.sol";
import {SAIErrors} from "../interfaces/SAIErrors.sol";
import {
    AuthorityKind,
    DecisionPoint,
    ExitReason,
    INITIATOR_ROLE,
    LifecycleState,
    MemberStatus,
    MilestoneStatus,
    OutcomeType,
    Reason,
    SuspensionCause
} from "../interfaces/SwarmTypes.sol";
import {Rulebook} from "./Rulebook.sol";

/// @dev All that can change about a swarm. Times have 40 bits, which last until the year 36812.
struct Ledger {
    Rulebook rules;
    LifecycleState state;
    OutcomeType outcome;
    Reason reason;
    uint8 phase;
    uint8 rosterPhase;
    uint56 revision;
    // slot 1
    uint32 charterVersion;
    uint32 commitmentVersion;
    uint32 objectiveVersion;
    uint40 formedAt;
    uint40 activatedAt;
    uint40 phaseStartedAt;
    uint40 lastActivity;
    // slot 2
    CodePointer charterURI;
    uint40 suspendedAt;
    uint40 concludedAt;
    // slot 3
    address account;
    uint64 exitWindowUntil;
    uint32 resourceCount;
    // slot 4
    uint40 lastAmendedAt;
    uint40 dissolvedAt;
    uint32 milestonesAccepted;
    bytes32 commitmentHash;
    bytes32 objectiveHash;
    bytes32 resultHash;
    bytes32 successorId;
    /// @dev Every version is kept, so that a seat records what it accepted in four bytes.
    mapping(uint256 version => bytes32 hash) charters;
    mapping(DecisionPoint point => address holder) transferred;
    mapping(address account => Seat) seats;
    mapping(address account => uint256) seatEpochs;
    /// @dev A redrawn roster starts from fresh counts, so ending the old one costs nothing.
    mapping(uint256 rosterPhase => mapping(uint256 role => Headcount)) headcounts;
    mapping(uint256 index => Milestone) milestones;
    mapping(bytes32 resourceId => Attachment) attachments;
}

/// @dev One slot until it exits. `status` knows nothing of exits with a whole roster: ask `Ledgers.statusOf`.
struct Seat {
    uint8 role;
    MemberStatus status;
    SuspensionCause suspension;
    ExitReason exitReason;
    bool admitted;
    bool substituted;
    uint8 admittedPhase;
    uint8 carriedPhase;
    uint32 acceptedVersion;
    uint32 acceptedCommitment;
    uint40 admittedAt;
    uint40 suspendedAt;
    uint40 lastActivity;
    uint40 exitedAt;
}

/// @dev `places` is what maximums limit: members, and substitutes who have yet to accept.
struct Headcount {
    uint32 active;
    uint32 suspended;
    uint32 candidates;
    uint32 places;
}

struct Milestone {
    MilestoneStatus status;
    uint40 recordedAt;
    bytes32 resultHash;
}

struct Attachment {
    CodePointer record;
    bool detached;
}

using Ledgers for Ledger global;

function isMember(MemberStatus status) pure returns (bool) {
    return status == MemberStatus.ACTIVE || status == MemberStatus.SUSPENDED;
}

function isLive(MemberStatus status) pure returns (bool) {
    return status != MemberStatus.NONE && status != MemberStatus.EXITED;
}

/// @notice What follows from a ledger and its rulebook, and the one way to change a seat's status.
library Ledgers {
    // The swarm

    function charterHash(Ledger storage swarm) internal view returns (bytes32) {
        return swarm.charters[swarm.charterVersion];
    }

    function hardDeadline(Ledger storage swarm) internal view returns (uint64) {
        uint64 duration = swarm.rules.settings().maxDuration;
        return swarm.activatedAt == 0 || duration == 0 ? 0 : swarm.activatedAt + duration;
    }

    function inputOpen(Ledger storage swarm) internal view returns (bool) {
        if (swarm.state != LifecycleState.ACTIVE) return swarm.state == LifecycleState.FORMING;

        (, , uint256 window) = swarm.rules.entryRules(swarm.phase);
        return window == 0 || block.timestamp <= swarm.phaseStartedAt + window;
    }

    function touch(Ledger storage swarm) internal {
        swarm.lastActivity = uint40(block.timestamp);
    }

    // Authorities

    /// @notice As `Rulebooks.authority`, after any transfer.
    function authority(
        Ledger storage swarm,
        DecisionPoint point
    ) internal view returns (AuthorityKind kind, uint160 holder) {
        (kind, holder) = swarm.rules.authority(uint256(point));
        if (kind == AuthorityKind.ADDRESS && swarm.transferred[point] != address(0)) {
            holder = uint160(swarm.transferred[point]);
        }
    }

    function isAuthorized(Ledger storage swarm, DecisionPoint point, address account) internal view returns (bool) {
        (AuthorityKind kind, uint160 holder) = swarm.authority(point);
        if (kind == AuthorityKind.NONE || swarm.state == LifecycleState.DISSOLVED) return false;
        if (kind == AuthorityKind.ADDRESS) return account == address(holder);
        if (kind == AuthorityKind.INITIATOR) return account == swarm.rules.initiator();

        Seat storage seat = swarm.seats[account];
        return swarm.statusOf(seat) == MemberStatus.ACTIVE && (kind == AuthorityKind.ANY_MEMBER || seat.role == holder);
    }

    function authorize(Ledger storage swarm, DecisionPoint point) internal view {
        require(swarm.isAuthorized(point, msg.sender), SAIErrors.SAI_NotAuthorized());
    }

    // Seats

    /// @notice A seat's status, counting the exits that no call wrote: dissolution, and a roster redrawn without it.
    function statusOf(Ledger storage swarm, Seat storage seat) internal view returns (MemberStatus status) {
        status = seat.status;
        if (isLive(status) && (swarm.state == LifecycleState.DISSOLVED || seat.carriedPhase < swarm.rosterPhase)) {
            status = MemberStatus.EXITED;
        }
    }

    function seatableRole(Ledger storage swarm, bytes32 roleId) internal view returns (uint256) {
        require(roleId != INITIATOR_ROLE, SAIErrors.SAI_InitiatorRoleSeated());
        return swarm.rules.declaredRole(roleId);
    }

    /// @notice Gives an account that has no live seat a fresh one, as a candidate.
    function openSeat(
        Ledger storage swarm,
        address account,
        uint256 role,
        bool substituted
    ) internal returns (Seat storage seat) {
        delete swarm.seats[account];
        seat = swarm.seats[account];
        seat.role = uint8(role);
        seat.status = MemberStatus.CANDIDATE;
        seat.substituted = substituted;
        seat.carriedPhase = swarm.phase;
        swarm.count(seat, true);
    }

    /// @notice Moves a live seat to another status.
    function move(Ledger storage swarm, Seat storage seat, MemberStatus status) internal {
        swarm.count(seat, false);
        seat.status = status;
        if (status != MemberStatus.EXITED) swarm.count(seat, true);
    }

    /// @notice Counts a live seat into the present roster, or out of it.
    function count(Ledger storage swarm, Seat storage seat, bool into) internal {
        Headcount storage heads = swarm.headcount(seat.role);
        MemberStatus status = seat.status;
        // Adding the largest number takes one away. A seat is only counted out after it was counted in.
        unchecked {
            uint32 step = into ? 1 : type(uint32).max;
            if (status == MemberStatus.ACTIVE) heads.active += step;
            else if (status == MemberStatus.SUSPENDED) heads.suspended += step;
            else heads.candidates += step;
            if (status != MemberStatus.CANDIDATE || seat.substituted) heads.places += step;
        }
    }

    // The roster. Its counts outlive a dissolution, so the views test for that themselves.

    function headcount(Ledger storage swarm, uint256 role) internal view returns (Headcount storage) {
        return swarm.headcounts[swarm.rosterPhase][role];
    }

    function rosterMet(Ledger storage swarm) internal view returns (bool) {
        Rulebook rules = swarm.rules;
        uint256 roles = rules.roleCount();
        uint256 total;
        for (uint256 role; role < roles; ++role) {
            uint256 active = swarm.headcount(role).active;
            if (active < rules.role(role).min) return false;
            total += active;
        }
        return total >= rules.settings().minMembers;
    }
}
