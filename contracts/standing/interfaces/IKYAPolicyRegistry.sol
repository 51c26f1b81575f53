// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Rule, Subject} from "../KYATypes.sol";

/// @notice Immutable policies: what a relying party asks of its counterparts.
interface IKYAPolicyRegistry {
    event PolicyRegistered(
        bytes32 indexed policyId,
        address indexed owner,
        string policyURI,
        bytes32 policyHash,
        bytes32 rulesHash
    );

    /// @notice Registers a policy that only its document describes.
    function registerPolicy(string calldata policyURI, bytes32 policyHash) external returns (bytes32 policyId);

    function getPolicy(
        bytes32 policyId
    ) external view returns (address owner, string memory policyURI, bytes32 policyHash, bytes32 rulesHash);
}

/// @notice The part of a policy that the chain can judge: minimum levels that must all hold.
interface IKYAPolicyEvaluator {
    function registerPolicyWithRules(
        string calldata policyURI,
        bytes32 policyHash,
        Rule[] calldata allOf
    ) external returns (bytes32 policyId);

    /// @notice Empty for a policy that has no rules or does not exist.
    function getRules(bytes32 policyId) external view returns (Rule[] memory);

    function rulesHashOf(Rule[] calldata allOf) external pure returns (bytes32);

    /// @notice Whether the subject meets every rule. The policy's document says whether that is all it asks.
    function evaluate(Subject calldata subject, bytes32 policyId) external view returns (bool);
}
