// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ObjectiveInput, SwarmSpec} from "../interfaces/SwarmTypes.sol";

interface ISpecValidator {
    /// @notice Reverts with the first rule that the spec or the objective breaks. Terms are for the registry to check.
    /// @return rules Both of them, packed for a rulebook.
    function validate(
        SwarmSpec calldata spec,
        ObjectiveInput calldata objective
    ) external view returns (bytes memory rules);
}
