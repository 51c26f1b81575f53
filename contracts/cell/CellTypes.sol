// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {BindingInput} from "../safety/ASFTypes.sol";

// The flags of a (target, selector) pair.
/// @dev The operator may make the call.
uint8 constant OPEN = 1;
/// @dev The call commits the cell to something, so its anchor must be ACTIVE.
uint8 constant COMMITMENT = 2;
/// @dev The call reduces the cell's exposure, so it stays possible under a stop that allows that.
uint8 constant DERISK = 4;
uint8 constant ALL_FLAGS = 7;

// Assets that are not tokens, each with a daily cap of its own.
address constant ETHER = address(0);
/// @dev Ether that goes to the operator to pay for gas.
address constant OPERATOR_GAS = address(1);

struct Permission {
    address target;
    bytes4 selector;
    uint8 flags;
}

struct Cap {
    address asset;
    uint112 daily;
}

/// @dev The 32 bytes at `offset` of a call's data are the first word that an earlier call of the batch returned.
struct Link {
    uint256 fromCall;
    uint256 offset;
}

/// @dev The call's target may take up to `allowance` of `token`, during that call only. Zero lets it take nothing.
struct Spend {
    address token;
    uint256 allowance;
}

struct Call {
    address target;
    uint256 value;
    bytes data;
    Link[] links;
    Spend spend;
}

/// @dev All that an account starts with.
struct Birth {
    address owner;
    uint256 salt;
    address operator;
    /// @dev Zero for an operator that never expires.
    uint64 operatorValidUntil;
    address guardian;
    /// @dev Zero leaves recovery with whoever is the owner.
    address recovery;
    Cap[] caps;
    Permission[] permissions;
    /// @dev The ABI encoding of a `RequirementSet`. Its hash is the requirement's id.
    bytes requirement;
    /// @dev Adopted and presented for the first clauses, in order.
    BindingInput[] bindings;
    /// @dev A first batch, run as the owner's.
    Call[] calls;
}
