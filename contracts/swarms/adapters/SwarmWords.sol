// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {LifecycleState} from "../interfaces/SwarmTypes.sol";

/// @notice Picks fields of `Swarm` from the words of `ISwarmReads.getSwarm`. Word 0 is an offset, and `origin` takes two.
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
