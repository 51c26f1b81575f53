// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IEligibility} from "../interfaces/IEligibility.sol";

/// @notice Eligible are the accounts that one owner lists, for every swarm and role that uses this module.
contract AllowlistEligibility is IEligibility {
    address public owner;
    mapping(address account => bool) public allowed;

    event Allowed(address indexed account, bool allowed);
    event OwnerChanged(address indexed previous, address indexed next);

    error AllowlistNotOwner(address caller);

    modifier onlyOwner() {
        require(msg.sender == owner, AllowlistNotOwner(msg.sender));
        _;
    }

    constructor(address owner_) {
        _setOwner(owner_);
    }

    function setAllowed(address account, bool value) external onlyOwner {
        allowed[account] = value;
        emit Allowed(account, value);
    }

    /// @param next Zero freezes the list.
    function setOwner(address next) external onlyOwner {
        _setOwner(next);
    }

    function isEligible(bytes32, bytes32, address account) external view returns (bool) {
        return allowed[account];
    }

    function _setOwner(address next) private {
        emit OwnerChanged(owner, next);
        owner = next;
    }
}
