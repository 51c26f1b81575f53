// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @dev A verifier whose answer is the proof's own bytes.
contract EchoVerifier {
    fallback(bytes calldata data) external returns (bytes memory proof) {
        (, , , proof) = abi.decode(data[4:], (bytes32, bytes32, bytes, bytes));
    }
}

/// @dev Gives one answer to every call, whatever was asked. With no answer set, it uses up its gas.
contract FixedAnswer {
    bytes private _answer;

    function set(bytes calldata answer) external {
        _answer = answer;
    }

    fallback(bytes calldata) external returns (bytes memory) {
        while (_answer.length == 0) {}
        return _answer;
    }
}

/// @dev An assertion registry that resolves to a level that its scheme does not declare.
contract OverreachingRegistry {
    function resultDomain(bytes32) external pure returns (uint8, uint256) {
        return (0, 3);
    }

    fallback(bytes calldata) external returns (bytes memory) {
        return abi.encode(2, 0, 1);
    }
}
