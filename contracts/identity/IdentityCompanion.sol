// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IAgentAuthority, IIdentityCompanion} from "./IIdentityRegistry.sol";

/// @notice Ties a registry to its Identity Registry at deployment, so that no one can get to `initialize` first.
abstract contract IdentityCompanion is IIdentityCompanion {
    address internal immutable _identityRegistry;

    error InvalidInitialization();
    error IdentityRegistryMissing(address identityRegistry);

    constructor(address identityRegistry) {
        if (identityRegistry.code.length == 0) revert IdentityRegistryMissing(identityRegistry);
        _identityRegistry = identityRegistry;
    }

    /// @notice Answers as an official registry does once it has been initialized.
    function initialize(address) external virtual {
        revert InvalidInitialization();
    }

    function getIdentityRegistry() external view returns (address identityRegistry) {
        return _identityRegistry;
    }

    /// @dev Reverts for an agent that does not exist.
    function _callerManages(uint256 agentId) internal view returns (bool) {
        return IAgentAuthority(_identityRegistry).isAuthorizedOrOwner(msg.sender, agentId);
    }
}
