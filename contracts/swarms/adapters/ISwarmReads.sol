// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {AuthorityKind, DecisionPoint, MemberStatus} from "../interfaces/SwarmTypes.sol";

/// @notice Views of ISwarmRegistry, each cut down to the leading words of its answer.
/// @dev Decoding whole structs would add kilobytes to contracts that are deployed again for every swarm.
interface ISwarmReads {
    function getSwarm(bytes32 swarmId) external view returns (uint256[24] memory words);

    function phaseSpecOf(
        bytes32 swarmId,
        uint32 phase
    ) external view returns (uint256, uint256, uint256, uint256, uint256, uint256, uint256 inputWindow);

    function objectiveOf(
        bytes32 swarmId
    )
        external
        view
        returns (uint256, uint256, uint256, address acceptanceAuthority, uint256 chainId, address target, uint256 id);

    function authorityOf(
        bytes32 swarmId,
        DecisionPoint point
    ) external view returns (AuthorityKind kind, address target);

    function isAuthorized(bytes32 swarmId, DecisionPoint point, address account) external view returns (bool);

    function getMember(bytes32 swarmId, address account) external view returns (bytes32 roleId, MemberStatus status);

    function roleCount(bytes32 swarmId, bytes32 roleId) external view returns (uint256 active);

    function hardDeadlineOf(bytes32 swarmId) external view returns (uint256);
}
