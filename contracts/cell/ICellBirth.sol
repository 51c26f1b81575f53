// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Birth} from "./CellTypes.sol";

/// @notice What the factory needs of an account.
interface ICellBirth {
    /// @notice Configures a new clone, adopts its bindings and runs its first batch. It works once, and the factory
    /// calls it in the transaction that makes the clone.
    function initialize(Birth calldata birth) external payable;
}
