// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {DecisionPoint, ObjectiveInput, Origin, OutcomeType, Reason, SwarmSpec} from "./SwarmTypes.sol";

/// @notice The part of ISwarmRegistry that forms, steers and ends a swarm. Names in capitals are decision points.
interface ISwarmLifecycle {
    event SwarmFormed(
        bytes32 indexed swarmId,
        address indexed initiator,
        bytes32 indexed parentId,
        bytes32 specHash,
        bytes32 charterHash,
        bytes32 commitmentHash,
        string charterURI,
        bytes32 originKind,
        bytes32 originRef,
        bytes32 predecessorId
    );
    event SwarmActivated(bytes32 indexed swarmId, uint64 at, uint64 hardDeadline, address by);
    event SwarmSuspended(bytes32 indexed swarmId, Reason reason, address by);
    event SwarmResumed(bytes32 indexed swarmId, address by);
    event SwarmConcluded(bytes32 indexed swarmId, OutcomeType outcome, Reason reason, bytes32 resultHash, address by);
    event SwarmDissolved(bytes32 indexed swarmId, uint64 at, address by);
    event SwarmSucceeded(bytes32 indexed swarmId, bytes32 indexed successorId, address by);
    event CharterAmended(
        bytes32 indexed swarmId,
        uint32 indexed charterVersion,
        uint32 commitmentVersion,
        bool material,
        bytes32 charterHash,
        bytes32 objectiveHash,
        bytes32 commitmentHash,
        string charterURI,
        uint64 exitUntil,
        address by
    );
    event CharterURIUpdated(bytes32 indexed swarmId, string charterURI);
    event AuthorityTransferred(
        bytes32 indexed swarmId,
        DecisionPoint indexed decisionPoint,
        address indexed previous,
        address next
    );
    event AccountSet(bytes32 indexed swarmId, address account, address by);

    /// @notice Starts a swarm in FORMING. The caller is its initiator, with no seat and only the powers of the spec.
    /// @dev The three hashes are taken on trust: whoever joins should work them out from the charter.
    function form(
        SwarmSpec calldata spec,
        bytes32 charterHash,
        bytes32 commitmentHash,
        string calldata charterURI,
        bytes32 parentId,
        Origin calldata origin,
        ObjectiveInput calldata objective
    ) external returns (bytes32 swarmId);

    /// @notice Starts phase 0. The spec's `activation` asks for a met roster, for ACTIVATE, or for both.
    function activate(bytes32 swarmId) external;

    /// @notice Dissolves a swarm that is still forming. For ABORT, and for anyone after the recruitment window.
    function abort(bytes32 swarmId) external;

    /// @notice Pauses admissions, work and advances. For SUSPEND.
    function suspend(bytes32 swarmId) external;

    /// @notice For RESUME, and for anyone once a lost roster is met again.
    function resume(bytes32 swarmId) external;

    /// @notice Anyone suspends a swarm whose roster is unmet. A redrawn roster first gets the recruitment window.
    function enforceRoster(bytes32 swarmId) external;

    /// @notice After the inactivity timeout anyone suspends an active swarm, or concludes a suspended one.
    function enforceInactivity(bytes32 swarmId) external;

    /// @notice After the hard deadline anyone concludes the swarm as ABANDONED.
    function enforceDeadline(bytes32 swarmId) external;

    /// @notice Fixes the outcome for good. For the objective's acceptance authority, and for CONCLUDE.
    function conclude(bytes32 swarmId, OutcomeType outcome, bytes32 resultHash) external;

    /// @notice Ends every seat and every power. For DISSOLVE, and for anyone after the settlement window.
    function dissolve(bytes32 swarmId) external;

    /// @notice Concludes the swarm as SUPERSEDED and forms another under the same parent. For SUCCEED.
    /// @dev Each carried member is admitted there in the matching role, and still has to accept the new charter.
    function succeed(
        bytes32 swarmId,
        SwarmSpec calldata newSpec,
        bytes32 charterHash,
        bytes32 commitmentHash,
        string calldata charterURI,
        ObjectiveInput calldata objective,
        address[] calldata carried,
        bytes32[] calldata roles
    ) external returns (bytes32 successorId);

    /// @notice Replaces the charter. For AMEND. A zero `objectiveHash` or `commitmentHash` keeps the present one.
    /// @dev A change of either is material, whatever the flag says, and opens the exit window.
    function amend(
        bytes32 swarmId,
        bytes32 charterHash,
        string calldata charterURI,
        bytes32 objectiveHash,
        bytes32 commitmentHash,
        bool material
    ) external;

    /// @notice Says where else the same charter can be fetched. For AMEND.
    function setCharterURI(bytes32 swarmId, string calldata charterURI) external;

    /// @notice The holder of an ADDRESS authority hands it on. `specOf` goes on showing the first holder.
    function transferAuthority(bytes32 swarmId, DecisionPoint decisionPoint, address newAuthority) external;

    /// @notice Binds, once, an ISwarmAccount that names this swarm. For SET_ACCOUNT. Its code is not examined.
    function setAccount(bytes32 swarmId, address account) external;
}
