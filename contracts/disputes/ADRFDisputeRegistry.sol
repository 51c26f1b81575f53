// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {IADRFDisputeRegistry as Registry} from "./interfaces/IADRFDisputeRegistry.sol";

/// @notice The one address of an ERC-8471 dispute registry: call it as an `IADRFDisputeRegistry`.
/// @dev Its code is too large for one contract, so it runs six modules, fixed for good, on its own storage.
contract ADRFDisputeRegistry {
    address public immutable policies;
    address public immutable bindingModule;
    address public immutable filingModule;
    address public immutable resolutionModule;
    address public immutable decisionModule;
    address public immutable recordModule;
    address public immutable outcomeModule;

    error ADRF_InvalidModule(address module);
    error ADRF_UnknownFunction(bytes4 selector);

    constructor(
        address policies_,
        address binding,
        address filing,
        address resolution,
        address decision,
        address record,
        address outcome
    ) {
        address[6] memory modules = [binding, filing, resolution, decision, record, outcome];
        for (uint256 i; i < modules.length; ++i) {
            address module = modules[i];
            if (module.code.length == 0 || Registry(module).policies() != policies_) revert ADRF_InvalidModule(module);
        }

        policies = policies_;
        bindingModule = binding;
        filingModule = filing;
        resolutionModule = resolution;
        decisionModule = decision;
        recordModule = record;
        outcomeModule = outcome;
    }

    fallback(bytes calldata request) external returns (bytes memory) {
        address module = moduleOf(msg.sig);
        if (module == address(0)) revert ADRF_UnknownFunction(msg.sig);
        if (!LowLevelCall.delegatecallNoReturn(module, request)) LowLevelCall.bubbleRevert();
        return LowLevelCall.returnData();
    }

    /// @notice The module that runs a function, or zero if none does.
    function moduleOf(bytes4 selector) public view returns (address) {
        if (
            selector == Registry.getRuling.selector ||
            selector == Registry.getFinding.selector ||
            selector == Registry.getRound.selector ||
            selector == Registry.getEnactment.selector ||
            selector == Registry.reportEnactment.selector
        ) return outcomeModule;
        if (
            selector == Registry.getCase.selector ||
            selector == Registry.getClock.selector ||
            selector == Registry.getSubQuestion.selector ||
            selector == Registry.activeCaseOf.selector ||
            selector == Registry.finalCaseOf.selector ||
            selector == Registry.exclusivityKeyOf.selector ||
            selector == Registry.objectKeyOf.selector ||
            selector == Registry.submitEvidence.selector ||
            selector == Registry.reportLead.selector
        ) return recordModule;
        if (
            selector == Registry.resolveFormal.selector ||
            selector == Registry.resolveEvidenced.selector ||
            selector == Registry.openJudgment.selector ||
            selector == Registry.recordJudgedFinding.selector
        ) return resolutionModule;
        if (
            selector == Registry.decide.selector ||
            selector == Registry.finalize.selector ||
            selector == Registry.expireDecision.selector ||
            selector == Registry.enforceDeadline.selector ||
            selector == Registry.requestReview.selector ||
            selector == Registry.answer.selector ||
            selector == Registry.applySilence.selector
        ) return decisionModule;
        if (
            selector == Registry.file.selector ||
            selector == Registry.fileAdvisory.selector ||
            selector == Registry.accept.selector ||
            selector == Registry.expireAcceptance.selector ||
            selector == Registry.withdraw.selector
        ) return filingModule;
        if (
            selector == Registry.bind.selector ||
            selector == Registry.revokeBinding.selector ||
            selector == Registry.getBinding.selector ||
            selector == Registry.isAuthorizedEffect.selector ||
            selector == Registry.isExecutor.selector ||
            selector == Registry.isBeneficiary.selector
        ) return bindingModule;
        return address(0);
    }

    function clock() external view returns (uint48) {
        return uint48(block.timestamp);
    }

    function CLOCK_MODE() external pure returns (string memory) {
        return "mode=timestamp";
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(Registry).interfaceId || interfaceId == type(IERC165).interfaceId;
    }
}
