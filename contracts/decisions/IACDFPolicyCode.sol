// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../lib/CodeStore.sol";

/// @notice Our extension of the policy registry. It lets the issue registry read a policy without a call.
interface IACDFPolicyCode {
    /// @notice Where the policy is kept, in the form that `ACDFPolicies` reads. Reverts for an unknown policy.
    function codeOf(bytes32 policyId) external view returns (CodePointer);
}
