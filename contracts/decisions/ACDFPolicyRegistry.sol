// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {CodePointer} from "../lib/CodeStore.sol";
import {ACDFPolicies, Policy, PolicyHeader} from "./ACDFPolicies.sol";
import {BodySpec, Node, PolicySpec, Timing} from "./ACDFTypes.sol";
import {ACDFValidation} from "./ACDFValidation.sol";
import {IACDFPolicyCode} from "./IACDFPolicyCode.sol";
import {IACDFPolicyRegistry} from "./IACDFPolicyRegistry.sol";

/// @notice The ERC-8436 policy registry. It has no owner, and nothing in it can be changed or removed.
contract ACDFPolicyRegistry is IACDFPolicyRegistry, IACDFPolicyCode {
    mapping(bytes32 policyId => CodePointer) private _policies;
    mapping(bytes32 family => bytes32 policyId) private _latest;

    error ACDFPolicyExists(bytes32 policyId);
    error ACDFUnknownPolicy(bytes32 policyId);
    error ACDFZeroFamily();
    error ACDFZeroVersion();
    error ACDFZeroUpdateAuthority();
    error ACDFNotFamilyAuthority(address caller, address authority);
    error ACDFPreviousNotLatest(bytes32 previous, bytes32 latest);
    error ACDFVersionNotIncreasing(uint32 version, uint32 latestVersion);

    /// @inheritdoc IACDFPolicyRegistry
    function registerPolicy(PolicySpec memory spec) external returns (bytes32 policyId) {
        policyId = policyIdOf(spec);
        require(!policyExists(policyId), ACDFPolicyExists(policyId));
        uint64 roundDuration = ACDFValidation.validate(spec, policyId);
        _checkLineage(spec);

        _policies[policyId] = ACDFPolicies.store(spec, roundDuration);
        _latest[spec.family] = policyId;

        emit PolicyRegistered(policyId, spec.family, spec.version, msg.sender);
    }

    /// @inheritdoc IACDFPolicyRegistry
    function policyIdOf(PolicySpec memory spec) public pure returns (bytes32) {
        return keccak256(abi.encode(spec));
    }

    /// @inheritdoc IACDFPolicyRegistry
    function policyExists(bytes32 policyId) public view returns (bool) {
        return !_policies[policyId].isEmpty();
    }

    /// @inheritdoc IACDFPolicyCode
    function codeOf(bytes32 policyId) public view returns (CodePointer) {
        require(policyExists(policyId), ACDFUnknownPolicy(policyId));
        return _policies[policyId];
    }

    /// @inheritdoc IACDFPolicyRegistry
    function familyAuthority(bytes32 family) external view returns (address) {
        return _latestHeader(family).updateAuthority;
    }

    /// @inheritdoc IACDFPolicyRegistry
    function familyLatest(bytes32 family) external view returns (bytes32 policyId, uint32 version) {
        return (_latest[family], _latestHeader(family).version);
    }

    /// @inheritdoc IACDFPolicyRegistry
    function roundDurationOf(bytes32 policyId) external view returns (uint64) {
        return policyExists(policyId) ? timingOf(policyId).roundDuration : 0;
    }

    /// @inheritdoc IACDFPolicyRegistry
    function timingOf(bytes32 policyId) public view returns (Timing memory) {
        return ACDFPolicies.load(codeOf(policyId)).timing();
    }

    /// @inheritdoc IACDFPolicyRegistry
    function policyHeader(
        bytes32 policyId
    )
        external
        view
        returns (bytes32 family, uint32 version, bytes32 previous, address updateAuthority, bytes32 descriptorHash)
    {
        PolicyHeader memory header = ACDFPolicies.load(codeOf(policyId)).header();
        return (header.family, header.version, header.previous, header.updateAuthority, header.descriptorHash);
    }

    /// @inheritdoc IACDFPolicyRegistry
    function bodyCount(bytes32 policyId) external view returns (uint256) {
        return _policyOrEmpty(policyId).bodyCount;
    }

    /// @inheritdoc IACDFPolicyRegistry
    function bodyOf(bytes32 policyId, uint32 body) external view returns (BodySpec memory) {
        return _policyOrEmpty(policyId).body(body);
    }

    /// @inheritdoc IACDFPolicyRegistry
    function nodeCount(bytes32 policyId) external view returns (uint256) {
        return _policyOrEmpty(policyId).nodeCount;
    }

    /// @inheritdoc IACDFPolicyRegistry
    function nodeOf(bytes32 policyId, uint32 node) external view returns (Node memory) {
        return _policyOrEmpty(policyId).node(node);
    }

    /// @inheritdoc IACDFPolicyRegistry
    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return
            interfaceId == type(IACDFPolicyRegistry).interfaceId ||
            interfaceId == type(IACDFPolicyCode).interfaceId ||
            interfaceId == type(IERC165).interfaceId;
    }

    /// @dev An unused family has a zero latest id and version, so its first policy passes the same checks.
    function _checkLineage(PolicySpec memory spec) private view {
        require(spec.family != 0, ACDFZeroFamily());
        require(spec.version != 0, ACDFZeroVersion());
        require(spec.updateAuthority != address(0), ACDFZeroUpdateAuthority());

        bytes32 latestId = _latest[spec.family];
        PolicyHeader memory latest = _latestHeader(spec.family);
        require(
            latestId == 0 || msg.sender == latest.updateAuthority,
            ACDFNotFamilyAuthority(msg.sender, latest.updateAuthority)
        );
        require(spec.previous == latestId, ACDFPreviousNotLatest(spec.previous, latestId));
        require(spec.version > latest.version, ACDFVersionNotIncreasing(spec.version, latest.version));
    }

    function _latestHeader(bytes32 family) private view returns (PolicyHeader memory header) {
        bytes32 policyId = _latest[family];
        if (policyId != 0) header = _policyOrEmpty(policyId).header();
    }

    function _policyOrEmpty(bytes32 policyId) private view returns (Policy memory) {
        return ACDFPolicies.load(_policies[policyId]);
    }
}
