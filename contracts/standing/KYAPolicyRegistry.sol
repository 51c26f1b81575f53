// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC165} from "@openzeppelin/contracts/utils/introspection/ERC165.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {IKYAPolicyEvaluator, IKYAPolicyRegistry} from "./interfaces/IKYAPolicyRegistry.sol";
import {IKYARegistry} from "./interfaces/IKYARegistry.sol";
import {KYAErrors} from "./interfaces/KYAErrors.sol";
import {ResultKind, Rule, Subject} from "./KYATypes.sol";

/// @notice Keeps ERC-8419 policies, and judges their rules against one assertion registry. It has no owner.
contract KYAPolicyRegistry is IKYAPolicyRegistry, IKYAPolicyEvaluator, KYAErrors, ERC165 {
    /// @dev `rules` holds `abi.encode(Rule[])`, or nothing.
    struct Policy {
        address owner;
        CodePointer uri;
        CodePointer rules;
        bytes32 policyHash;
    }

    IKYARegistry public immutable kyaRegistry;

    mapping(bytes32 policyId => Policy) private _policies;
    mapping(address owner => uint256) private _nonces;

    constructor(IKYARegistry kyaRegistry_) {
        kyaRegistry = kyaRegistry_;
    }

    /// @inheritdoc IKYAPolicyRegistry
    function registerPolicy(string memory policyURI, bytes32 policyHash) external returns (bytes32) {
        return _register(policyURI, policyHash, "");
    }

    /// @inheritdoc IKYAPolicyEvaluator
    function registerPolicyWithRules(
        string memory policyURI,
        bytes32 policyHash,
        Rule[] memory allOf
    ) external returns (bytes32) {
        if (allOf.length == 0) revert KYA_NoOnchainRules(0);
        for (uint256 i; i < allOf.length; ++i) {
            Rule memory rule = allOf[i];
            if (rule.issuers.length == 0) revert KYA_EmptyIssuers();
            if (rule.minLevel == 0) revert KYA_ZeroThreshold();
            (ResultKind resultKind, ) = kyaRegistry.resultDomain(rule.schemeId);
            if (resultKind != ResultKind.OrderedLevel) revert KYA_NotOrderedLevel(rule.schemeId, resultKind);
        }
        return _register(policyURI, policyHash, abi.encode(allOf));
    }

    /// @inheritdoc IKYAPolicyEvaluator
    function evaluate(Subject memory subject, bytes32 policyId) external view returns (bool) {
        if (_existing(policyId).rules.isEmpty()) revert KYA_NoOnchainRules(policyId);

        Rule[] memory rules = getRules(policyId);
        for (uint256 i; i < rules.length; ++i) {
            Rule memory rule = rules[i];
            if (!kyaRegistry.check(subject, rule.schemeId, rule.minLevel, rule.issuers)) return false;
        }
        return true;
    }

    /// @inheritdoc IKYAPolicyRegistry
    function getPolicy(
        bytes32 policyId
    ) external view returns (address owner, string memory policyURI, bytes32 policyHash, bytes32 rulesHash) {
        Policy storage policy = _existing(policyId);
        return (policy.owner, policy.uri.text(), policy.policyHash, _hashOf(policy.rules.read()));
    }

    /// @inheritdoc IKYAPolicyEvaluator
    function getRules(bytes32 policyId) public view returns (Rule[] memory rules) {
        bytes memory encoded = _policies[policyId].rules.read();
        if (encoded.length != 0) rules = abi.decode(encoded, (Rule[]));
    }

    /// @inheritdoc IKYAPolicyEvaluator
    function rulesHashOf(Rule[] memory allOf) external pure returns (bytes32) {
        return allOf.length == 0 ? bytes32(0) : keccak256(abi.encode(allOf));
    }

    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return
            interfaceId == type(IKYAPolicyRegistry).interfaceId ||
            interfaceId == type(IKYAPolicyEvaluator).interfaceId ||
            super.supportsInterface(interfaceId);
    }

    function _register(string memory uri, bytes32 policyHash, bytes memory rules) private returns (bytes32 policyId) {
        bytes32 rulesHash = _hashOf(rules);
        policyId = keccak256(abi.encode(msg.sender, policyHash, rulesHash, _nonces[msg.sender]++));

        Policy storage policy = _policies[policyId];
        policy.owner = msg.sender;
        policy.uri = CodeStore.write(bytes(uri));
        policy.rules = CodeStore.write(rules);
        policy.policyHash = policyHash;

        emit PolicyRegistered(policyId, msg.sender, uri, policyHash, rulesHash);
    }

    function _existing(bytes32 policyId) private view returns (Policy storage policy) {
        policy = _policies[policyId];
        if (policy.owner == address(0)) revert KYA_PolicyNotFound(policyId);
    }

    function _hashOf(bytes memory rules) private pure returns (bytes32) {
        return rules.length == 0 ? bytes32(0) : keccak256(rules);
    }
}
