// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {IdentityCompanion} from "./IdentityCompanion.sol";
import {IIdentityRegistry} from "./IIdentityRegistry.sol";
import {IReputationRegistry} from "./IReputationRegistry.sol";
import {Tags} from "./Tags.sol";

/// @notice A local ERC-8004 Reputation Registry, for chains without the official one.
contract ReputationRegistry is IReputationRegistry, IdentityCompanion {
    using Tags for CodePointer;

    struct Feedback {
        int128 value;
        uint8 decimals;
        bool revoked;
        CodePointer tag1;
        CodePointer tag2;
    }

    /// @dev One item, with where it is filed.
    struct Found {
        address client;
        uint64 index;
        Feedback feedback;
    }

    uint8 private constant MAX_DECIMALS = 18;
    int128 private constant MAX_VALUE = 1e38;

    mapping(uint256 agentId => address[]) private _clients;
    mapping(uint256 agentId => mapping(address client => Feedback[])) private _feedback;
    /// @dev Who answered each item, once for each response.
    mapping(uint256 agentId => mapping(address client => mapping(uint256 index => address[]))) private _responders;

    error ReputationTooManyDecimals(uint8 valueDecimals);
    error ReputationValueTooLarge(int128 value);
    error ReputationSelfFeedback(address client, uint256 agentId);
    error ReputationUnknownFeedback(uint256 agentId, address client, uint64 feedbackIndex);
    error ReputationAlreadyRevoked(uint256 agentId, uint64 feedbackIndex);
    error ReputationEmptyResponseURI();
    error ReputationClientsRequired();

    constructor(address identityRegistry) IdentityCompanion(identityRegistry) {}

    // Writes

    function giveFeedback(
        uint256 agentId,
        int128 value,
        uint8 valueDecimals,
        string memory tag1,
        string memory tag2,
        string memory endpoint,
        string memory feedbackURI,
        bytes32 feedbackHash
    ) external {
        if (valueDecimals > MAX_DECIMALS) revert ReputationTooManyDecimals(valueDecimals);
        if (value > MAX_VALUE || value < -MAX_VALUE) revert ReputationValueTooLarge(value);
        if (_callerManages(agentId) || IIdentityRegistry(_identityRegistry).getAgentWallet(agentId) == msg.sender) {
            revert ReputationSelfFeedback(msg.sender, agentId);
        }

        Feedback[] storage given = _feedback[agentId][msg.sender];
        if (given.length == 0) _clients[agentId].push(msg.sender);
        given.push(Feedback(value, valueDecimals, false, CodeStore.write(bytes(tag1)), CodeStore.write(bytes(tag2))));

        emit NewFeedback(
            agentId,
            msg.sender,
            uint64(given.length),
            value,
            valueDecimals,
            tag1,
            tag1,
            tag2,
            endpoint,
            feedbackURI,
            feedbackHash
        );
    }

    function revokeFeedback(uint256 agentId, uint64 feedbackIndex) external {
        Feedback storage feedback = _existing(agentId, msg.sender, feedbackIndex);
        if (feedback.revoked) revert ReputationAlreadyRevoked(agentId, feedbackIndex);

        feedback.revoked = true;
        emit FeedbackRevoked(agentId, msg.sender, feedbackIndex);
    }

    function appendResponse(
        uint256 agentId,
        address clientAddress,
        uint64 feedbackIndex,
        string memory responseURI,
        bytes32 responseHash
    ) external {
        _existing(agentId, clientAddress, feedbackIndex);
        if (bytes(responseURI).length == 0) revert ReputationEmptyResponseURI();

        _responders[agentId][clientAddress][feedbackIndex].push(msg.sender);
        emit ResponseAppended(agentId, clientAddress, feedbackIndex, msg.sender, responseURI, responseHash);
    }

    // Views

    function getSummary(
        uint256 agentId,
        address[] memory clientAddresses,
        string memory tag1,
        string memory tag2
    ) external view returns (uint64 count, int128 summaryValue, uint8 summaryValueDecimals) {
        if (clientAddresses.length == 0) revert ReputationClientsRequired();

        Found[] memory found = _select(agentId, clientAddresses, tag1, tag2, false);
        count = uint64(found.length);
        if (count > 0) (summaryValue, summaryValueDecimals) = _mean(found);
    }

    function readFeedback(
        uint256 agentId,
        address clientAddress,
        uint64 feedbackIndex
    )
        external
        view
        returns (int128 value, uint8 valueDecimals, string memory tag1, string memory tag2, bool isRevoked)
    {
        Feedback storage feedback = _existing(agentId, clientAddress, feedbackIndex);
        return (feedback.value, feedback.decimals, feedback.tag1.text(), feedback.tag2.text(), feedback.revoked);
    }

    function readAllFeedback(
        uint256 agentId,
        address[] memory clientAddresses,
        string memory tag1,
        string memory tag2,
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
        )
    {
        if (clientAddresses.length == 0) clientAddresses = getClients(agentId);
        Found[] memory found = _select(agentId, clientAddresses, tag1, tag2, includeRevoked);

        clients = new address[](found.length);
        feedbackIndexes = new uint64[](found.length);
        values = new int128[](found.length);
        valueDecimals = new uint8[](found.length);
        tag1s = new string[](found.length);
        tag2s = new string[](found.length);
        revokedStatuses = new bool[](found.length);
        for (uint256 i; i < found.length; ++i) {
            Found memory item = found[i];
            clients[i] = item.client;
            feedbackIndexes[i] = item.index;
            values[i] = item.feedback.value;
            valueDecimals[i] = item.feedback.decimals;
            tag1s[i] = item.feedback.tag1.text();
            tag2s[i] = item.feedback.tag2.text();
            revokedStatuses[i] = item.feedback.revoked;
        }
    }

    function getResponseCount(
        uint256 agentId,
        address clientAddress,
        uint64 feedbackIndex,
        address[] memory responders
    ) external view returns (uint64 count) {
        if (clientAddress != address(0)) return _countResponses(agentId, clientAddress, feedbackIndex, responders);

        address[] memory clients = getClients(agentId);
        for (uint256 i; i < clients.length; ++i) count += _countResponses(agentId, clients[i], 0, responders);
    }

    function getClients(uint256 agentId) public view returns (address[] memory) {
        return _clients[agentId];
    }

    function getLastIndex(uint256 agentId, address clientAddress) public view returns (uint64) {
        return uint64(_feedback[agentId][clientAddress].length);
    }

    /// @notice The official version that this follows, marked so that no client takes it for the official registry.
    function getVersion() external pure returns (string memory) {
        return "2.0.0+local";
    }

    // Internals

    function _existing(uint256 agentId, address client, uint64 index) private view returns (Feedback storage) {
        Feedback[] storage given = _feedback[agentId][client];
        if (index == 0 || index > given.length) revert ReputationUnknownFeedback(agentId, client, index);
        return given[index - 1];
    }

    function _select(
        uint256 agentId,
        address[] memory clients,
        string memory tag1,
        string memory tag2,
        bool includeRevoked
    ) private view returns (Found[] memory found) {
        uint256 most;
        for (uint256 i; i < clients.length; ++i) most += getLastIndex(agentId, clients[i]);
        found = new Found[](most);

        uint256 count;
        for (uint256 i; i < clients.length; ++i) {
            Feedback[] storage given = _feedback[agentId][clients[i]];
            for (uint64 j; j < given.length; ++j) {
                Feedback memory feedback = given[j];
                if ((includeRevoked || !feedback.revoked) && feedback.tag1.passes(tag1) && feedback.tag2.passes(tag2)) {
                    found[count++] = Found(clients[i], j + 1, feedback);
                }
            }
        }

        // Solidity cannot shorten an array in memory.
        assembly ("memory-safe") {
            mstore(found, count)
        }
    }

    function _mean(Found[] memory found) private pure returns (int128 value, uint8 decimals) {
        uint256[MAX_DECIMALS + 1] memory uses;
        int256 sum;
        for (uint256 i; i < found.length; ++i) {
            Feedback memory feedback = found[i].feedback;
            sum += feedback.value * _scaleFrom(feedback.decimals);
            ++uses[feedback.decimals];
        }
        for (uint8 candidate = 1; candidate <= MAX_DECIMALS; ++candidate) {
            if (uses[candidate] > uses[decimals]) decimals = candidate;
        }

        // A mean of large and of precise values may not fit. With no decimals it always does, as each value did.
        int256 mean = sum / int256(found.length) / _scaleFrom(decimals);
        for (; mean != int128(mean); --decimals) mean /= 10;
        value = int128(mean);
    }

    function _scaleFrom(uint8 decimals) private pure returns (int256) {
        // Decimals were checked on the way in, so this is 10^18 at most.
        unchecked {
            return int256(10) ** (MAX_DECIMALS - decimals);
        }
    }

    /// @dev Index 0 stands for all of the client's items.
    function _countResponses(
        uint256 agentId,
        address client,
        uint256 index,
        address[] memory responders
    ) private view returns (uint64 count) {
        (uint256 first, uint256 last) = index == 0 ? (1, uint256(getLastIndex(agentId, client))) : (index, index);
        for (uint256 i = first; i <= last; ++i) count += _countAmong(_responders[agentId][client][i], responders);
    }

    function _countAmong(address[] storage responses, address[] memory responders) private view returns (uint64 count) {
        if (responders.length == 0) return uint64(responses.length);

        for (uint256 i; i < responses.length; ++i) {
            for (uint256 j; j < responders.length; ++j) {
                if (responses[i] == responders[j]) ++count;
            }
        }
    }
}
