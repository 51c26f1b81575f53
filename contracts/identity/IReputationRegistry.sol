// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IIdentityCompanion} from "./IIdentityRegistry.sol";

/// @notice ERC-8004's record of what clients say of agents: signed fixed-point values, each with two optional tags.
/// @dev Anyone can make addresses to praise an agent from, so read only the clients that you have reason to trust.
/// In every view an empty tag filters nothing.
interface IReputationRegistry is IIdentityCompanion {
    event NewFeedback(
        uint256 indexed agentId,
        address indexed clientAddress,
        uint64 feedbackIndex,
        int128 value,
        uint8 valueDecimals,
        string indexed indexedTag1,
        string tag1,
        string tag2,
        string endpoint,
        string feedbackURI,
        bytes32 feedbackHash
    );
    event FeedbackRevoked(uint256 indexed agentId, address indexed clientAddress, uint64 indexed feedbackIndex);
    event ResponseAppended(
        uint256 indexed agentId,
        address indexed clientAddress,
        uint64 feedbackIndex,
        address indexed responder,
        string responseURI,
        bytes32 responseHash
    );

    /// @notice Records the caller's next feedback on an agent, counted from 1. The agent's own addresses may not.
    /// @dev The endpoint, the URI and the hash are only logged.
    /// @param value At most 10^38 either side of zero.
    /// @param valueDecimals At most 18.
    function giveFeedback(
        uint256 agentId,
        int128 value,
        uint8 valueDecimals,
        string calldata tag1,
        string calldata tag2,
        string calldata endpoint,
        string calldata feedbackURI,
        bytes32 feedbackHash
    ) external;

    /// @notice Withdraws one of the caller's own items, for good.
    function revokeFeedback(uint256 agentId, uint64 feedbackIndex) external;

    /// @notice Comments on an item, revoked or not. Anyone may, any number of times.
    function appendResponse(
        uint256 agentId,
        address clientAddress,
        uint64 feedbackIndex,
        string calldata responseURI,
        bytes32 responseHash
    ) external;

    /// @notice The mean of these clients' unrevoked items, rounded toward zero.
    /// @return count How many items it covers.
    /// @return summaryValue The mean.
    /// @return summaryValueDecimals The items' most common precision (the lowest on a tie), or less if the mean needs the room.
    function getSummary(
        uint256 agentId,
        address[] calldata clientAddresses,
        string calldata tag1,
        string calldata tag2
    ) external view returns (uint64 count, int128 summaryValue, uint8 summaryValueDecimals);

    function readFeedback(
        uint256 agentId,
        address clientAddress,
        uint64 feedbackIndex
    ) external view returns (int128 value, uint8 valueDecimals, string memory tag1, string memory tag2, bool isRevoked);

    /// @notice The matching items, client by client. An empty list of clients means all of them.
    function readAllFeedback(
        uint256 agentId,
        address[] calldata clientAddresses,
        string calldata tag1,
        string calldata tag2,
        bool includeRevoked
    )
        external
        view
        returns (
            address[] memory clients,
            uint64[] memory feedbackIndexes,
            int128[] memory values,
            uint8[] memory valueDecimals,
            string[] memory tag1s,
            string[] memory tag2s,
            bool[] memory revokedStatuses
        );

    /// @notice Counts responses. A zero client, a zero index and an empty list each mean "all".
    function getResponseCount(
        uint256 agentId,
        address clientAddress,
        uint64 feedbackIndex,
        address[] calldata responders
    ) external view returns (uint64 count);

    /// @notice Everyone who has given the agent feedback, in the order that they first did.
    function getClients(uint256 agentId) external view returns (address[] memory);

    function getLastIndex(uint256 agentId, address clientAddress) external view returns (uint64);
}
