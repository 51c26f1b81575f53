// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Address} from "@openzeppelin/contracts/utils/Address.sol";

/// @dev A source, method or party that answers as a test has told it to, and refuses any other call, or ether.
contract ScriptedCounterpart {
    mapping(bytes32 requestHash => bytes) private _replies;
    bytes private _callback;

    error Unscripted();

    /// @param request A whole call, or a selector for all calls of that function.
    function script(bytes calldata request, bytes calldata reply) external {
        _replies[keccak256(request)] = reply;
    }

    /// @dev From now on it makes this call to whoever calls it, before it answers.
    function scriptCallback(bytes calldata callback) external {
        _callback = callback;
    }

    fallback(bytes calldata request) external returns (bytes memory reply) {
        if (_callback.length != 0) Address.functionCall(msg.sender, _callback);
        reply = _replies[keccak256(request)];
        if (reply.length == 0) reply = _replies[keccak256(abi.encodePacked(msg.sig))];
        if (reply.length == 0) revert Unscripted();
    }
}
