// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IEligibility} from "../interfaces/IEligibility.sol";

/// @notice Eligible is an account that passes all of several modules, or any one. They are asked in order.
contract CompositeEligibility is IEligibility {
    bool public immutable requireAll;
    IEligibility[] public modules;

    error CompositeNoModules();
    error CompositeModuleNotContract(IEligibility module);

    constructor(IEligibility[] memory modules_, bool requireAll_) {
        require(modules_.length != 0, CompositeNoModules());
        for (uint256 i; i < modules_.length; ++i) {
            require(address(modules_[i]).code.length != 0, CompositeModuleNotContract(modules_[i]));
        }
        modules = modules_;
        requireAll = requireAll_;
    }

    function moduleCount() external view returns (uint256) {
        return modules.length;
    }

    function isEligible(bytes32 swarmId, bytes32 roleId, address account) external view returns (bool) {
        bool all = requireAll;
        for (uint256 i; i < modules.length; ++i) {
            if (modules[i].isEligible(swarmId, roleId, account) != all) return !all;
        }
        return all;
    }
}
