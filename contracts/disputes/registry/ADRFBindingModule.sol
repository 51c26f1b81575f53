// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC165Checker} from "@openzeppelin/contracts/utils/introspection/ERC165Checker.sol";
import {AcceptanceMode, Binding, BindingInput, EffectCategory, StandingMode} from "../ADRFTypes.sol";
import {IADRFPolicyRegistry} from "../interfaces/IADRFPolicyRegistry.sol";
import {IADRFObligationSource} from "../interfaces/IADRFSources.sol";
import {ADRFModule} from "./ADRFModule.sol";

/// @notice A source's commitment to a policy. The functions are described in `IADRFDisputeRegistry`.
contract ADRFBindingModule is ADRFModule {
    constructor(IADRFPolicyRegistry policies_) ADRFModule(policies_) {}

    function bind(BindingInput calldata input) external delegated returns (bytes32 bindingId) {
        _checkTerms(input);

        bindingId = _nextId();
        StoredBinding storage binding = _bindings[bindingId];
        binding.source = msg.sender;
        binding.mode = input.mode;
        binding.openChallenge = input.openChallenge;
        binding.hasBeneficiaries = input.beneficiaries.length != 0;
        binding.downgradeOnClock = input.downgradeOnClock;
        binding.createdAt = uint40(block.timestamp);
        binding.policyId = input.policyId;
        binding.scopeKey = input.scopeKey;
        binding.termsHash = input.termsHash;
        binding.validUntil = input.validUntil;
        _authorize(binding, input.authorizedEffects);
        _list(binding.executors, input.executors);
        _list(binding.beneficiaries, input.beneficiaries);

        emit BindingRegistered(bindingId, msg.sender, input.policyId, input.mode, input.scopeKey);
    }

    function revokeBinding(bytes32 bindingId) external delegated {
        StoredBinding storage binding = _bindings[bindingId];
        if (binding.source == address(0)) revert ADRF_UnknownBinding(bindingId);
        if (binding.source != msg.sender) revert ADRF_NotSource(bindingId);

        if (binding.revokedAt == 0) binding.revokedAt = uint40(block.timestamp);

        emit BindingRevoked(bindingId, msg.sender);
    }

    function getBinding(bytes32 bindingId) external view delegated returns (Binding memory binding) {
        StoredBinding storage stored = _bindings[bindingId];
        binding.source = stored.source;
        binding.mode = stored.mode;
        binding.openChallenge = stored.openChallenge;
        binding.hasBeneficiaries = stored.hasBeneficiaries;
        binding.downgradeOnClock = stored.downgradeOnClock;
        binding.createdAt = stored.createdAt;
        binding.policyId = stored.policyId;
        binding.scopeKey = stored.scopeKey;
        binding.termsHash = stored.termsHash;
        binding.validUntil = stored.validUntil;
        binding.revoked = stored.revokedAt != 0;
    }

    function isAuthorizedEffect(bytes32 bindingId, bytes32 effectId) external view delegated returns (bool) {
        return _bindings[bindingId].grants[effectId] != Grant.None;
    }

    function isExecutor(bytes32 bindingId, address account) external view delegated returns (bool) {
        return _isExecutor(_bindings[bindingId], account);
    }

    function isBeneficiary(bytes32 bindingId, address account) external view delegated returns (bool) {
        return _bindings[bindingId].beneficiaries[account];
    }

    function _checkTerms(BindingInput calldata input) private view {
        // An unknown policy is refused by this read.
        (, , , , , StandingMode standing, , , ) = policies.policyHeader(input.policyId);

        if (!ERC165Checker.supportsERC165InterfaceUnchecked(msg.sender, type(IADRFObligationSource).interfaceId)) {
            revert ADRF_InvalidBinding("source");
        }
        if (input.openChallenge && standing != StandingMode.OPEN) revert ADRF_InvalidBinding("open challenge");
        if (input.beneficiaries.length != 0 && standing == StandingMode.PARTIES) {
            revert ADRF_InvalidBinding("beneficiaries");
        }
        if (input.mode == AcceptanceMode.POST_DISPUTE && _trackOf(input.policyId).acceptanceWindow == 0) {
            revert ADRF_InvalidBinding("acceptance window");
        }
        if (input.validUntil != 0 && input.validUntil <= block.timestamp) revert ADRF_InvalidBinding("validUntil");
    }

    function _authorize(StoredBinding storage binding, bytes32[] calldata effects) private {
        for (uint256 i; i < effects.length; ++i) {
            bytes32 effectId = effects[i];
            (bool declared, EffectCategory category) = policies.effectCategory(binding.policyId, effectId);
            if (!declared) revert ADRF_InvalidBinding("effect");
            binding.grants[effectId] =
                category == EffectCategory.SUBSTANTIVE ? Grant.Substantive : Grant.ProceduralEconomic;
        }
    }

    function _list(mapping(address account => bool) storage listed, address[] calldata accounts) private {
        for (uint256 i; i < accounts.length; ++i) {
            address account = accounts[i];
            if (account == address(0)) revert ADRF_InvalidBinding("zero address");
            listed[account] = true;
        }
    }
}
