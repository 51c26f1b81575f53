// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice An eligibility module that misbehaves on demand.
contract MoodyEligibility {
    enum Mood {
        YES,
        NO,
        REVERT,
        NOT_BOOLEAN,
        TWO_WORDS,
        BURN_GAS
    }

    Mood public mood;

    function setMood(Mood next) external {
        mood = next;
    }

    function isEligible(bytes32, bytes32, address) external view returns (uint256) {
        assert(mood != Mood.REVERT);
        while (mood == Mood.BURN_GAS) {}
        if (mood == Mood.TWO_WORDS) {
            assembly {
                mstore(0, 1)
                return(0, 64)
            }
        }
        return
            mood == Mood.NOT_BOOLEAN
                ? 2
                : mood == Mood.YES
                    ? 1
                    : 0;
    }
}

/// @notice Knows one dataset, at id 1, whose digest is 1 and whose digest kind is 2.
contract OneDatasetAdapter {
    bytes32 public constant kind = keccak256("sai.resource.dataset"); // solhint-disable-line const-name-snakecase

    function exists(uint256, address, uint256 id) external pure returns (bool) {
        return id == 1;
    }

    function digestOf(uint256, address, uint256) external pure returns (uint256, uint256) {
        return (1, 2);
    }
}

/// @notice A contract account that takes the digest itself as its signature.
contract EchoSigner {
    function isValidSignature(bytes32 digest, bytes calldata signature) external pure returns (bytes4) {
        return digest == bytes32(signature) ? msg.sig : bytes4(0);
    }
}
