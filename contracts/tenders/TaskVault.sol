// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC20, SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";

/// @notice Holds one tender's money and obeys only the task token. Each tender has a clone of it.
contract TaskVault {
    /// @dev Enough for a token transfer, or for a contract to record a receipt. Whoever needs more gets a credit.
    uint256 private constant PUSH_GAS = 200_000;

    address public immutable controller = msg.sender;

    error TaskVaultNotController(address caller);

    receive() external payable {}

    /// @notice Pays `amount` of `asset` (zero for the chain's currency), or reverts.
    function payout(address asset, address to, uint256 amount) external {
        if (msg.sender != controller && msg.sender != address(this)) revert TaskVaultNotController(msg.sender);

        if (asset == address(0)) Address.sendValue(payable(to), amount);
        else SafeERC20.safeTransfer(IERC20(asset), to, amount);
    }

    /// @notice Pays with limited gas, and says whether it did.
    /// @dev The payment is a call of its own, so a token that moves the money and then answers badly is rolled back.
    function tryPayout(address asset, address to, uint256 amount) external returns (bool) {
        if (msg.sender != controller) revert TaskVaultNotController(msg.sender);

        try this.payout{gas: PUSH_GAS}(asset, to, amount) {
            return true;
        } catch {
            return false;
        }
    }
}
