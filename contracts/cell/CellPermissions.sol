// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ALL_FLAGS} from "./CellTypes.sol";

/// @dev The flags of each (target, selector) pair. A target's entries fill its pages from the low bits up, seven to a
/// slot, so that opening a contract costs about one slot and a lookup about one read. An entry is 36 bits: the
/// selector, a bit that marks it as taken, and the three flags. Entries are never removed.
struct PermissionTable {
    mapping(address target => mapping(uint256 page => uint256 entries)) pages;
}

using CellPermissions for PermissionTable global;

library CellPermissions {
    uint256 private constant ENTRY_BITS = 36;
    uint256 private constant PAGE_BITS = 7 * ENTRY_BITS;
    uint256 private constant TAKEN = 8;
    uint256 private constant KEY_MASK = 0xffffffff8;

    function flagsOf(PermissionTable storage table, address target, bytes4 selector) internal view returns (uint8) {
        (, uint256 entries, uint256 shift) = _find(table, target, _keyOf(selector));
        return uint8(entries >> shift) & ALL_FLAGS;
    }

    /// @notice Raises or lowers some of a pair's flags, and leaves the others.
    function set(PermissionTable storage table, address target, bytes4 selector, uint8 flags, bool enabled) internal {
        uint256 key = _keyOf(selector);
        (uint256 page, uint256 entries, uint256 shift) = _find(table, target, key);
        uint256 bits = uint256(flags & ALL_FLAGS) << shift;
        table.pages[target][page] = enabled ? entries | (key << shift) | bits : entries & ~bits;
    }

    /// @dev Where the entry is, or else the first free place.
    function _find(
        PermissionTable storage table,
        address target,
        uint256 key
    ) private view returns (uint256 page, uint256 entries, uint256 shift) {
        // Both counters are bounded by what storage can hold.
        unchecked {
            for (; ; ++page) {
                entries = table.pages[target][page];
                for (shift = 0; shift < PAGE_BITS; shift += ENTRY_BITS) {
                    uint256 found = (entries >> shift) & KEY_MASK;
                    if (found == key || found == 0) return (page, entries, shift);
                }
            }
        }
    }

    function _keyOf(bytes4 selector) private pure returns (uint256) {
        return (uint256(uint32(selector)) << 4) | TAKEN;
    }
}
