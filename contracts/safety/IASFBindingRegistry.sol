// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {
    Binding,
    BindingInput,
    BindingState,
    Clause,
    Intervener,
    Reason,
    RequirementSet,
    Stop,
    Verdict
} from "./ASFTypes.sol";

/// @notice ERC-8468: who has bound which subject to which specification, who may intervene, and whether a consumer's
/// requirement is met at this moment. The registry reads no document and enforces nothing.
/// @dev The ERC-165 id is 0xcff7f826. The behaviour described is that of the draft's revision 10.
interface IASFBindingRegistry {
    event BindingCreated(
        bytes32 indexed bindingId,
        address indexed adopter,
        bytes32 indexed subjectKey,
        bytes32 scopeKey,
        address specRegistry,
        bytes32 specId,
        uint32 version,
        bytes32 contentHash,
        bytes32 parentBindingId
    );
    event BindingStateChanged(
        bytes32 indexed bindingId,
        BindingState previous,
        BindingState current,
        uint8 restrictions,
        bytes32 responseRef,
        address actor,
        bytes32 reasonRef
    );
    event BindingParamsLocatorUpdated(bytes32 indexed bindingId, string locator);
    event StopRecorded(
        address indexed adopter,
        bytes32 indexed subjectKey,
        address specRegistry,
        bytes32 specId,
        address indexed intervener,
        bytes32 bindingId,
        uint8 restrictions,
        bytes32 responseRef
    );
    event StopLifted(
        address indexed adopter,
        bytes32 indexed subjectKey,
        address specRegistry,
        bytes32 specId,
        address indexed intervener,
        address actor,
        bytes32 reasonRef
    );
    event StopLifterSet(address indexed intervener, address lifter);

    /// @notice Creates an Active binding with the caller as adopter. Its pin and its interveners never change.
    /// Anyone can adopt for any subject, so a clause that means a particular adopter must name it.
    function adopt(BindingInput calldata input) external returns (bytes32 bindingId);

    /// @notice Suspends a binding. An intervener's suspension also records its stop, which binds every binding of the
    /// same adopter, subject and specification until it is lifted. So that an adopter cannot get in first, an
    /// intervener may also do this to a Suspended binding, which widens it, or to a Terminated one, which only
    /// records the stop.
    /// @param responseRef The hash of a document that says what may still be done, or zero.
    function suspend(bytes32 bindingId, uint8 restrictions, bytes32 responseRef, bytes32 reasonRef) external;

    /// @notice Makes a Suspended binding Active. The adopter can undo only its own suspension. The suspender's stop
    /// is lifted too when the caller is the suspender or its lifter.
    function resume(bytes32 bindingId, bytes32 reasonRef) external;

    /// @notice Ends a binding for good. Stops stay.
    function terminate(bytes32 bindingId, bytes32 reasonRef) external;

    /// @notice Lifts a stop, for its intervener or that intervener's lifter. A Suspended binding still needs `resume`.
    function liftStop(
        address adopter,
        bytes32 subjectKey,
        address specRegistry,
        bytes32 specId,
        address intervener,
        bytes32 reasonRef
    ) external;

    /// @notice Names the one other account that may lift the caller's stops. Zero names nobody.
    function setStopLifter(address lifter) external;

    /// @notice Changes where the parameters document is found, for the adopter. Its hash stays.
    function setParamsLocator(bytes32 bindingId, string calldata locator) external;

    function computeBindingId(address adopter, BindingInput calldata input) external view returns (bytes32);

    /// @notice The stored record. It shows neither expiry, nor stops, nor ancestors: gate on `check`.
    function bindingOf(bytes32 bindingId) external view returns (Binding memory);

    function intervenersOf(bytes32 bindingId) external view returns (Intervener[] memory);

    function rightsOf(bytes32 bindingId, address account) external view returns (uint8);

    /// @return All zero when no stop stands.
    function stopOf(
        address adopter,
        bytes32 subjectKey,
        address specRegistry,
        bytes32 specId,
        address intervener
    ) external view returns (Stop memory);

    function stopLifterOf(address intervener) external view returns (address);

    function countBySubject(bytes32 subjectKey, address adopter) external view returns (uint256);

    /// @notice Oldest first, Terminated ones included. A `limit` of zero reads to the end.
    function bindingsBySubject(
        bytes32 subjectKey,
        address adopter,
        uint256 offset,
        uint256 limit
    ) external view returns (bytes32[] memory);

    function countByScope(bytes32 scopeKey, address adopter) external view returns (uint256);

    /// @notice Paged like `bindingsBySubject`.
    function bindingsByScope(
        bytes32 scopeKey,
        address adopter,
        uint256 offset,
        uint256 limit
    ) external view returns (bytes32[] memory);

    /// @notice Whether a binding meets a clause now, and the first reason why not.
    /// @dev `Suspended` is reported before the binding is compared with the clause. A consumer that lets anything
    /// through under that reason must have made sure of the match itself.
    /// The restrictions come with `Suspended`, `StoppedByIntervener` and `ParentNotSatisfied`: those of the binding,
    /// its ancestors and the named interveners' stops together, or zero if an ancestor or the binding has lapsed.
    function checkBinding(
        bytes32 bindingId,
        Clause calldata clause
    ) external view returns (Verdict verdict, Reason reason, uint8 restrictions);

    /// @notice Checks each clause against the binding at the same index, and combines the verdicts.
    function check(
        RequirementSet calldata requirement,
        bytes32[] calldata bindingIds
    ) external view returns (Verdict verdict, Reason[] memory reasons, uint8[] memory restrictions);

    /// @notice The hash of a well-formed requirement. Any other is refused.
    function requirementId(RequirementSet calldata requirement) external pure returns (bytes32);
}
