// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ShortString} from "@openzeppelin/contracts/utils/ShortStrings.sol";
import {CodePointer} from "../../lib/CodeStore.sol";
import {IResourceAdapter} from "../interfaces/IResourceAdapter.sol";
import {ISwarmRegistry} from "../interfaces/ISwarmRegistry.sol";
import {SAIErrors} from "../interfaces/SAIErrors.sol";
import {LifecycleState} from "../interfaces/SwarmTypes.sol";
import {Ledger} from "./Ledger.sol";

/// @notice The registry's state. The registry and the libraries that it delegates to inherit it and declare no other.
/// @dev A library called directly sees only its own empty storage, where no swarm can be formed for want of terms.
abstract contract SwarmStorage is SAIErrors {
    /// @dev A base term has only its dotted name, which serves as its URI and fits one slot.
    struct Term {
        ShortString baseName;
        bool added;
        CodePointer uri;
    }

    // Lifecycle states as bits, so that a call can name the set in which it works.
    uint256 internal constant FORMING = 1 << uint256(LifecycleState.FORMING);
    uint256 internal constant ACTIVE = 1 << uint256(LifecycleState.ACTIVE);
    uint256 internal constant SUSPENDED = 1 << uint256(LifecycleState.SUSPENDED);
    uint256 internal constant CONCLUDING = 1 << uint256(LifecycleState.CONCLUDING);
    uint256 internal constant UNCONCLUDED = FORMING | ACTIVE | SUSPENDED;
    uint256 internal constant UNDISSOLVED = UNCONCLUDED | CONCLUDING;

    uint256 internal _swarmCount;
    mapping(bytes32 swarmId => Ledger) internal _swarms;
    mapping(bytes32 dimension => mapping(bytes32 term => Term)) internal _terms;
    mapping(bytes32 kind => IResourceAdapter) internal _resourceAdapters;

    /// @dev For a call on a swarm that exists, and that it changes unless it reverts.
    modifier revises(bytes32 swarmId) {
        _requireFormed(swarmId);
        _;
        _revise(swarmId);
    }

    function _requireFormed(bytes32 swarmId) internal view {
        require(_swarms[swarmId].state != LifecycleState.NONE, SAI_UnknownSwarm());
    }

    function _revise(bytes32 swarmId) internal {
        // 56 bits of revisions cannot be paid for.
        unchecked {
            emit ISwarmRegistry.Changed(swarmId, ++_swarms[swarmId].revision, msg.sig, msg.sender);
        }
    }

    function _swarmIn(bytes32 swarmId, uint256 states) internal view returns (Ledger storage swarm) {
        swarm = _swarms[swarmId];
        require(_isIn(swarm, states), SAI_WrongState());
    }

    function _isIn(Ledger storage swarm, uint256 states) internal view returns (bool) {
        return (1 << uint256(swarm.state)) & states != 0;
    }

    function _isTerm(bytes32 dimension, bytes32 term) internal view returns (bool) {
        Term storage entry = _terms[dimension][term];
        return ShortString.unwrap(entry.baseName) != 0 || entry.added;
    }
}
