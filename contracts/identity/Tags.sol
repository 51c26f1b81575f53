// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../lib/CodeStore.sol";

/// @dev Tags are kept as code, where every use of one tag shares a single copy.
library Tags {
    /// @dev An empty filter lets every tag through.
    function passes(CodePointer tag, string memory filter) internal view returns (bool) {
        return bytes(filter).length == 0 || keccak256(tag.read()) == keccak256(bytes(filter));
    }
}
