// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice Decides who may hold a role. It is asked at admission, and again whenever anyone challenges a member.
/// @dev Base the answer on nothing that the account can change within one transaction. Let a failed read revert:
/// a false answer suspends a member, while a revert changes nothing.
interface IEligibility {
    function isEligible(bytes32 swarmId, bytes32 roleId, address account) external view returns (bool);
}
