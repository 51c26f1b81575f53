// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {IdentityCompanion} from "./IdentityCompanion.sol";
import {IValidationRegistry} from "./IValidationRegistry.sol";
import {Tags} from "./Tags.sol";

/// @notice The ERC-8004 Validation Registry that ERC-8419's bridge mirrors an agent's standing into.
contract ValidationRegistry8004 is IValidationRegistry, IdentityCompanion {
    using Tags for CodePointer;

    struct Validation {
        address validator;
        uint64 lastUpdate;
        bool answered;
        uint8 response;
        uint256 agentId;
        bytes32 responseHash;
        CodePointer tag;
    }

    uint8 private constant MAX_RESPONSE = 100;

    mapping(bytes32 requestHash => Validation) private _validations;
    mapping(uint256 agentId => bytes32[]) private _requestsOfAgent;
    mapping(address validator => bytes32[]) private _requestsOfValidator;

    error ValidationZeroValidator();
    error ValidationRequestExists(bytes32 requestHash);
    error ValidationNotAuthorized(address caller, uint256 agentId);
    error ValidationUnknownRequest(bytes32 requestHash);
    error ValidationNotValidator(address caller, bytes32 requestHash);
    error ValidationResponseTooHigh(uint8 response);

    constructor(address identityRegistry) IdentityCompanion(identityRegistry) {}

    function validationRequest(
        address validatorAddress,
        uint256 agentId,
        string calldata requestURI,
        bytes32 requestHash
    ) external {
        Validation storage validation = _validations[requestHash];
        if (validatorAddress == address(0)) revert ValidationZeroValidator();
        if (validation.validator != address(0)) revert ValidationRequestExists(requestHash);
        if (!_callerManages(agentId)) revert ValidationNotAuthorized(msg.sender, agentId);

        validation.validator = validatorAddress;
        validation.lastUpdate = uint64(block.timestamp);
        validation.agentId = agentId;
        _requestsOfAgent[agentId].push(requestHash);
        _requestsOfValidator[validatorAddress].push(requestHash);

        emit ValidationRequest(validatorAddress, agentId, requestURI, requestHash);
    }

    function validationResponse(
        bytes32 requestHash,
        uint8 response,
        string calldata responseURI,
        bytes32 responseHash,
        string calldata tag
    ) external {
        Validation storage validation = _validations[requestHash];
        if (validation.validator == address(0)) revert ValidationUnknownRequest(requestHash);
        if (validation.validator != msg.sender) revert ValidationNotValidator(msg.sender, requestHash);
        if (response > MAX_RESPONSE) revert ValidationResponseTooHigh(response);

        validation.lastUpdate = uint64(block.timestamp);
        validation.answered = true;
        validation.response = response;
        validation.responseHash = responseHash;
        validation.tag = CodeStore.write(bytes(tag));

        emit ValidationResponse(msg.sender, validation.agentId, requestHash, response, responseURI, responseHash, tag);
    }

    function getValidationStatus(
        bytes32 requestHash
    )
        external
        view
        returns (
            address validatorAddress,
            uint256 agentId,
            uint8 response,
            bytes32 responseHash,
            string memory tag,
            uint256 lastUpdate
        )
    {
        Validation storage found = _validations[requestHash];
        return (found.validator, found.agentId, found.response, found.responseHash, found.tag.text(), found.lastUpdate);
    }

    function getSummary(
        uint256 agentId,
        address[] calldata validatorAddresses,
        string calldata tag
    ) external view returns (uint64 count, uint8 averageResponse) {
        bytes32[] storage requests = _requestsOfAgent[agentId];
        string memory filter = tag;
        uint256 total;
        for (uint256 i; i < requests.length; ++i) {
            Validation storage validation = _validations[requests[i]];
            if (
                validation.answered &&
                _admits(validatorAddresses, validation.validator) &&
                validation.tag.passes(filter)
            ) {
                // Both grow by at most 100 for each request ever made.
                unchecked {
                    total += validation.response;
                    ++count;
                }
            }
        }
        if (count > 0) averageResponse = uint8(total / count);
    }

    function getAgentValidations(uint256 agentId) external view returns (bytes32[] memory requestHashes) {
        return _requestsOfAgent[agentId];
    }

    function getValidatorRequests(address validatorAddress) external view returns (bytes32[] memory requestHashes) {
        return _requestsOfValidator[validatorAddress];
    }

    function _admits(address[] calldata validators, address validator) private pure returns (bool) {
        for (uint256 i; i < validators.length; ++i) {
            if (validators[i] == validator) return true;
        }
        return validators.length == 0;
    }
}
