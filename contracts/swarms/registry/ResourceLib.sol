// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodeStore} from "../../lib/CodeStore.sol";
import {IResourceAdapter} from "../interfaces/IResourceAdapter.sol";
import {ISwarmResources} from "../interfaces/ISwarmResources.sol";
import {
    Contributions,
    COORDINATION,
    DecisionPoint,
    MemberStatus,
    MilestoneStatus,
    Objective,
    PAYOFF,
    ResourceInput,
    TOPOLOGY
} from "../interfaces/SwarmTypes.sol";
import {Attachments} from "./Attachments.sol";
import {Attachment, isMember, Ledger, Milestone, Seat} from "./Ledger.sol";
import {SwarmStorage} from "./SwarmStorage.sol";

/// @notice Runs ISwarmResources on the registry's storage.
contract ResourceLib is ISwarmResources, SwarmStorage {
    /// @inheritdoc ISwarmResources
    function recordContribution(
        bytes32 swarmId,
        bytes32 contributionHash,
        string memory uri
    ) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, ACTIVE);
        Contributions from = swarm.rules.settings().contributions;
        require(from != Contributions.DISABLED, SAI_ContributionsDisabled());
        require(swarm.inputOpen(), SAI_InputClosed());
        Seat storage seat = swarm.seats[msg.sender];
        MemberStatus status = swarm.statusOf(seat);
        bool member = isMember(status);
        require(member || from == Contributions.OPEN, SAI_NotMember());

        if (member) seat.lastActivity = uint40(block.timestamp);
        swarm.touch();
        emit Contribution(
            swarmId,
            msg.sender,
            swarm.phase,
            contributionHash,
            uri,
            swarm.charterVersion,
            member,
            status == MemberStatus.SUSPENDED
        );
    }

    /// @inheritdoc ISwarmResources
    function recordMilestone(
        bytes32 swarmId,
        uint32 index,
        MilestoneStatus status,
        bytes32 resultHash
    ) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, ACTIVE);
        Objective memory objective = swarm.rules.objective();
        require(msg.sender == objective.acceptanceAuthority, SAI_NotAuthorized());
        require(index < objective.milestoneCount, SAI_MilestoneIndex());
        require(status != MilestoneStatus.PENDING, SAI_MilestoneStatus());
        Milestone storage milestone = swarm.milestones[index];
        require(milestone.status != MilestoneStatus.ACCEPTED, SAI_MilestoneFinal());

        milestone.status = status;
        milestone.recordedAt = uint40(block.timestamp);
        milestone.resultHash = resultHash;
        if (status == MilestoneStatus.ACCEPTED) ++swarm.milestonesAccepted;
        swarm.touch();
        emit MilestoneRecorded(swarmId, index, status, resultHash, msg.sender);
    }

    /// @inheritdoc ISwarmResources
    function attach(
        bytes32 swarmId,
        ResourceInput memory resource
    ) external revises(swarmId) returns (bytes32 resourceId) {
        Ledger storage swarm = _swarmIn(swarmId, FORMING | ACTIVE);
        swarm.authorize(DecisionPoint.ATTACH);
        require(resource.kind != 0, SAI_ZeroKind());
        require(resource.digest != 0, SAI_ZeroDigest());
        if (resource.roleId != 0) swarm.rules.declaredRole(resource.roleId);
        _checkAnchor(resource);

        resourceId = Attachments.idOf(swarmId, swarm.resourceCount++);
        swarm.attachments[resourceId].record = Attachments.write(resource);
        swarm.touch();
        _emitAttached(swarmId, resourceId, resource);
    }

    /// @inheritdoc ISwarmResources
    function detach(bytes32 swarmId, bytes32 resourceId) external revises(swarmId) {
        Ledger storage swarm = _swarmIn(swarmId, UNDISSOLVED);
        swarm.authorize(DecisionPoint.DETACH);
        Attachment storage attachment = swarm.attachments[resourceId];
        require(!attachment.record.isEmpty(), SAI_UnknownResource());
        require(!attachment.detached, SAI_Detached());

        attachment.detached = true;
        emit ResourceDetached(swarmId, resourceId, msg.sender);
    }

    /// @inheritdoc ISwarmResources
    function registerTerm(bytes32 dimension, bytes32 term, string memory uri) external {
        require(dimension == PAYOFF || dimension == TOPOLOGY || dimension == COORDINATION, SAI_UnknownDimension());
        require(term != 0, SAI_ZeroTerm());
        require(!_isTerm(dimension, term), SAI_TermExists());

        Term storage entry = _terms[dimension][term];
        entry.uri = CodeStore.write(bytes(uri));
        entry.added = true;
        emit TermRegistered(dimension, term, uri, msg.sender);
    }

    function _checkAnchor(ResourceInput memory resource) private view {
        IResourceAdapter adapter = _resourceAdapters[resource.kind];
        (uint256 chainId, address target, uint256 id) = (resource.chainId, resource.target, resource.id);
        if (address(adapter) == address(0) || (chainId == 0 && target == address(0))) return;

        require(adapter.exists(chainId, target, id), SAI_AnchorMissing());
        (bytes32 digest, bytes32 digestKind) = adapter.digestOf(chainId, target, id);
        require(digest == resource.digest && digestKind == resource.digestKind, SAI_DigestMismatch());
    }

    function _emitAttached(bytes32 swarmId, bytes32 resourceId, ResourceInput memory resource) private {
        emit ResourceAttached(
            swarmId,
            resourceId,
            resource.kind,
            resource.chainId,
            resource.target,
            resource.id,
            resource.digest,
            resource.digestKind,
            resource.uri,
            resource.roleId,
            resource.provider,
            msg.sender
        );
    }
}
