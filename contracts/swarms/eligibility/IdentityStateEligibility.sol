// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IEligibility} from "../interfaces/IEligibility.sol";

interface IEligibilityAnchors {
    function state(address anchor) external view returns (uint8);
}

/// @notice Eligible is an account whose ERC-8434 anchor is ACTIVE. One missed heartbeat opens a member to challenge.
contract IdentityStateEligibility is IEligibility {
    uint8 public constant ACTIVE = 1;

    IEligibilityAnchors public immutable identities;

    error IdentityStateZeroRegistry();

    constructor(IEligibilityAnchors identities_) {
        require(address(identities_) != address(0), IdentityStateZeroRegistry());
        identities = identities_;
    }

    function isEligible(bytes32, bytes32, address account) external view returns (bool) {
        return identities.state(account) == ACTIVE;
    }
}
