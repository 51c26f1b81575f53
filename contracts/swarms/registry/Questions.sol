// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {IEligibility} from "../interfaces/IEligibility.sol";
import {SAIErrors} from "../interfaces/SAIErrors.sol";
import {RoleSpec} from "../interfaces/SwarmTypes.sol";

/// @notice What the registry asks of strangers' contracts. They can neither change state nor flood its memory.
library Questions {
    /// @return answered Whether the call returned exactly one word.
    /// @return word That word.
    function ask(address target, bytes memory question) internal view returns (bool answered, bytes32 word) {
        (answered, word, ) = LowLevelCall.staticcallReturn64Bytes(target, question);
        answered = answered && LowLevelCall.returnDataSize() == 32;
    }

    /// @return answered Whether the role's module returned a boolean.
    /// @return eligible Whether that was true.
    function askModule(
        bytes32 swarmId,
        RoleSpec memory role,
        address account
    ) internal view returns (bool answered, bool eligible) {
        bytes32 word;
        (answered, word) = ask(
            role.eligibility,
            abi.encodeCall(IEligibility.isEligible, (swarmId, role.roleId, account))
        );
        return (answered && uint256(word) <= 1, answered && uint256(word) == 1);
    }

    /// @notice Passes if the role has no module, or its module says yes.
    function requireEligible(bytes32 swarmId, RoleSpec memory role, address account) internal view {
        if (role.eligibility == address(0)) return;

        (, bool eligible) = askModule(swarmId, role, account);
        require(eligible, SAIErrors.SAI_Ineligible());
    }
}
