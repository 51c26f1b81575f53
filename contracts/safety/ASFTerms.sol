// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ALL_RIGHTS, BindingInput} from "./ASFTypes.sol";

/// @dev What never changes about a binding, tightly packed. It is kept as code, which one read brings in whole, and a
/// field is unpacked only when it is asked for.
struct Terms {
    bytes packed;
}

using ASFTerms for Terms global;

library ASFTerms {
    uint256 private constant INTERVENERS_OFFSET = 295;
    uint256 private constant INTERVENER_BYTES = 21;

    /// @notice The terms of a binding that the caller adopts now. The getters below follow this order.
    function pack(BindingInput calldata input, uint8 level) internal view returns (bytes memory packed) {
        packed = abi.encodePacked(
            msg.sender,
            input.subjectKey,
            input.specRegistry,
            input.specId,
            input.scopeKey,
            input.parentBindingId
        );
        packed = abi.encodePacked(
            packed,
            input.version,
            input.enforcement,
            input.validFrom,
            input.validUntil,
            uint64(block.timestamp),
            level,
            input.contentHash,
            input.paramsHash,
            input.authorityRef
        );
        for (uint256 i = 0; i < input.interveners.length; ++i) {
            packed = abi.encodePacked(packed, input.interveners[i].account, input.interveners[i].rights);
        }
    }

    function adopter(Terms memory terms) internal pure returns (address) {
        return address(bytes20(_wordAt(terms, 0)));
    }

    function subjectKey(Terms memory terms) internal pure returns (bytes32) {
        return _wordAt(terms, 20);
    }

    function specRegistry(Terms memory terms) internal pure returns (address) {
        return address(bytes20(_wordAt(terms, 52)));
    }

    function specId(Terms memory terms) internal pure returns (bytes32) {
        return _wordAt(terms, 72);
    }

    function scopeKey(Terms memory terms) internal pure returns (bytes32) {
        return _wordAt(terms, 104);
    }

    function parentBindingId(Terms memory terms) internal pure returns (bytes32) {
        return _wordAt(terms, 136);
    }

    function version(Terms memory terms) internal pure returns (uint32) {
        return uint32(bytes4(_wordAt(terms, 168)));
    }

    function enforcement(Terms memory terms) internal pure returns (uint16) {
        return uint16(bytes2(_wordAt(terms, 172)));
    }

    function validFrom(Terms memory terms) internal pure returns (uint64) {
        return uint64(bytes8(_wordAt(terms, 174)));
    }

    function validUntil(Terms memory terms) internal pure returns (uint64) {
        return uint64(bytes8(_wordAt(terms, 182)));
    }

    function createdAt(Terms memory terms) internal pure returns (uint64) {
        return uint64(bytes8(_wordAt(terms, 190)));
    }

    function depth(Terms memory terms) internal pure returns (uint8) {
        return uint8(bytes1(_wordAt(terms, 198)));
    }

    function contentHash(Terms memory terms) internal pure returns (bytes32) {
        return _wordAt(terms, 199);
    }

    function paramsHash(Terms memory terms) internal pure returns (bytes32) {
        return _wordAt(terms, 231);
    }

    function authorityRef(Terms memory terms) internal pure returns (bytes32) {
        return _wordAt(terms, 263);
    }

    function intervenerCount(Terms memory terms) internal pure returns (uint256) {
        // `pack` always writes the fixed fields.
        unchecked {
            return (terms.packed.length - INTERVENERS_OFFSET) / INTERVENER_BYTES;
        }
    }

    function intervenerAt(Terms memory terms, uint256 index) internal pure returns (address account, uint8 rights) {
        // The index is below `intervenerCount`.
        unchecked {
            bytes32 word = _wordAt(terms, INTERVENERS_OFFSET + index * INTERVENER_BYTES);
            return (address(bytes20(word)), uint8(word[20]));
        }
    }

    /// @notice The rights that the binding gives to an intervener. The adopter is not one.
    function grantedTo(Terms memory terms, address account) internal pure returns (uint8) {
        uint256 count = intervenerCount(terms);
        for (uint256 i = 0; i < count; ++i) {
            (address intervener, uint8 rights) = intervenerAt(terms, i);
            if (intervener == account) return rights;
        }
        return 0;
    }

    function rightsOf(Terms memory terms, address account) internal pure returns (uint8) {
        return account == adopter(terms) ? ALL_RIGHTS : grantedTo(terms, account);
    }

    /// @dev The window opens no earlier than `createdAt`, but that is never in the future.
    function isEarly(Terms memory terms) internal view returns (bool) {
        return block.timestamp < validFrom(terms);
    }

    function isExpired(Terms memory terms) internal view returns (bool) {
        uint64 end = validUntil(terms);
        return end != 0 && block.timestamp >= end;
    }

    /// @dev Near the end the word runs past the data. Callers keep only the leading bytes that are theirs.
    function _wordAt(Terms memory terms, uint256 offset) private pure returns (bytes32 word) {
        bytes memory packed = terms.packed;
        assembly ("memory-safe") {
            word := mload(add(add(packed, 0x20), offset))
        }
    }
}
