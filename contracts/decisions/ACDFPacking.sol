// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

/// @notice Strips the padding from ABI-encoded records, so that they are cheap to keep as code.
/// @dev A packed record is its length in two bytes, then each word as a count of its significant bytes and those
/// bytes. Records can be laid end to end and read back by position.
library ACDFPacking {
    /// @dev A record too long for its two length bytes is also too long for `CodeStore`, which refuses it.
    function pack(bytes memory encoded) internal pure returns (bytes memory record) {
        record = new bytes(2 + (encoded.length / 32) * 33);

        uint256 end = 2;
        for (uint256 offset = 0; offset < encoded.length; offset += 32) {
            uint256 word;
            assembly ("memory-safe") {
                word := mload(add(add(encoded, 0x20), offset))
            }
            uint256 size = word == 0 ? 0 : Math.log256(word) + 1;
            assembly ("memory-safe") {
                let cursor := add(add(record, 0x20), end)
                mstore8(cursor, size)
                mstore(add(cursor, 1), shl(sub(256, shl(3, size)), word))
                end := add(end, add(size, 1))
            }
        }

        record[0] = bytes1(uint8(end >> 8));
        record[1] = bytes1(uint8(end));
        assembly ("memory-safe") {
            mstore(record, end)
        }
    }

    /// @notice The ABI encoding of the record at `index`, which must exist.
    function unpack(bytes memory records, uint256 index) internal pure returns (bytes memory encoded) {
        assembly ("memory-safe") {
            let cursor := add(records, 0x20)
            for {} index {
                index := sub(index, 1)
            } {
                cursor := add(cursor, shr(240, mload(cursor)))
            }
            let end := add(cursor, shr(240, mload(cursor)))

            // The number of words is not known beforehand, so they are written first and allocated afterwards.
            encoded := mload(0x40)
            let next := add(encoded, 0x20)
            for {
                cursor := add(cursor, 2)
            } lt(cursor, end) {
                next := add(next, 0x20)
            } {
                let size := byte(0, mload(cursor))
                mstore(next, shr(sub(256, shl(3, size)), mload(add(cursor, 1))))
                cursor := add(cursor, add(size, 1))
            }
            mstore(encoded, sub(next, add(encoded, 0x20)))
            mstore(0x40, next)
        }
    }
}
