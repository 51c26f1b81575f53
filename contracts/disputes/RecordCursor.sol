// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../lib/CodeStore.sol";

/// @dev A position in a record that was written with `abi.encodePacked` and kept by `CodeStore`.
struct Cursor {
    CodePointer record;
    uint256 offset;
}

using RecordCursor for Cursor global;

/// @notice Reads a packed record field by field. A record that does not exist reads as zeros.
library RecordCursor {
    /// @notice The next `size` bytes, 32 at most, as a number.
    function take(Cursor memory cursor, uint256 size) internal view returns (uint256 value) {
        (CodePointer record, uint256 offset) = (cursor.record, cursor.offset);
        assembly ("memory-safe") {
            // Copies one word into scratch space, skipping the STOP byte in front of the record.
            extcodecopy(record, 0, add(offset, 1), 32)
            value := shr(sub(256, mul(size, 8)), mload(0))
            offset := add(offset, size)
        }
        cursor.offset = offset;
    }

    function word(Cursor memory cursor) internal view returns (bytes32) {
        return bytes32(cursor.take(32));
    }

    function account(Cursor memory cursor) internal view returns (address) {
        return address(uint160(cursor.take(20)));
    }
}
