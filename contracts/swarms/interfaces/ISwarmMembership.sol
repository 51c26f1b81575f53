// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ExitReason, SuspensionCause} from "./SwarmTypes.sol";

/// @notice The part of ISwarmRegistry that keeps the roster. Names in capitals are decision points.
/// @dev A seat becomes active once it is admitted and has accepted the present commitments, in either order.
interface ISwarmMembership {
    event MemberApplied(bytes32 indexed swarmId, address indexed account, bytes32 indexed roleId, bytes32 charterHash);
    event MemberAdmitted(bytes32 indexed swarmId, address indexed account, bytes32 indexed roleId, address by);
    event CharterAccepted(
        bytes32 indexed swarmId,
        address indexed account,
        bytes32 charterHash,
        uint32 charterVersion,
        uint32 commitmentVersion,
        bool signed
    );
    event MemberActivated(bytes32 indexed swarmId, address indexed account, bytes32 indexed roleId, uint32 phase);
    event MemberSuspended(bytes32 indexed swarmId, address indexed account, SuspensionCause cause, address by);
    event MemberReinstated(bytes32 indexed swarmId, address indexed account, address by);
    event MemberExited(
        bytes32 indexed swarmId,
        address indexed account,
        ExitReason reason,
        bool onAmendment,
        address by
    );
    event MemberSubstituted(
        bytes32 indexed swarmId,
        address indexed previous,
        address indexed next,
        bytes32 roleId,
        address by
    );
    event MemberCarried(bytes32 indexed swarmId, address indexed account, bytes32 indexed roleId, uint32 phase);
    event Challenged(bytes32 indexed swarmId, address indexed account, address indexed by, bool eligible);
    event PhaseAdvanced(bytes32 indexed swarmId, uint32 indexed phase, uint32 carried, address by);

    /// @notice Accepts the charter and waits to be admitted.
    function applyToJoin(bytes32 swarmId, bytes32 roleId, bytes32 charterHash) external;

    /// @notice Accepts the charter and takes a seat at once: in an OPEN phase, in a self-join role.
    function join(bytes32 swarmId, bytes32 roleId, bytes32 charterHash) external;

    /// @notice Relays an account's signature of `joinDigest`. It joins where it could, and applies otherwise.
    function joinBySig(
        bytes32 swarmId,
        address account,
        bytes32 roleId,
        bytes32 charterHash,
        uint256 deadline,
        bytes calldata signature
    ) external;

    /// @notice Accepts the present charter from a live seat. That makes an admitted candidate active.
    function acceptCharter(bytes32 swarmId, bytes32 charterHash) external;

    /// @notice Gives the authority's side of an admission. For ADMIT.
    function admit(bytes32 swarmId, address account, bytes32 roleId) external;

    /// @notice Gives up a seat. Nothing short of dissolution prevents it.
    function leave(bytes32 swarmId) external;

    /// @notice Suspends a member until REINSTATE says otherwise. For REMOVE.
    function suspendMember(bytes32 swarmId, address account) external;

    /// @notice For REINSTATE. A member suspended as ineligible has to be eligible again.
    function reinstate(bytes32 swarmId, address account) external;

    /// @notice Closes a candidate's seat (for ADMIT) or a member's (for REMOVE).
    function remove(bytes32 swarmId, address account) external;

    /// @notice Anyone asks a member's eligibility module again, and the seat is suspended or reinstated to match.
    /// @return evaluated False, with nothing changed or emitted, when the module gave no usable answer.
    function challenge(bytes32 swarmId, address account) external returns (bool evaluated, bool eligible);

    /// @notice After the grace period anyone closes the seat of a member who is still ineligible.
    function expel(bytes32 swarmId, address account) external;

    /// @notice Gives a member's place to `next`, who takes it up by accepting the charter. For ADMIT.
    function substitute(bytes32 swarmId, address previous, address next) external;

    /// @notice Enters the next phase. For ADVANCE. Both lists are empty unless that phase's admission is SELECT.
    /// @param roles The new role of each carried member, or empty to keep their roles.
    function advance(bytes32 swarmId, address[] calldata carried, bytes32[] calldata roles) external;
}
