// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodeStore} from "../../lib/CodeStore.sol";
import {ISwarmAccount} from "../interfaces/ISwarmAccount.sol";
import {ISwarmLifecycle} from "../interfaces/ISwarmLifecycle.sol";
import {ISwarmMembership} from "../interfaces/ISwarmMembership.sol";
import {
    Activation,
    AuthorityKind,
    COORDINATION,
    DecisionPoint,
    INITIATOR_ROLE,
    LifecycleState,
    MemberStatus,
    Objective,
    ObjectiveInput,
    ObjectiveKind,
    Origin,
    OutcomeType,
    PAYOFF,
    PhaseSpec,
    Reason,
    SwarmSpec,
    TOPOLOGY
} from "../interfaces/SwarmTypes.sol";
import {ISpecValidator} from "./ISpecValidator.sol";
import {Ledger} from "./Ledger.sol";
import {Questions} from "./Questions.sol";
import {Founding, Rulebooks} from "./Rulebook.sol";
import {SwarmStorage} from "./SwarmStorage.sol";

/// @notice Runs ISwarmLifecycle on the registry's storage.
contract LifecycleLib is ISwarmLifecycle, SwarmStorage {
    struct Charter {
        bytes32 hash;
        bytes32 commitmentHash;
        string uri;
    }

    bytes32 private constant SUCCESSION_ORIGIN = keccak256("sai.origin.succession");

    ISpecValidator public immutable validator;

    constructor(ISpecValidator validator_) {
        validator = validator_;
    }

    // Beginning

    /// @inheritdoc ISwarmLifecycle
    function form(
        SwarmSpec calldata spec,
        bytes32 charterHash,
        bytes32 commitmentHash,
        string memory charterURI,
        bytes32 parentId,
        Origin calldata origin,
        ObjectiveInput calldata objective
    ) external returns (bytes32 swarmId) {
        require(parentId == 0 || _isIn(_swarms[parentId], FORMING | ACTIVE), SAI_ParentUnavailable());

        swarmId = _found(
            spec,
            objective,
            Charter(charterHash, commitmentHash, charterURI),
            Founding(0, origin, parentId, 0)
        );
        _revise(swarmId);
    }

    /// @inheritdoc ISwarmLifecycle
    function succeed(
        bytes32 swarmId,
        SwarmSpec calldata newSpec,
        bytes32 charterHash,
        bytes32 commitmentHash,
        string memory charterURI,
        ObjectiveInput calldata objective,
        address[] calldata carried,
        bytes32[] calldata roles
    ) external returns (bytes32 successorId) {
        _requireFormed(swarmId);
        Ledger storage swarm = _swarmIn(swarmId, ACTIVE | SUSPENDED);
        swarm.authorize(DecisionPoint.SUCCEED);
        require(carried.length == roles.length, SAI_CarriedShape());

        // The parent is inherited whatever its state by now: its end must not keep a child from going on.
        Founding memory from = Founding(
            0,
            Origin(SUCCESSION_ORIGIN, swarmId),
            swarm.rules.founding().parentId,
            swarmId
        );
        successorId = _found(newSpec, objective, Charter(charterHash, commitmentHash, charterURI), from);
        for (uint256 i; i < carried.length; ++i) _carry(swarm, successorId, carried[i], roles[i]);

        swarm.successorId = successorId;
        _conclude(swarmId, OutcomeType.SUPERSEDED, Reason.SUCCESSION);
        emit SwarmSucceeded(swarmId, successorId, msg.sender);
        _revise(swarmId);
        _revise(successorId);
    }

    /// @inheritdoc ISwarmLifecycle
    function activate(bytes32 swarmId) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, FORMING);
        Activation activation = swarm.rules.settings().activation;
        if (activation != Activation.ROSTER_MET) swarm.authorize(DecisionPoint.ACTIVATE);
        require(activation == Activation.AUTHORITY || swarm.rosterMet(), SAI_RosterNotMet());

        swarm.state = LifecycleState.ACTIVE;
        swarm.activatedAt = uint40(block.timestamp);
        swarm.phaseStartedAt = uint40(block.timestamp);
        swarm.touch();
        emit SwarmActivated(swarmId, uint64(block.timestamp), swarm.hardDeadline(), msg.sender);
    }

    // Pausing

    /// @inheritdoc ISwarmLifecycle
    function suspend(bytes32 swarmId) external revises(swarmId) {
        _swarmIn(swarmId, ACTIVE).authorize(DecisionPoint.SUSPEND);
        _suspend(swarmId, Reason.AUTHORITY);
    }

    /// @inheritdoc ISwarmLifecycle
    function resume(bytes32 swarmId) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, SUSPENDED);
        if (swarm.reason != Reason.ROSTER_LOST || !swarm.rosterMet()) swarm.authorize(DecisionPoint.RESUME);

        swarm.state = LifecycleState.ACTIVE;
        swarm.reason = Reason.NONE;
        swarm.touch();
        emit SwarmResumed(swarmId, msg.sender);
    }

    /// @inheritdoc ISwarmLifecycle
    function enforceRoster(bytes32 swarmId) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, ACTIVE);
        require(!swarm.rosterMet(), SAI_RosterMet());
        // Phase 0 had its recruitment window before it began.
        if (swarm.phase != 0 && swarm.rosterPhase == swarm.phase) {
            require(
                _since(swarm.phaseStartedAt) >= swarm.rules.settings().recruitmentWindow,
                SAI_RosterCheckDeferred()
            );
        }

        _suspend(swarmId, Reason.ROSTER_LOST);
    }

    /// @inheritdoc ISwarmLifecycle
    function enforceInactivity(bytes32 swarmId) external revises(swarmId) {
        uint256 timeout = _swarms[swarmId].rules.settings().inactivityTimeout;
        require(timeout != 0, SAI_NotInactive());
        Ledger storage swarm = _swarmIn(swarmId, ACTIVE | SUSPENDED);
        bool active = swarm.state == LifecycleState.ACTIVE;
        require(_since(active ? swarm.lastActivity : swarm.suspendedAt) > timeout, SAI_NotInactive());

        if (active) _suspend(swarmId, Reason.INACTIVITY);
        else _conclude(swarmId, OutcomeType.ABANDONED, Reason.INACTIVITY);
    }

    // Ending

    /// @inheritdoc ISwarmLifecycle
    function abort(bytes32 swarmId) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, FORMING);
        bool authorized = swarm.isAuthorized(DecisionPoint.ABORT, msg.sender);
        require(authorized || _since(swarm.formedAt) > swarm.rules.settings().recruitmentWindow, SAI_WindowOpen());

        _conclude(swarmId, OutcomeType.ABANDONED, authorized ? Reason.AUTHORITY : Reason.RECRUITMENT_EXPIRED);
        _dissolve(swarmId);
    }

    /// @inheritdoc ISwarmLifecycle
    function enforceDeadline(bytes32 swarmId) external revises(swarmId) {
        uint256 deadline = _swarmIn(swarmId, ACTIVE | SUSPENDED).hardDeadline();
        require(deadline != 0 && block.timestamp > deadline, SAI_BeforeDeadline());

        _conclude(swarmId, OutcomeType.ABANDONED, Reason.TIMEOUT);
    }

    /// @inheritdoc ISwarmLifecycle
    function conclude(bytes32 swarmId, OutcomeType outcome, bytes32 resultHash) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, ACTIVE | SUSPENDED);
        Objective memory objective = swarm.rules.objective();
        bool accepting = msg.sender == objective.acceptanceAuthority;
        if (!accepting) swarm.authorize(DecisionPoint.CONCLUDE);
        require(outcome != OutcomeType.NONE && outcome != OutcomeType.SUPERSEDED, SAI_BadOutcome());
        if (objective.kind == ObjectiveKind.MILESTONED) {
            uint256 needed =
                outcome == OutcomeType.ACHIEVED
                    ? objective.milestoneCount
                    : outcome == OutcomeType.PARTIAL
                        ? 1
                        : 0;
            require(swarm.milestonesAccepted >= needed, SAI_MilestonesIncomplete());
        }

        swarm.resultHash = resultHash;
        _conclude(swarmId, outcome, accepting ? Reason.ACCEPTANCE : Reason.AUTHORITY);
    }

    /// @inheritdoc ISwarmLifecycle
    function dissolve(bytes32 swarmId) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, CONCLUDING);
        bool authorized = swarm.isAuthorized(DecisionPoint.DISSOLVE, msg.sender);
        require(authorized || _since(swarm.concludedAt) > swarm.rules.settings().settlementWindow, SAI_WindowOpen());

        _dissolve(swarmId);
    }

    // The charter, the authorities and the account

    /// @inheritdoc ISwarmLifecycle
    function amend(
        bytes32 swarmId,
        bytes32 charterHash,
        string memory charterURI,
        bytes32 objectiveHash,
        bytes32 commitmentHash,
        bool material
    ) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, UNCONCLUDED);
        swarm.authorize(DecisionPoint.AMEND);
        require(charterHash != 0 && charterHash != swarm.charterHash(), SAI_SameCharter());

        uint32 version = ++swarm.charterVersion;
        swarm.charters[version] = charterHash;
        _storeURI(swarm, charterURI);
        swarm.lastAmendedAt = uint40(block.timestamp);
        swarm.touch();

        if (objectiveHash != 0 && objectiveHash != swarm.objectiveHash) {
            swarm.objectiveHash = objectiveHash;
            swarm.objectiveVersion = version;
            material = true;
        }
        if (commitmentHash != 0 && commitmentHash != swarm.commitmentHash) {
            swarm.commitmentHash = commitmentHash;
            material = true;
        }
        if (material) {
            ++swarm.commitmentVersion;
            swarm.exitWindowUntil = uint64(block.timestamp) + swarm.rules.settings().amendmentExitWindow;
        }
        emit CharterAmended(
            swarmId,
            version,
            swarm.commitmentVersion,
            material,
            charterHash,
            swarm.objectiveHash,
            swarm.commitmentHash,
            charterURI,
            material ? swarm.exitWindowUntil : 0,
            msg.sender
        );
    }

    /// @inheritdoc ISwarmLifecycle
    function setCharterURI(bytes32 swarmId, string memory charterURI) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, UNDISSOLVED);
        swarm.authorize(DecisionPoint.AMEND);

        _storeURI(swarm, charterURI);
        emit CharterURIUpdated(swarmId, charterURI);
    }

    /// @inheritdoc ISwarmLifecycle
    function transferAuthority(
        bytes32 swarmId,
        DecisionPoint decisionPoint,
        address newAuthority
    ) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, UNDISSOLVED);
        (AuthorityKind kind, uint160 holder) = swarm.authority(decisionPoint);
        require(kind == AuthorityKind.ADDRESS, SAI_NotTransferable());
        require(msg.sender == address(holder), SAI_NotHolder());
        require(newAuthority != address(0), SAI_ZeroAuthority());

        swarm.transferred[decisionPoint] = newAuthority;
        emit AuthorityTransferred(swarmId, decisionPoint, msg.sender, newAuthority);
    }

    /// @inheritdoc ISwarmLifecycle
    function setAccount(bytes32 swarmId, address account) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, FORMING | ACTIVE);
        swarm.authorize(DecisionPoint.SET_ACCOUNT);
        require(swarm.account == address(0), SAI_AccountSet());
        _requireAnswer(account, ISwarmAccount.swarmId.selector, swarmId);
        _requireAnswer(account, ISwarmAccount.registry.selector, bytes32(uint256(uint160(address(this)))));

        swarm.account = account;
        emit AccountSet(swarmId, account, msg.sender);
    }

    // Shared steps

    /// @param from Its `specHash` is filled in here.
    function _found(
        SwarmSpec calldata spec,
        ObjectiveInput calldata objective,
        Charter memory charter,
        Founding memory from
    ) private returns (bytes32 swarmId) {
        bytes memory rules = validator.validate(spec, objective);
        PhaseSpec[] calldata phases = spec.phases;
        for (uint256 i; i < phases.length; ++i) {
            PhaseSpec calldata phase = phases[i];
            require(
                _isTerm(PAYOFF, phase.payoff) &&
                    _isTerm(TOPOLOGY, phase.topology) &&
                    _isTerm(COORDINATION, phase.coordination),
                SAI_UnknownTerm()
            );
        }
        from.specHash = keccak256(abi.encode(spec));

        swarmId = keccak256(abi.encode(block.chainid, address(this), ++_swarmCount));
        Ledger storage swarm = _swarms[swarmId];
        swarm.rules = Rulebooks.write(msg.sender, from, rules);
        swarm.state = LifecycleState.FORMING;
        swarm.charterVersion = 1;
        swarm.commitmentVersion = 1;
        swarm.objectiveVersion = 1;
        swarm.formedAt = uint40(block.timestamp);
        swarm.touch();
        swarm.charters[1] = charter.hash;
        swarm.commitmentHash = charter.commitmentHash;
        swarm.objectiveHash = objective.objectiveHash;
        _storeURI(swarm, charter.uri);

        uint256 initiatorRole = swarm.rules.findRole(INITIATOR_ROLE);
        if (initiatorRole != Rulebooks.NO_ROLE) {
            Questions.requireEligible(swarmId, swarm.rules.role(initiatorRole), msg.sender);
        }
        emit SwarmFormed(
            swarmId,
            msg.sender,
            from.parentId,
            from.specHash,
            charter.hash,
            charter.commitmentHash,
            charter.uri,
            from.origin.kind,
            from.origin.ref,
            from.predecessorId
        );
    }

    function _carry(Ledger storage swarm, bytes32 successorId, address account, bytes32 roleId) private {
        Ledger storage successor = _swarms[successorId];
        bool repeated = successor.seats[account].admitted;
        require(swarm.statusOf(swarm.seats[account]) == MemberStatus.ACTIVE && !repeated, SAI_NotCarriedMember());

        successor.openSeat(account, successor.seatableRole(roleId), false).admitted = true;
        emit ISwarmMembership.MemberAdmitted(successorId, account, roleId, msg.sender);
    }

    function _suspend(bytes32 swarmId, Reason reason) private {
        Ledger storage swarm = _swarms[swarmId];
        swarm.state = LifecycleState.SUSPENDED;
        swarm.reason = reason;
        swarm.suspendedAt = uint40(block.timestamp);
        emit SwarmSuspended(swarmId, reason, msg.sender);
    }

    function _conclude(bytes32 swarmId, OutcomeType outcome, Reason reason) private {
        Ledger storage swarm = _swarms[swarmId];
        swarm.state = LifecycleState.CONCLUDING;
        swarm.outcome = outcome;
        swarm.reason = reason;
        swarm.concludedAt = uint40(block.timestamp);
        emit SwarmConcluded(swarmId, outcome, reason, swarm.resultHash, msg.sender);
    }

    function _dissolve(bytes32 swarmId) private {
        Ledger storage swarm = _swarms[swarmId];
        swarm.state = LifecycleState.DISSOLVED;
        swarm.dissolvedAt = uint40(block.timestamp);
        emit SwarmDissolved(swarmId, uint64(block.timestamp), msg.sender);
    }

    function _storeURI(Ledger storage swarm, string memory uri) private {
        swarm.charterURI = CodeStore.write(bytes(uri));
    }

    function _requireAnswer(address account, bytes4 getter, bytes32 expected) private view {
        (bool answered, bytes32 word) = Questions.ask(account, abi.encodePacked(getter));
        require(answered && word == expected, SAI_AccountMismatch());
    }

    function _since(uint256 time) private view returns (uint256) {
        return block.timestamp - time;
    }
}
