// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IIdentityCompanion} from "./IIdentityRegistry.sol";

/// @notice ERC-8004's record of validations: an agent asks a validator of its choice to score a piece of work.
/// @dev An agent may name itself, so a score means something only from a validator that the reader trusts.
interface IValidationRegistry is IIdentityCompanion {
    event ValidationRequest(
        address indexed validatorAddress,
        uint256 indexed agentId,
        string requestURI,
        bytes32 indexed requestHash
    );
    event ValidationResponse(
        address indexed validatorAddress,
        uint256 indexed agentId,
        bytes32 indexed requestHash,
        uint8 response,
        string responseURI,
        bytes32 responseHash,
        string tag
    );

    /// @notice Asks for a validation. Only someone who manages the agent may.
    /// @param requestHash The keccak-256 of the payload. It is the request's id, unique over all agents.
    function validationRequest(
        address validatorAddress,
        uint256 agentId,
        string calldata requestURI,
        bytes32 requestHash
    ) external;

    /// @notice Answers a request, or replaces the last answer. Only the named validator may.
    /// @param response From 0 (failed) to 100 (passed).
    function validationResponse(
        bytes32 requestHash,
        uint8 response,
        string calldata responseURI,
        bytes32 responseHash,
        string calldata tag
    ) external;

    /// @notice The latest answer. An unanswered request reads as 0; an unknown one has no validator.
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
        );

    /// @notice The mean of the answered requests, rounded down. An empty list or tag filters nothing.
    function getSummary(
        uint256 agentId,
        address[] calldata validatorAddresses,
        string calldata tag
    ) external view returns (uint64 count, uint8 averageResponse);

    function getAgentValidations(uint256 agentId) external view returns (bytes32[] memory requestHashes);

    function getValidatorRequests(address validatorAddress) external view returns (bytes32[] memory requestHashes);
}
