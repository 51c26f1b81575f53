// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {AuthorityKind, DecisionPoint, LifecycleState, MemberStatus} from "../interfaces/SwarmTypes.sol";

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

/// @notice Picks fields of `Swarm` from the words of `getSwarm`. Word 0 is an offset, and `origin` takes two.
library SwarmWords {
    function charterVersion(uint256[24] memory words) internal pure returns (uint32) {
        return uint32(words[4]);
    }

    function commitmentVersion(uint256[24] memory words) internal pure returns (uint32) {
        return uint32(words[5]);
    }

    function account(uint256[24] memory words) internal pure returns (address) {
        return address(uint160(words[13]));
    }

    function isIn(uint256[24] memory words, LifecycleState state) internal pure returns (bool) {
        return words[14] == uint256(state);
    }

    function phase(uint256[24] memory words) internal pure returns (uint32) {
        return uint32(words[18]);
    }

    function phaseStartedAt(uint256[24] memory words) internal pure returns (uint256) {
        return words[23];
    }
}
