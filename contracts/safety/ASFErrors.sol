// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Reason, Verdict} from "./ASFTypes.sol";

/// @notice The refusals of both ERC-8468 registries.
interface ASFErrors {
    error SpecificationExists();
    error UnknownSpecification();
    error UnknownVersion();
    error NotPublisher();
    error SpecificationFrozen();
    error ZeroContentHash();
    /// @dev Published with the others, but never raised: a zero publisher is how a specification is frozen.
    error ZeroPublisher();

    error BindingExists();
    error UnknownBinding();
    error NotAdopter();
    error NotAuthorized();
    error InvalidState();
    error InvalidRestriction();
    error InvalidValidity();
    error SpecRegistryNotSupported();
    error ContentHashMismatch();
    error ParentNotActive();
    error ParentMismatch();
    error ParentWindowExceeded();
    error DepthExceeded();
    error ZeroIntervener();
    error DuplicateIntervener();
    error InvalidRights();
    error TooManyInterveners();
    error LengthMismatch();
    error InvalidRequirement();
}

/// @notice The refusal of a consumer that gates its actions on a requirement.
interface ASFGateErrors {
    error BindingNotSatisfied(Verdict verdict, Reason[] reasons);
}
