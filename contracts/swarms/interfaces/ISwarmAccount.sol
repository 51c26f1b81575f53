// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice The address under which a swarm acts and is paid.
interface ISwarmAccount {
    function swarmId() external view returns (bytes32);

    function registry() external view returns (address);

    /// @notice The only one who can act through the account once the swarm is dissolved.
    function recoveryAddress() external view returns (address);
}
