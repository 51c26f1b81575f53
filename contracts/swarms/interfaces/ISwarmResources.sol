// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {MilestoneStatus, ResourceInput} from "./SwarmTypes.sol";

/// @notice The part of ISwarmRegistry that records what a swarm works with and what it has done.
interface ISwarmResources {
    event Contribution(
        bytes32 indexed swarmId,
        address indexed contributor,
        uint32 indexed phase,
        bytes32 contributionHash,
        string uri,
        uint32 charterVersion,
        bool isMember,
        bool whileSuspended
    );
    event MilestoneRecorded(
        bytes32 indexed swarmId,
        uint32 indexed index,
        MilestoneStatus status,
        bytes32 resultHash,
        address by
    );
    event ResourceAttached(
        bytes32 indexed swarmId,
        bytes32 indexed resourceId,
        bytes32 indexed kind,
        uint256 chainId,
        address target,
        uint256 id,
        bytes32 digest,
        bytes32 digestKind,
        string uri,
        bytes32 roleId,
        address provider,
        address by
    );
    event ResourceDetached(bytes32 indexed swarmId, bytes32 indexed resourceId, address by);
    event TermRegistered(bytes32 indexed dimension, bytes32 indexed term, string uri, address by);

    /// @notice Logs a piece of work while the phase takes input. Only the event keeps it.
    function recordContribution(bytes32 swarmId, bytes32 contributionHash, string calldata uri) external;

    /// @notice The acceptance authority rules on a milestone. An acceptance is final; a rejection is not.
    function recordMilestone(bytes32 swarmId, uint32 index, MilestoneStatus status, bytes32 resultHash) external;

    /// @notice For ATTACH. Where the resource's kind has an adapter, its anchor must hold that very digest.
    function attach(bytes32 swarmId, ResourceInput calldata resource) external returns (bytes32 resourceId);

    /// @notice For DETACH. The record stays readable.
    function detach(bytes32 swarmId, bytes32 resourceId) external;

    /// @notice Anyone adds a payoff, topology or coordination term for phases to use. It can never be redefined.
    function registerTerm(bytes32 dimension, bytes32 term, string calldata uri) external;
}
