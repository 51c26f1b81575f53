// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

interface IMockedAgents {
    function register() external returns (uint256);

    function transferFrom(address from, address to, uint256 tokenId) external;
}

/// @dev A contract wallet that agrees to one digest.
contract ConsentingWalletMock {
    bytes32 private _agreed;

    function agree(bytes32 digest) external {
        _agreed = digest;
    }

    function isValidSignature(bytes32 digest, bytes calldata) external view returns (bytes4) {
        return digest == _agreed ? this.isValidSignature.selector : bytes4(0);
    }

    /// @dev Fails, as this contract does not accept ERC-721 tokens.
    function register(IMockedAgents registry) external {
        registry.register();
    }
}

/// @dev Hands its new agent on from inside the mint's callback.
contract ForwardingReceiverMock {
    address private _heir;

    function registerFor(IMockedAgents registry, address heir) external {
        _heir = heir;
        registry.register();
    }

    function onERC721Received(address, address, uint256 agentId, bytes calldata) external returns (bytes4) {
        IMockedAgents(msg.sender).transferFrom(address(this), _heir, agentId);
        return this.onERC721Received.selector;
    }
}

/// @dev An identity registry that gives any answer it is told to, at any price.
contract ScriptedIdentityMock {
    struct Script {
        bytes32 word;
        uint256 length;
        uint256 gasToBurn;
        bool reverts;
    }

    mapping(bytes4 selector => mapping(uint256 agentId => Script)) private _scripts;

    function script(bytes4 selector, uint256 agentId, Script calldata answer) external {
        _scripts[selector][agentId] = answer;
    }

    fallback() external {
        Script memory answer = _scripts[msg.sig][uint256(bytes32(msg.data[4:]))];
        uint256 start = gasleft();
        while (start - gasleft() < answer.gasToBurn) {}

        (bytes32 word, uint256 length, bool reverts) = (answer.word, answer.length, answer.reverts);
        assembly ("memory-safe") {
            mstore(0, word)
            if reverts {
                revert(0, length)
            }
            return(0, length)
        }
    }
}
