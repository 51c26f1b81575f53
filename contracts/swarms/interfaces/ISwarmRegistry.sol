// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC6372} from "@openzeppelin/contracts/interfaces/IERC6372.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {ISwarmLifecycle} from "./ISwarmLifecycle.sol";
import {ISwarmMembership} from "./ISwarmMembership.sol";
import {ISwarmResources} from "./ISwarmResources.sol";
import {
    Authority,
    DecisionPoint,
    ExitReason,
    Member,
    MemberStatus,
    MilestoneStatus,
    Objective,
    PhaseSpec,
    Resource,
    RoleSpec,
    Swarm,
    SwarmSpec
} from "./SwarmTypes.sol";

/// @notice ERC-8447: groups with fixed rules, a hashed charter, a roster, phases and an objective.
/// @dev The registry holds no value, and every live state has a timed way out that anyone may take. Its ERC-165 id,
/// 0x085203a4, covers every inherited function too. An unknown swarm reads as zeros unless a view says otherwise.
interface ISwarmRegistry is IERC165, IERC6372, ISwarmLifecycle, ISwarmMembership, ISwarmResources {
    /// @notice Follows the other events of each call that changes a swarm, so one filter sees every change.
    event Changed(bytes32 indexed swarmId, uint64 indexed revision, bytes4 selector, address by);

    function specHashOf(SwarmSpec calldata spec) external pure returns (bytes32);

    function getSwarm(bytes32 swarmId) external view returns (Swarm memory);

    /// @notice The spec as it was formed. `authorityOf` knows of later transfers.
    function specOf(bytes32 swarmId) external view returns (SwarmSpec memory);

    /// @dev Reverts for a phase that the spec lacks.
    function phaseSpecOf(bytes32 swarmId, uint32 phase) external view returns (PhaseSpec memory);

    /// @dev Reverts for a role that the spec lacks.
    function roleSpecOf(bytes32 swarmId, bytes32 roleId) external view returns (RoleSpec memory);

    function authorityOf(bytes32 swarmId, DecisionPoint decisionPoint) external view returns (Authority memory);

    /// @notice Whether the account holds that power now. Nobody holds any in a dissolved swarm.
    function isAuthorized(bytes32 swarmId, DecisionPoint decisionPoint, address account) external view returns (bool);

    function objectiveOf(bytes32 swarmId) external view returns (Objective memory);

    function milestoneOf(
        bytes32 swarmId,
        uint32 index
    ) external view returns (MilestoneStatus status, bytes32 resultHash, uint64 at);

    /// @dev A seat that ended with its whole roster shows the exit in `status` and `exitReason`, with no `exitedAt`.
    function getMember(bytes32 swarmId, address account) external view returns (Member memory);

    function memberStatus(
        bytes32 swarmId,
        address account
    ) external view returns (MemberStatus status, ExitReason exitReason);

    function memberCount(bytes32 swarmId) external view returns (uint32 active, uint32 suspended, uint32 candidates);

    function roleCount(bytes32 swarmId, bytes32 roleId) external view returns (uint32 active, uint32 suspended);

    /// @notice Whether the active members reach the swarm's minimum and that of each role.
    function rosterMet(bytes32 swarmId) external view returns (bool);

    function acceptedCharterOf(
        bytes32 swarmId,
        address account
    ) external view returns (bytes32 charterHash, uint32 charterVersion, uint32 commitmentVersion);

    /// @notice How many of the account's seats were closed one by one. It keeps a signed join from being used again.
    function seatEpochOf(bytes32 swarmId, address account) external view returns (uint256);

    function getResource(bytes32 swarmId, bytes32 resourceId) external view returns (Resource memory);

    /// @notice How many resources were ever attached, detached ones included.
    function resourceCount(bytes32 swarmId) external view returns (uint256);

    /// @dev Reverts unless `index` is below `resourceCount`.
    function resourceAt(bytes32 swarmId, uint256 index) external view returns (bytes32 resourceId);

    function resourceAdapterOf(bytes32 kind) external view returns (address);

    function termURI(bytes32 dimension, bytes32 term) external view returns (string memory);

    function isTerm(bytes32 dimension, bytes32 term) external view returns (bool);

    /// @notice When `enforceDeadline` becomes possible. Zero before activation, and with no `maxDuration`.
    function hardDeadlineOf(bytes32 swarmId) external view returns (uint64);

    /// @notice Whether the swarm is forming, or active inside its phase's input window.
    function inputOpen(bytes32 swarmId) external view returns (bool);

    /// @notice The EIP-712 digest that `joinBySig` expects, for the account's seat epoch and the present phase.
    function joinDigest(
        bytes32 swarmId,
        address account,
        bytes32 roleId,
        bytes32 charterHash,
        uint256 deadline
    ) external view returns (bytes32);
}
