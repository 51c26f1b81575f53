// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ISwarmRegistry} from "../interfaces/ISwarmRegistry.sol";
import {
    DecisionPoint,
    MilestoneStatus,
    ObjectiveInput,
    Origin,
    OutcomeType,
    ResourceInput,
    SwarmSpec
} from "../interfaces/SwarmTypes.sol";

/// @notice Hands each of the registry's writes to the library that runs it. The libraries are fixed at deployment.
/// @dev The standard is too large for one contract. Passing the calldata on untouched, where a linked library would
/// have it decoded and encoded again, saves kilobytes of code and lets the library see the caller's selector.
abstract contract SwarmDispatch is ISwarmRegistry {
    address public immutable lifecycleLib;
    address public immutable membershipLib;
    address public immutable resourceLib;

    error SwarmRegistryLibraryMissing(address library_);

    modifier lifecycle() {
        _;
        _delegate(lifecycleLib);
    }

    modifier membership() {
        _;
        _delegate(membershipLib);
    }

    modifier resources() {
        _;
        _delegate(resourceLib);
    }

    constructor(address lifecycleLib_, address membershipLib_, address resourceLib_) {
        lifecycleLib = _deployed(lifecycleLib_);
        membershipLib = _deployed(membershipLib_);
        resourceLib = _deployed(resourceLib_);
    }

    function form(
        SwarmSpec calldata spec,
        bytes32 charterHash,
        bytes32 commitmentHash,
        string calldata charterURI,
        bytes32 parentId,
        Origin calldata origin,
        ObjectiveInput calldata objective
    ) external lifecycle returns (bytes32 swarmId) {}

    function activate(bytes32 swarmId) external lifecycle {}

    function abort(bytes32 swarmId) external lifecycle {}

    function suspend(bytes32 swarmId) external lifecycle {}

    function resume(bytes32 swarmId) external lifecycle {}

    function enforceRoster(bytes32 swarmId) external lifecycle {}

    function enforceInactivity(bytes32 swarmId) external lifecycle {}

    function enforceDeadline(bytes32 swarmId) external lifecycle {}

    function conclude(bytes32 swarmId, OutcomeType outcome, bytes32 resultHash) external lifecycle {}

    function dissolve(bytes32 swarmId) external lifecycle {}

    function succeed(
        bytes32 swarmId,
        SwarmSpec calldata newSpec,
        bytes32 charterHash,
        bytes32 commitmentHash,
        string calldata charterURI,
        ObjectiveInput calldata objective,
        address[] calldata carried,
        bytes32[] calldata roles
    ) external lifecycle returns (bytes32 successorId) {}

    function amend(
        bytes32 swarmId,
        bytes32 charterHash,
        string calldata charterURI,
        bytes32 objectiveHash,
        bytes32 commitmentHash,
        bool material
    ) external lifecycle {}

    function setCharterURI(bytes32 swarmId, string calldata charterURI) external lifecycle {}

    function transferAuthority(bytes32 swarmId, DecisionPoint decisionPoint, address newAuthority) external lifecycle {}

    function setAccount(bytes32 swarmId, address account) external lifecycle {}

    function applyToJoin(bytes32 swarmId, bytes32 roleId, bytes32 charterHash) external membership {}

    function join(bytes32 swarmId, bytes32 roleId, bytes32 charterHash) external membership {}

    function joinBySig(
        bytes32 swarmId,
        address account,
        bytes32 roleId,
        bytes32 charterHash,
        uint256 deadline,
        bytes calldata signature
    ) external membership {}

    function acceptCharter(bytes32 swarmId, bytes32 charterHash) external membership {}

    function admit(bytes32 swarmId, address account, bytes32 roleId) external membership {}

    function leave(bytes32 swarmId) external membership {}

    function suspendMember(bytes32 swarmId, address account) external membership {}

    function reinstate(bytes32 swarmId, address account) external membership {}

    function remove(bytes32 swarmId, address account) external membership {}

    function challenge(bytes32 swarmId, address account) external membership returns (bool evaluated, bool eligible) {}

    function expel(bytes32 swarmId, address account) external membership {}

    function substitute(bytes32 swarmId, address previous, address next) external membership {}

    function advance(bytes32 swarmId, address[] calldata carried, bytes32[] calldata roles) external membership {}

    function recordContribution(bytes32 swarmId, bytes32 contributionHash, string calldata uri) external resources {}

    function recordMilestone(
        bytes32 swarmId,
        uint32 index,
        MilestoneStatus status,
        bytes32 resultHash
    ) external resources {}

    function attach(bytes32 swarmId, ResourceInput calldata resource) external resources returns (bytes32 resourceId) {}

    function detach(bytes32 swarmId, bytes32 resourceId) external resources {}

    function registerTerm(bytes32 dimension, bytes32 term, string calldata uri) external resources {}

    /// @dev Ends the call with the library's own answer or refusal.
    function _delegate(address library_) private {
        assembly ("memory-safe") {
            let buffer := mload(0x40)
            calldatacopy(buffer, 0, calldatasize())
            let succeeded := delegatecall(gas(), library_, buffer, calldatasize(), 0, 0)
            returndatacopy(buffer, 0, returndatasize())
            if iszero(succeeded) {
                revert(buffer, returndatasize())
            }
            return(buffer, returndatasize())
        }
    }

    /// @dev A call delegated to an empty address would succeed and do nothing.
    function _deployed(address library_) private view returns (address) {
        require(library_.code.length != 0, SwarmRegistryLibraryMissing(library_));
        return library_;
    }
}
