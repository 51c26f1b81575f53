// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice Reads a stranger's contract without ever reverting, however it fails and whatever it returns.
library AnchorViews {
    /// @notice Calls a view of one argument and gives word `index` of its answer, or false and zero if there is none.
    /// @dev Assembly copies that word alone, so an enormous answer cannot use up the caller's gas.
    function tryWord(
        address target,
        bytes4 selector,
        bytes32 argument,
        uint256 index
    ) internal view returns (bool answered, bytes32 word) {
        assembly ("memory-safe") {
            mstore(0, selector)
            mstore(4, argument)
            answered := staticcall(gas(), target, 0, 36, 0, 0)

            let offset := shl(5, index)
            answered := and(answered, gt(returndatasize(), add(offset, 31)))
            if answered {
                returndatacopy(0, offset, 32)
                word := mload(0)
            }
        }
    }

    /// @notice The same, where a failure may pass for zero.
    function wordOrZero(
        address target,
        bytes4 selector,
        bytes32 argument,
        uint256 index
    ) internal view returns (bytes32 word) {
        (, word) = tryWord(target, selector, argument, index);
    }
}
