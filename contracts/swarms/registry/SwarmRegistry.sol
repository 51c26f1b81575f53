// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC6372} from "@openzeppelin/contracts/interfaces/IERC6372.sol";
import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {ShortStrings} from "@openzeppelin/contracts/utils/ShortStrings.sol";
import {TypedSignatures} from "../../lib/TypedSignatures.sol";
import {IResourceAdapter} from "../interfaces/IResourceAdapter.sol";
import {ISwarmLifecycle} from "../interfaces/ISwarmLifecycle.sol";
import {ISwarmMembership} from "../interfaces/ISwarmMembership.sol";
import {ISwarmRegistry} from "../interfaces/ISwarmRegistry.sol";
import {ISwarmResources} from "../interfaces/ISwarmResources.sol";
import {
    Authority,
    AuthorityKind,
    COORDINATION,
    DecisionPoint,
    ExitReason,
    LifecycleState,
    Member,
    MemberStatus,
    MilestoneStatus,
    Objective,
    PAYOFF,
    PhaseSpec,
    Resource,
    RoleSpec,
    Swarm,
    SwarmSpec,
    TOPOLOGY
} from "../interfaces/SwarmTypes.sol";
import {Attachments} from "./Attachments.sol";
import {Attachment, Headcount, Ledger, Milestone, Seat} from "./Ledger.sol";
import {Founding, Rulebook, Rulebooks} from "./Rulebook.sol";
import {SwarmDispatch} from "./SwarmDispatch.sol";
import {SwarmStorage} from "./SwarmStorage.sol";

/// @notice The ERC-8447 registry; ISwarmRegistry is its manual. It has no owner and cannot be upgraded.
/// @dev It holds the state and answers the views. SwarmDispatch passes the writes on.
contract SwarmRegistry is SwarmStorage, SwarmDispatch {
    bytes4 private constant INTERFACE_ID =
        type(ISwarmRegistry).interfaceId ^
            type(ISwarmLifecycle).interfaceId ^
            type(ISwarmMembership).interfaceId ^
            type(ISwarmResources).interfaceId ^
            type(IERC6372).interfaceId ^
            type(IERC165).interfaceId;

    bytes32 private constant JOIN_TYPEHASH = keccak256(
        "Join(bytes32 swarmId,address account,bytes32 roleId,bytes32 charterHash,uint256 seatEpoch,uint32 phase,uint256 deadline)"
    );

    error SwarmRegistryDuplicateAdapter(bytes32 kind);

    /// @param adapters Each is bound, for good, to the kind of resource that it reports.
    constructor(
        address lifecycleLib_,
        address membershipLib_,
        address resourceLib_,
        IResourceAdapter[] memory adapters
    ) SwarmDispatch(lifecycleLib_, membershipLib_, resourceLib_) {
        for (uint256 i; i < adapters.length; ++i) {
            bytes32 kind = adapters[i].kind();
            require(address(_resourceAdapters[kind]) == address(0), SwarmRegistryDuplicateAdapter(kind));
            _resourceAdapters[kind] = adapters[i];
        }

        _seed(PAYOFF, "sai.payoff.shared");
        _seed(PAYOFF, "sai.payoff.exclusive");
        _seed(PAYOFF, "sai.payoff.mixed");
        _seed(TOPOLOGY, "sai.topology.redundant");
        _seed(TOPOLOGY, "sai.topology.partitioned");
        _seed(TOPOLOGY, "sai.topology.sequential");
        _seed(TOPOLOGY, "sai.topology.hierarchical");
        _seed(TOPOLOGY, "sai.topology.iterative");
        _seed(TOPOLOGY, "sai.topology.free");
        _seed(COORDINATION, "sai.coordination.leader");
        _seed(COORDINATION, "sai.coordination.collective");
        _seed(COORDINATION, "sai.coordination.market");
        _seed(COORDINATION, "sai.coordination.automated");
        _seed(COORDINATION, "sai.coordination.none");
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == INTERFACE_ID || interfaceId == type(IERC165).interfaceId;
    }

    function clock() external view returns (uint48) {
        return uint48(block.timestamp);
    }

    function CLOCK_MODE() external pure returns (string memory) {
        return "mode=timestamp";
    }

    // The swarm

    function getSwarm(bytes32 swarmId) external view returns (Swarm memory result) {
        Ledger storage swarm = _swarms[swarmId];
        Founding memory from = swarm.rules.founding();
        result.specHash = from.specHash;
        result.origin = from.origin;
        result.parentId = from.parentId;
        result.predecessorId = from.predecessorId;
        result.initiator = swarm.rules.initiator();

        result.charterHash = swarm.charterHash();
        result.commitmentHash = swarm.commitmentHash;
        result.charterVersion = swarm.charterVersion;
        result.commitmentVersion = swarm.commitmentVersion;
        result.charterURI = swarm.charterURI.text();
        result.successorId = swarm.successorId;
        result.account = swarm.account;
        result.state = swarm.state;
        result.outcome = swarm.outcome;
        result.reason = swarm.reason;
        result.resultHash = swarm.resultHash;
        result.phase = swarm.phase;
        result.rosterPhase = swarm.rosterPhase;
        result.revision = swarm.revision;

        result.formedAt = swarm.formedAt;
        result.activatedAt = swarm.activatedAt;
        result.phaseStartedAt = swarm.phaseStartedAt;
        result.suspendedAt = swarm.suspendedAt;
        result.concludedAt = swarm.concludedAt;
        result.dissolvedAt = swarm.dissolvedAt;
        result.lastAmendedAt = swarm.lastAmendedAt;
        result.exitWindowUntil = swarm.exitWindowUntil;
        result.lastActivity = swarm.lastActivity;
    }

    function hardDeadlineOf(bytes32 swarmId) external view returns (uint64) {
        return _swarms[swarmId].hardDeadline();
    }

    function inputOpen(bytes32 swarmId) external view returns (bool) {
        return _swarms[swarmId].inputOpen();
    }

    function objectiveOf(bytes32 swarmId) external view returns (Objective memory objective) {
        Ledger storage swarm = _swarms[swarmId];
        objective = swarm.rules.objective();
        objective.objectiveHash = swarm.objectiveHash;
        objective.version = swarm.objectiveVersion;
        objective.milestonesAccepted = swarm.milestonesAccepted;
    }

    function milestoneOf(
        bytes32 swarmId,
        uint32 index
    ) external view returns (MilestoneStatus status, bytes32 resultHash, uint64 at) {
        Milestone storage milestone = _swarms[swarmId].milestones[index];
        return (milestone.status, milestone.resultHash, milestone.recordedAt);
    }

    // The spec

    function specHashOf(SwarmSpec calldata spec) external pure returns (bytes32) {
        return keccak256(abi.encode(spec));
    }

    function specOf(bytes32 swarmId) external view returns (SwarmSpec memory spec) {
        if (_swarms[swarmId].state == LifecycleState.NONE) return spec;

        Rulebook rules = _swarms[swarmId].rules;
        spec = rules.settings();
        spec.roles = new RoleSpec[](rules.roleCount());
        for (uint256 i; i < spec.roles.length; ++i) spec.roles[i] = rules.role(i);
        spec.phases = new PhaseSpec[](rules.phaseCount());
        for (uint256 i; i < spec.phases.length; ++i) spec.phases[i] = rules.phase(i);
        spec.authorities = new Authority[](Rulebooks.DECISION_POINTS);
        for (uint256 i; i < Rulebooks.DECISION_POINTS; ++i) {
            (AuthorityKind kind, uint160 holder) = rules.authority(i);
            spec.authorities[i] = _authority(rules, kind, holder);
        }
    }

    function phaseSpecOf(bytes32 swarmId, uint32 phase) external view returns (PhaseSpec memory) {
        Rulebook rules = _swarms[swarmId].rules;
        require(phase < rules.phaseCount(), SAI_PhasesOutOfRange());
        return rules.phase(phase);
    }

    function roleSpecOf(bytes32 swarmId, bytes32 roleId) external view returns (RoleSpec memory) {
        Rulebook rules = _swarms[swarmId].rules;
        return rules.role(rules.declaredRole(roleId));
    }

    function authorityOf(bytes32 swarmId, DecisionPoint decisionPoint) external view returns (Authority memory) {
        Ledger storage swarm = _swarms[swarmId];
        (AuthorityKind kind, uint160 holder) = swarm.authority(decisionPoint);
        return _authority(swarm.rules, kind, holder);
    }

    function isAuthorized(bytes32 swarmId, DecisionPoint decisionPoint, address account) external view returns (bool) {
        return _swarms[swarmId].isAuthorized(decisionPoint, account);
    }

    // The roster

    function getMember(bytes32 swarmId, address account) external view returns (Member memory member) {
        Ledger storage swarm = _swarms[swarmId];
        Seat storage seat = swarm.seats[account];
        if (seat.status == MemberStatus.NONE) return member;

        member.roleId = swarm.rules.roleId(seat.role);
        (member.status, member.exitReason) = memberStatus(swarmId, account);
        (member.acceptedCharter, member.acceptedVersion, member.acceptedCommitment) = acceptedCharterOf(
            swarmId,
            account
        );
        member.accepted = member.acceptedVersion != 0;
        member.suspension = seat.suspension;
        member.admitted = seat.admitted;
        member.substituted = seat.substituted;
        member.admittedPhase = seat.admittedPhase;
        member.carriedPhase = seat.carriedPhase;
        member.admittedAt = seat.admittedAt;
        member.suspendedAt = seat.suspendedAt;
        member.lastActivity = seat.lastActivity;
        member.exitedAt = seat.exitedAt;
    }

    function memberStatus(
        bytes32 swarmId,
        address account
    ) public view returns (MemberStatus status, ExitReason exitReason) {
        Ledger storage swarm = _swarms[swarmId];
        Seat storage seat = swarm.seats[account];
        status = swarm.statusOf(seat);
        if (status == seat.status) return (status, seat.exitReason);

        exitReason = seat.carriedPhase < swarm.rosterPhase ? ExitReason.NOT_CARRIED : ExitReason.SWARM_DISSOLVED;
    }

    function acceptedCharterOf(
        bytes32 swarmId,
        address account
    ) public view returns (bytes32 charterHash, uint32 charterVersion, uint32 commitmentVersion) {
        Ledger storage swarm = _swarms[swarmId];
        Seat storage seat = swarm.seats[account];
        return (swarm.charters[seat.acceptedVersion], seat.acceptedVersion, seat.acceptedCommitment);
    }

    function memberCount(bytes32 swarmId) external view returns (uint32 active, uint32 suspended, uint32 candidates) {
        Ledger storage swarm = _swarms[swarmId];
        uint256 roles = _isIn(swarm, UNDISSOLVED) ? swarm.rules.roleCount() : 0;
        for (uint256 role; role < roles; ++role) {
            Headcount storage heads = swarm.headcount(role);
            active += heads.active;
            suspended += heads.suspended;
            candidates += heads.candidates;
        }
    }

    function roleCount(bytes32 swarmId, bytes32 roleId) external view returns (uint32 active, uint32 suspended) {
        Ledger storage swarm = _swarms[swarmId];
        if (!_isIn(swarm, UNDISSOLVED)) return (0, 0);

        Headcount storage heads = swarm.headcount(swarm.rules.findRole(roleId));
        return (heads.active, heads.suspended);
    }

    function rosterMet(bytes32 swarmId) external view returns (bool) {
        Ledger storage swarm = _swarms[swarmId];
        return _isIn(swarm, UNDISSOLVED) && swarm.rosterMet();
    }

    function seatEpochOf(bytes32 swarmId, address account) external view returns (uint256) {
        return _swarms[swarmId].seatEpochs[account];
    }

    function joinDigest(
        bytes32 swarmId,
        address account,
        bytes32 roleId,
        bytes32 charterHash,
        uint256 deadline
    ) external view returns (bytes32) {
        Ledger storage swarm = _swarms[swarmId];
        bytes32 domain = TypedSignatures.domainSeparator(keccak256("SAI"), keccak256("1"));
        bytes32 message = keccak256(
            abi.encode(
                JOIN_TYPEHASH,
                swarmId,
                account,
                roleId,
                charterHash,
                swarm.seatEpochs[account],
                swarm.phase,
                deadline
            )
        );
        return MessageHashUtils.toTypedDataHash(domain, message);
    }

    // Resources and terms

    function getResource(bytes32 swarmId, bytes32 resourceId) external view returns (Resource memory resource) {
        Attachment storage attachment = _swarms[swarmId].attachments[resourceId];
        resource = Attachments.read(attachment.record);
        resource.detached = attachment.detached;
    }

    function resourceCount(bytes32 swarmId) external view returns (uint256) {
        return _swarms[swarmId].resourceCount;
    }

    function resourceAt(bytes32 swarmId, uint256 index) external view returns (bytes32 resourceId) {
        require(index < _swarms[swarmId].resourceCount, SAI_UnknownResource());
        return Attachments.idOf(swarmId, index);
    }

    function resourceAdapterOf(bytes32 kind) external view returns (address) {
        return address(_resourceAdapters[kind]);
    }

    function termURI(bytes32 dimension, bytes32 term) external view returns (string memory) {
        Term storage entry = _terms[dimension][term];
        return entry.added ? entry.uri.text() : ShortStrings.toString(entry.baseName);
    }

    function isTerm(bytes32 dimension, bytes32 term) external view returns (bool) {
        return _isTerm(dimension, term);
    }

    function _authority(
        Rulebook rules,
        AuthorityKind kind,
        uint160 holder
    ) private view returns (Authority memory authority) {
        authority.kind = kind;
        if (kind == AuthorityKind.ROLE) authority.roleId = rules.roleId(holder);
        else authority.target = address(holder);
    }

    function _seed(bytes32 dimension, string memory name) private {
        bytes32 term = keccak256(bytes(name));
        _terms[dimension][term].baseName = ShortStrings.toShortString(name);
        emit TermRegistered(dimension, term, name, address(0));
    }
}
