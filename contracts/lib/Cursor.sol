// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "./CodeStore.sol";

/// @dev A place in a record that was written to the CodeStore with `abi.encodePacked`.
struct Cursor {
    CodePointer record;
    uint256 offset;
}

using Cursors for Cursor global;

/// @notice Reads a packed record field by field, without loading the rest of it. An empty record reads as zeros.
library Cursors {
    /// @notice The next `size` bytes, at most 32, as a number.
    function take(Cursor memory cursor, uint256 size) internal view returns (uint256 value) {
        (CodePointer record, uint256 offset) = (cursor.record, cursor.offset);
        assembly ("memory-safe") {
            // The data begins after the STOP byte. Copy a whole word, and drop what belongs to later fields.
            extcodecopy(record, 0, add(offset, 1), 32)
            value := shr(sub(256, mul(size, 8)), mload(0))
            mstore(add(cursor, 32), add(offset, size))
        }
    }

    function takeWord(Cursor memory cursor) internal view returns (bytes32) {
        return bytes32(cursor.take(32));
    }

    function takeAddress(Cursor memory cursor) internal view returns (address) {
        return address(uint160(cursor.take(20)));
    }
}
