// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {TypedSignatures} from "../../lib/TypedSignatures.sol";
import {ISwarmMembership} from "../interfaces/ISwarmMembership.sol";
import {ISwarmRegistry} from "../interfaces/ISwarmRegistry.sol";
import {
    Admission,
    Boundary,
    DecisionPoint,
    ExitReason,
    MemberStatus,
    RoleSpec,
    SuspensionCause
} from "../interfaces/SwarmTypes.sol";
import {Headcount, isLive, isMember, Ledger, Seat} from "./Ledger.sol";
import {Questions} from "./Questions.sol";
import {SwarmStorage} from "./SwarmStorage.sol";

/// @notice Runs ISwarmMembership on the registry's storage.
contract MembershipLib is ISwarmMembership, SwarmStorage {
    /// @dev A module that uses up this much gas is itself to blame. With less, the caller may be.
    uint256 private constant AMPLE_GAS = 2_000_000;

    // Entering

    /// @inheritdoc ISwarmMembership
    function applyToJoin(bytes32 swarmId, bytes32 roleId, bytes32 charterHash) external revises(swarmId) {
        _enter(swarmId, msg.sender, roleId, charterHash, false);
    }

    /// @inheritdoc ISwarmMembership
    function join(bytes32 swarmId, bytes32 roleId, bytes32 charterHash) external revises(swarmId) {
        _enter(swarmId, msg.sender, roleId, charterHash, true);
    }

    /// @inheritdoc ISwarmMembership
    function joinBySig(
        bytes32 swarmId,
        address account,
        bytes32 roleId,
        bytes32 charterHash,
        uint256 deadline,
        bytes calldata signature
    ) external revises(swarmId) {
        require(block.timestamp <= deadline, SAI_SignatureExpired());
        bytes32 digest = ISwarmRegistry(address(this)).joinDigest(swarmId, account, roleId, charterHash, deadline);
        require(TypedSignatures.isValid(account, digest, signature), SAI_BadSignature());

        Ledger storage swarm = _swarms[swarmId];
        _enter(swarmId, account, roleId, charterHash, _isSelfJoin(swarm, swarm.seatableRole(roleId)));
    }

    /// @inheritdoc ISwarmMembership
    function acceptCharter(bytes32 swarmId, bytes32 charterHash) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, UNCONCLUDED);
        Seat storage seat = _liveSeat(swarm, msg.sender);
        require(charterHash == swarm.charterHash(), SAI_StaleCharter());
        bool completes = seat.status == MemberStatus.CANDIDATE && seat.admitted;
        if (completes) _requireAdmitting(swarm, swarm.rules.roleId(seat.role), false, seat.substituted);

        _accept(swarmId, msg.sender, charterHash);
        if (completes) _activate(swarmId, msg.sender);
    }

    /// @inheritdoc ISwarmMembership
    function admit(bytes32 swarmId, address account, bytes32 roleId) external revises(swarmId) {
        Ledger storage swarm = _swarms[swarmId];
        swarm.authorize(DecisionPoint.ADMIT);

        (Seat storage seat, ) = _candidateSeat(swarm, account, roleId, false);
        seat.admitted = true;
        seat.lastActivity = uint40(block.timestamp);
        swarm.touch();
        emit MemberAdmitted(swarmId, account, roleId, msg.sender);

        if (seat.acceptedCommitment == swarm.commitmentVersion) _activate(swarmId, account);
    }

    /// @inheritdoc ISwarmMembership
    function substitute(bytes32 swarmId, address previous, address next) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, UNCONCLUDED);
        swarm.authorize(DecisionPoint.ADMIT);
        uint256 role = _memberSeat(swarm, previous).role;
        require(!isLive(swarm.statusOf(swarm.seats[next])), SAI_SuccessorHasSeat());
        bytes32 roleId = _requireEligible(swarmId, role, next);

        _exit(swarmId, previous, ExitReason.REPLACED);
        swarm.openSeat(next, role, true).admitted = true;
        emit MemberSubstituted(swarmId, previous, next, roleId, msg.sender);
        emit MemberAdmitted(swarmId, next, roleId, msg.sender);
    }

    // Suspension and exit

    /// @inheritdoc ISwarmMembership
    function leave(bytes32 swarmId) external revises(swarmId) {
        _liveSeat(_swarmIn(swarmId, UNDISSOLVED), msg.sender);
        _exit(swarmId, msg.sender, ExitReason.LEFT);
    }

    /// @inheritdoc ISwarmMembership
    function remove(bytes32 swarmId, address account) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, UNCONCLUDED);
        bool candidate = _liveSeat(swarm, account).status == MemberStatus.CANDIDATE;
        swarm.authorize(candidate ? DecisionPoint.ADMIT : DecisionPoint.REMOVE);

        _exit(swarmId, account, ExitReason.REMOVED);
    }

    /// @inheritdoc ISwarmMembership
    function suspendMember(bytes32 swarmId, address account) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, UNCONCLUDED);
        swarm.authorize(DecisionPoint.REMOVE);
        _memberSeat(swarm, account);

        _suspend(swarmId, account, SuspensionCause.AUTHORITY);
    }

    /// @inheritdoc ISwarmMembership
    function reinstate(bytes32 swarmId, address account) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, UNCONCLUDED);
        swarm.authorize(DecisionPoint.REINSTATE);
        Seat storage seat = swarm.seats[account];
        require(swarm.statusOf(seat) == MemberStatus.SUSPENDED, SAI_NotSuspended());
        if (seat.suspension == SuspensionCause.INELIGIBLE) _requireEligible(swarmId, seat.role, account);

        _reinstate(swarmId, account);
    }

    /// @inheritdoc ISwarmMembership
    function challenge(bytes32 swarmId, address account) external returns (bool evaluated, bool eligible) {
        _requireFormed(swarmId);
        Seat storage seat = _memberSeat(_swarmIn(swarmId, UNCONCLUDED), account);
        require(seat.suspension != SuspensionCause.AUTHORITY, SAI_NotMember());

        (evaluated, eligible) = _evaluate(swarmId, account);
        if (!evaluated) return (false, false);

        bool active = seat.status == MemberStatus.ACTIVE;
        if (active && !eligible) _suspend(swarmId, account, SuspensionCause.INELIGIBLE);
        if (!active && eligible) _reinstate(swarmId, account);
        _revise(swarmId);
    }

    /// @inheritdoc ISwarmMembership
    function expel(bytes32 swarmId, address account) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, UNCONCLUDED);
        Seat storage seat = swarm.seats[account];
        require(
            swarm.statusOf(seat) == MemberStatus.SUSPENDED && seat.suspension == SuspensionCause.INELIGIBLE,
            SAI_NotSuspended()
        );
        require(block.timestamp - seat.suspendedAt > swarm.rules.settings().ineligibleGrace, SAI_GraceRunning());

        (bool evaluated, bool eligible) = _evaluate(swarmId, account);
        require(evaluated, SAI_Unevaluable());

        if (eligible) _reinstate(swarmId, account);
        else _exit(swarmId, account, ExitReason.INELIGIBLE);
    }

    // Phases

    /// @inheritdoc ISwarmMembership
    function advance(bytes32 swarmId, address[] calldata carried, bytes32[] calldata roles) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, ACTIVE);
        swarm.authorize(DecisionPoint.ADVANCE);
        uint8 phase = swarm.phase + 1;
        require(phase < swarm.rules.phaseCount(), SAI_LastPhase());
        (, Admission admission, ) = swarm.rules.entryRules(phase);
        require(
            (admission == Admission.SELECT || carried.length == 0) &&
                (roles.length == 0 || roles.length == carried.length),
            SAI_CarriedShape()
        );

        uint256 oldRoster = swarm.rosterPhase;
        swarm.phase = phase;
        if (admission != Admission.INHERIT) swarm.rosterPhase = phase;
        swarm.phaseStartedAt = uint40(block.timestamp);
        swarm.touch();

        for (uint256 i; i < carried.length; ++i) {
            Seat storage seat = swarm.seats[carried[i]];
            // A seat that already bears this phase was listed before.
            require(
                seat.status == MemberStatus.ACTIVE && seat.carriedPhase >= oldRoster && seat.carriedPhase != phase,
                SAI_NotCarriedMember()
            );
            _carry(swarmId, carried[i], roles.length == 0 ? seat.role : swarm.seatableRole(roles[i]));
        }
        (uint256 members, ) = _rosterSize(swarm);
        emit PhaseAdvanced(swarmId, phase, uint32(members), msg.sender);
    }

    // Changes to one seat

    /// @param joining Whether the account also admits itself.
    function _enter(bytes32 swarmId, address account, bytes32 roleId, bytes32 charterHash, bool joining) private {
        Ledger storage swarm = _swarms[swarmId];
        require(charterHash == swarm.charterHash(), SAI_StaleCharter());

        (Seat storage seat, bool opened) = _candidateSeat(swarm, account, roleId, joining);
        if (joining) seat.admitted = true;
        else if (opened) emit MemberApplied(swarmId, account, roleId, charterHash);

        _accept(swarmId, account, charterHash);
        if (seat.admitted) _activate(swarmId, account);
    }

    /// @dev The account's seat as a candidate for the role, opened if need be, provided that the swarm admits to it.
    function _candidateSeat(
        Ledger storage swarm,
        address account,
        bytes32 roleId,
        bool joining
    ) private returns (Seat storage seat, bool opened) {
        seat = swarm.seats[account];
        MemberStatus status = swarm.statusOf(seat);
        require(!isMember(status), SAI_SeatTaken());
        opened = status != MemberStatus.CANDIDATE;
        require(opened || swarm.rules.roleId(seat.role) == roleId, SAI_RoleMismatch());

        uint256 role = _requireAdmitting(swarm, roleId, joining, !opened && seat.substituted);
        if (opened) swarm.openSeat(account, role, false);
    }

    function _accept(bytes32 swarmId, address account, bytes32 charterHash) private {
        Ledger storage swarm = _swarms[swarmId];
        Seat storage seat = swarm.seats[account];
        (uint32 charterVersion, uint32 commitmentVersion) = (swarm.charterVersion, swarm.commitmentVersion);
        seat.acceptedVersion = charterVersion;
        seat.acceptedCommitment = commitmentVersion;
        seat.lastActivity = uint40(block.timestamp);
        // Anyone can apply, so a mere application must not hold off the inactivity timeout.
        if (seat.admitted) swarm.touch();

        bool signed = msg.sig == ISwarmMembership.joinBySig.selector;
        emit CharterAccepted(swarmId, account, charterHash, charterVersion, commitmentVersion, signed);
    }

    function _activate(bytes32 swarmId, address account) private {
        Ledger storage swarm = _swarms[swarmId];
        Seat storage seat = swarm.seats[account];
        bytes32 roleId = _requireEligible(swarmId, seat.role, account);

        uint8 phase = swarm.phase;
        swarm.move(seat, MemberStatus.ACTIVE);
        seat.admittedPhase = phase;
        seat.carriedPhase = phase;
        seat.admittedAt = uint40(block.timestamp);
        emit MemberActivated(swarmId, account, roleId, phase);
    }

    function _carry(bytes32 swarmId, address account, uint256 role) private {
        Ledger storage swarm = _swarms[swarmId];
        bytes32 roleId = _requireEligible(swarmId, role, account);
        _requireVacancy(swarm, role);

        Seat storage seat = swarm.seats[account];
        seat.role = uint8(role);
        seat.carriedPhase = swarm.phase;
        swarm.count(seat, true);
        emit MemberCarried(swarmId, account, roleId, swarm.phase);
    }

    function _suspend(bytes32 swarmId, address account, SuspensionCause cause) private {
        Seat storage seat = _move(swarmId, account, MemberStatus.SUSPENDED);
        seat.suspension = cause;
        seat.suspendedAt = uint40(block.timestamp);
        emit MemberSuspended(swarmId, account, cause, msg.sender);
    }

    function _reinstate(bytes32 swarmId, address account) private {
        Seat storage seat = _move(swarmId, account, MemberStatus.ACTIVE);
        seat.suspension = SuspensionCause.NONE;
        seat.suspendedAt = 0;
        seat.lastActivity = uint40(block.timestamp);
        emit MemberReinstated(swarmId, account, msg.sender);
    }

    function _exit(bytes32 swarmId, address account, ExitReason reason) private {
        Ledger storage swarm = _swarms[swarmId];
        Seat storage seat = _move(swarmId, account, MemberStatus.EXITED);
        seat.exitReason = reason;
        seat.exitedAt = uint40(block.timestamp);
        ++swarm.seatEpochs[account];

        bool onAmendment =
            reason == ExitReason.LEFT &&
                block.timestamp <= swarm.exitWindowUntil &&
                seat.acceptedCommitment != swarm.commitmentVersion;
        emit MemberExited(swarmId, account, reason, onAmendment, msg.sender);
    }

    function _move(bytes32 swarmId, address account, MemberStatus status) private returns (Seat storage seat) {
        Ledger storage swarm = _swarms[swarmId];
        seat = swarm.seats[account];
        swarm.move(seat, status);
    }

    /// @dev Asks the member's module again. A module that ran out of gas can look like one that said no, so a no that
    /// left under an eighth of the gas counts as no answer. If the caller was sparing, the call reverts instead:
    /// an estimated gas limit must not buy a transaction that succeeds and does nothing.
    function _evaluate(bytes32 swarmId, address account) private returns (bool evaluated, bool eligible) {
        Ledger storage swarm = _swarms[swarmId];
        RoleSpec memory role = swarm.rules.role(swarm.seats[account].role);
        require(role.eligibility != address(0), SAI_NoModule());

        uint256 gasBefore = gasleft();
        (evaluated, eligible) = Questions.askModule(swarmId, role, account);
        if (!eligible && gasleft() < gasBefore / 8) {
            require(gasBefore >= AMPLE_GAS, SAI_Unevaluable());
            evaluated = false;
        }
        if (evaluated) emit Challenged(swarmId, account, msg.sender, eligible);
    }

    // Checks

    function _liveSeat(Ledger storage swarm, address account) private view returns (Seat storage seat) {
        seat = swarm.seats[account];
        require(isLive(swarm.statusOf(seat)), SAI_NoSeat());
    }

    function _memberSeat(Ledger storage swarm, address account) private view returns (Seat storage seat) {
        seat = swarm.seats[account];
        require(isMember(swarm.statusOf(seat)), SAI_NotMember());
    }

    /// @param holdsPlace A substitute already has its place, so only the swarm's state can stop it.
    function _requireAdmitting(
        Ledger storage swarm,
        bytes32 roleId,
        bool joining,
        bool holdsPlace
    ) private view returns (uint256 role) {
        require(_isIn(swarm, FORMING | ACTIVE), SAI_WrongState());
        require(holdsPlace || _boundary(swarm) != Boundary.CLOSED, SAI_BoundaryClosed());
        role = swarm.seatableRole(roleId);
        if (holdsPlace) return role;

        require(!joining || _isSelfJoin(swarm, role), SAI_Gated());
        require(swarm.inputOpen(), SAI_InputClosed());
        _requireVacancy(swarm, role);
    }

    function _requireVacancy(Ledger storage swarm, uint256 role) private view {
        uint256 roleMax = swarm.rules.role(role).max;
        require(roleMax == 0 || swarm.headcount(role).places < roleMax, SAI_RoleFull());

        uint256 swarmMax = swarm.rules.settings().maxMembers;
        (, uint256 places) = _rosterSize(swarm);
        require(swarmMax == 0 || places < swarmMax, SAI_SwarmFull());
    }

    function _requireEligible(bytes32 swarmId, uint256 role, address account) private view returns (bytes32 roleId) {
        RoleSpec memory spec = _swarms[swarmId].rules.role(role);
        Questions.requireEligible(swarmId, spec, account);
        return spec.roleId;
    }

    function _isSelfJoin(Ledger storage swarm, uint256 role) private view returns (bool) {
        return _boundary(swarm) == Boundary.OPEN && swarm.rules.role(role).selfJoin;
    }

    function _boundary(Ledger storage swarm) private view returns (Boundary boundary) {
        (boundary, , ) = swarm.rules.entryRules(swarm.phase);
    }

    function _rosterSize(Ledger storage swarm) private view returns (uint256 members, uint256 places) {
        uint256 roles = swarm.rules.roleCount();
        for (uint256 role; role < roles; ++role) {
            Headcount storage heads = swarm.headcount(role);
            members += uint256(heads.active) + heads.suspended;
            places += heads.places;
        }
    }
}
