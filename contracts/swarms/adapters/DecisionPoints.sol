// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ISwarmLifecycle} from "../interfaces/ISwarmLifecycle.sol";
import {ISwarmMembership} from "../interfaces/ISwarmMembership.sol";
import {ISwarmResources} from "../interfaces/ISwarmResources.sol";
import {DecisionPoint} from "../interfaces/SwarmTypes.sol";

/// @notice For each decision point, the question that a vote asks and the registry calls that it may order.
library DecisionPoints {
    function question(DecisionPoint point) internal pure returns (bytes32) {
        return
            [
                keccak256("sai.dp.activate"),
                keccak256("sai.dp.abort"),
                keccak256("sai.dp.suspend"),
                keccak256("sai.dp.resume"),
                keccak256("sai.dp.advance"),
                keccak256("sai.dp.conclude"),
                keccak256("sai.dp.dissolve"),
                keccak256("sai.dp.succeed"),
                keccak256("sai.dp.admit"),
                keccak256("sai.dp.remove"),
                keccak256("sai.dp.reinstate"),
                keccak256("sai.dp.amend"),
                keccak256("sai.dp.attach"),
                keccak256("sai.dp.detach"),
                keccak256("sai.dp.set-account"),
                keccak256("sai.dp.represent")
            ][uint256(point)];
    }

    /// @dev SUCCEED allows nothing, for the adapter would become the successor's initiator. REPRESENT has no call.
    function allows(DecisionPoint point, bytes4 selector) internal pure returns (bool) {
        if (selector == ISwarmLifecycle.activate.selector) return point == DecisionPoint.ACTIVATE;
        if (selector == ISwarmLifecycle.abort.selector) return point == DecisionPoint.ABORT;
        if (selector == ISwarmLifecycle.suspend.selector) return point == DecisionPoint.SUSPEND;
        if (selector == ISwarmLifecycle.resume.selector) return point == DecisionPoint.RESUME;
        if (selector == ISwarmMembership.advance.selector) return point == DecisionPoint.ADVANCE;
        if (selector == ISwarmLifecycle.conclude.selector) return point == DecisionPoint.CONCLUDE;
        if (selector == ISwarmLifecycle.dissolve.selector) return point == DecisionPoint.DISSOLVE;
        if (selector == ISwarmMembership.admit.selector) return point == DecisionPoint.ADMIT;
        if (selector == ISwarmMembership.substitute.selector) return point == DecisionPoint.ADMIT;
        if (selector == ISwarmMembership.suspendMember.selector) return point == DecisionPoint.REMOVE;
        if (selector == ISwarmMembership.reinstate.selector) return point == DecisionPoint.REINSTATE;
        if (selector == ISwarmLifecycle.amend.selector) return point == DecisionPoint.AMEND;
        if (selector == ISwarmLifecycle.setCharterURI.selector) return point == DecisionPoint.AMEND;
        if (selector == ISwarmResources.attach.selector) return point == DecisionPoint.ATTACH;
        if (selector == ISwarmResources.detach.selector) return point == DecisionPoint.DETACH;
        if (selector == ISwarmLifecycle.setAccount.selector) return point == DecisionPoint.SET_ACCOUNT;
        return
            selector == ISwarmMembership.remove.selector &&
            (point == DecisionPoint.ADMIT || point == DecisionPoint.REMOVE);
    }
}
