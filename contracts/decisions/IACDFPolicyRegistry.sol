// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {BodySpec, Node, PolicySpec, Timing} from "./ACDFTypes.sol";

/// @notice ERC-8436's library of voting procedures. A policy is known by the hash of its parameters and never changes.
/// @dev The published interface id counts `supportsInterface`, so it is declared here rather than inherited.
interface IACDFPolicyRegistry {
    event PolicyRegistered(bytes32 indexed policyId, bytes32 indexed family, uint32 version, address indexed by);

    /// @notice Validates and stores a policy, and hands its family to `spec.updateAuthority`.
    /// @dev An unused family goes to whoever asks first. After that only its authority may add a version, which must
    /// be higher than the latest and name it in `previous`. Issues under older versions run on unchanged.
    function registerPolicy(PolicySpec calldata spec) external returns (bytes32 policyId);

    /// @notice `keccak256(abi.encode(spec))`.
    function policyIdOf(PolicySpec calldata spec) external pure returns (bytes32);

    function policyExists(bytes32 policyId) external view returns (bool);

    /// @notice Who may add the family's next version. Zero while the family is unused.
    function familyAuthority(bytes32 family) external view returns (address);

    function familyLatest(bytes32 family) external view returns (bytes32 policyId, uint32 version);

    /// @notice The longest window among the policy's bodies. Zero for an unknown policy.
    function roundDurationOf(bytes32 policyId) external view returns (uint64);

    /// @dev Reverts for an unknown policy.
    function timingOf(bytes32 policyId) external view returns (Timing memory);

    /// @dev Reverts for an unknown policy.
    function policyHeader(
        bytes32 policyId
    )
        external
        view
        returns (bytes32 family, uint32 version, bytes32 previous, address updateAuthority, bytes32 descriptorHash);

    /// @dev Zero for an unknown policy.
    function bodyCount(bytes32 policyId) external view returns (uint256);

    /// @dev Reverts unless `body < bodyCount(policyId)`.
    function bodyOf(bytes32 policyId, uint32 body) external view returns (BodySpec memory);

    /// @dev Zero for an unknown policy.
    function nodeCount(bytes32 policyId) external view returns (uint256);

    /// @dev Reverts unless `node < nodeCount(policyId)`.
    function nodeOf(bytes32 policyId, uint32 node) external view returns (Node memory);

    function supportsInterface(bytes4 interfaceId) external view returns (bool);
}
