// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ShortString, ShortStrings} from "@openzeppelin/contracts/utils/ShortStrings.sol";
import {CodePointer, CodeStore} from "./CodeStore.sol";

/// @dev One slot that stands for any bytes. Its last byte is their length or, if they did not fit, `IN_CODE`.
type StoredBytes is bytes32;

using SlotOrCode for StoredBytes global;

/// @notice For values that are often short. Up to 31 bytes stay in the slot that a pointer would have filled anyway,
/// which spares the price of a new contract.
library SlotOrCode {
    uint8 private constant IN_CODE = 0xff;

    function write(bytes memory data) internal returns (StoredBytes) {
        if (data.length < 32) return StoredBytes.wrap(ShortString.unwrap(ShortStrings.toShortString(string(data))));

        bytes20 pointer = bytes20(CodePointer.unwrap(CodeStore.write(data)));
        return StoredBytes.wrap(bytes32(pointer) | bytes32(uint256(IN_CODE)));
    }

    function read(StoredBytes stored) internal view returns (bytes memory) {
        bytes32 word = StoredBytes.unwrap(stored);
        if (uint8(word[31]) == IN_CODE) return CodePointer.wrap(address(bytes20(word))).read();
        return bytes(ShortStrings.toString(ShortString.wrap(word)));
    }
}
