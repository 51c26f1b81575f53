// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice Answers each call with the bytes that it was given for that selector, and reverts where it has none.
/// It stands for a token or a signer that misbehaves.
contract ScriptedAnswersMock {
    mapping(bytes4 selector => bytes) private _answers;

    error NoAnswer();

    function script(bytes4 selector, bytes calldata answer) external {
        _answers[selector] = answer;
    }

    fallback(bytes calldata) external returns (bytes memory answer) {
        answer = _answers[msg.sig];
        if (answer.length == 0) revert NoAnswer();
    }
}
