// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @dev Where some immutable bytes are kept. It packs like an address, and zero holds the empty string.
type CodePointer is address;

using CodeStore for CodePointer global;

/// @notice Keeps documents and write-once records as contract code, at a third of the price of storage slots.
library CodeStore {
    /// @dev A contract's size limit, less the STOP byte that keeps the data from running.
    uint256 internal constant MAX_LENGTH = 24_575;

    error CodeStoreTooLong(uint256 length, uint256 maxLength);
    error CodeStoreWriteFailed();

    /// @notice Stores `data`. The address follows from the content, so storing the same bytes again is nearly free.
    function write(bytes memory data) internal returns (CodePointer) {
        uint256 length = data.length;
        if (length == 0) return CodePointer.wrap(address(0));
        if (length > MAX_LENGTH) revert CodeStoreTooLong(length, MAX_LENGTH);

        address pointer;
        assembly ("memory-safe") {
            // The creation code borrows the length word in front of the data:
            // PUSH2 size, DUP1, PUSH1 10, PUSH0, CODECOPY, PUSH0, RETURN, then the leading STOP.
            mstore(data, or(0x61000080600a5f395ff300, shl(64, add(length, 1))))
            let code := add(data, 21)
            let size := add(length, 11)

            let scratch := mload(0x40)
            mstore(scratch, or(shl(160, 0xff), address()))
            mstore(add(scratch, 0x20), 0)
            mstore(add(scratch, 0x40), keccak256(code, size))
            pointer := shr(96, shl(96, keccak256(add(scratch, 11), 85)))

            if iszero(extcodesize(pointer)) {
                pointer := create2(0, code, size, 0)
            }
            mstore(data, length)
        }
        if (pointer == address(0)) revert CodeStoreWriteFailed();
        return CodePointer.wrap(pointer);
    }

    function read(CodePointer pointer) internal view returns (bytes memory data) {
        if (pointer.isEmpty()) return data;

        data = new bytes(CodePointer.unwrap(pointer).code.length - 1);
        assembly ("memory-safe") {
            extcodecopy(pointer, add(data, 0x20), 1, mload(data))
        }
    }

    function text(CodePointer pointer) internal view returns (string memory) {
        return string(pointer.read());
    }

    function isEmpty(CodePointer pointer) internal pure returns (bool) {
        return CodePointer.unwrap(pointer) == address(0);
    }
}
