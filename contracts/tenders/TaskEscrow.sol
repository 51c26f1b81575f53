// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC20, SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {TaskVault} from "./TaskVault.sol";

/// @dev One tender's money, and the books that say whose it is. The vault's balance is always
/// credits (earned but not delivered) + pool (the funders') + gifts (the rest).
struct Escrow {
    TaskVault vault;
    /// @dev Funders' money that is not yet spent.
    uint128 pool;
    /// @dev The sum of the contributions that are not yet reclaimed.
    uint128 outstanding;
    /// @dev `pool` and `outstanding` at the first refund, so that the order of funders changes no share.
    uint128 refundPool;
    uint128 refundBase;
    uint256 totalCredits;
    mapping(address funder => uint256) contributions;
    mapping(address fulfiller => uint256) credits;
}

using TaskEscrow for Escrow global;

/// @notice Moves a tender's money and keeps its books. Who may do what, and when, is the task token's business.
library TaskEscrow {
    error TaskWrongValue(uint256 expected, uint256 sent);
    error TaskNothingReceived();
    error TaskEscrowTooLow(uint256 available, uint256 reward);
    error TaskNothingToWithdraw(address account);

    /// @notice Takes the caller's money into the vault, and counts what really arrived.
    function deposit(
        Escrow storage self,
        address asset,
        uint256 amount
    ) internal returns (uint256 received, uint256 newBalance) {
        uint256 expectedValue = asset == address(0) ? amount : 0;
        if (msg.value != expectedValue) revert TaskWrongValue(expectedValue, msg.value);

        uint256 oldBalance = self.balance(asset);
        if (asset == address(0)) Address.sendValue(payable(self.vault), amount);
        else SafeERC20.safeTransferFrom(IERC20(asset), msg.sender, address(self.vault), amount);
        newBalance = self.balance(asset);
        if (newBalance <= oldBalance) revert TaskNothingReceived();

        received = newBalance - oldBalance;
        self.outstanding = SafeCast.toUint128(self.outstanding + received);
        self.pool += uint128(received);
        self.contributions[msg.sender] += received;
    }

    /// @notice Pays a reward, out of gifts first. If it cannot be delivered it stays in the vault as a credit.
    function payReward(
        Escrow storage self,
        address asset,
        address fulfiller,
        uint256 reward
    ) internal returns (bool delivered) {
        uint256 funds = self.available(asset);
        if (funds < reward) revert TaskEscrowTooLow(funds, reward);

        self.pool = uint128(Math.min(self.pool, funds - reward));

        delivered = self.vault.tryPayout(asset, fulfiller, reward);
        if (!delivered) {
            self.credits[fulfiller] += reward;
            self.totalCredits += reward;
        }
    }

    function payCredit(Escrow storage self, address asset, address account) internal returns (uint256 amount) {
        amount = self.credits[account];
        if (amount == 0) revert TaskNothingToWithdraw(account);

        self.credits[account] = 0;
        self.totalCredits -= amount;

        _pay(self, asset, account, amount);
    }

    /// @notice Pays a funder its share of the pool, rounded down. The last refund leaves the dust to the residual.
    function payRefund(Escrow storage self, address asset, address funder) internal returns (uint256 amount) {
        uint256 contribution = self.contributions[funder];
        if (contribution == 0) revert TaskNothingToWithdraw(funder);

        uint128 pool = uint128(Math.min(self.pool, self.available(asset)));
        if (self.refundBase == 0) (self.refundPool, self.refundBase) = (pool, self.outstanding);
        amount = Math.min((contribution * self.refundPool) / self.refundBase, pool);

        self.contributions[funder] = 0;
        self.outstanding -= uint128(contribution);
        self.pool = self.outstanding == 0 ? 0 : pool - uint128(amount);

        if (amount != 0) _pay(self, asset, funder, amount);
    }

    /// @notice Pays out what belongs to neither a funder nor a fulfiller.
    function payResidual(Escrow storage self, address asset, address owner) internal returns (uint256 amount) {
        amount = Math.saturatingSub(self.available(asset), self.pool);
        if (amount == 0) revert TaskNothingToWithdraw(owner);

        _pay(self, asset, owner, amount);
    }

    function balance(Escrow storage self, address asset) internal view returns (uint256) {
        address vault = address(self.vault);
        return asset == address(0) ? vault.balance : IERC20(asset).balanceOf(vault);
    }

    /// @notice What the vault holds that nobody has earned yet.
    function available(Escrow storage self, address asset) internal view returns (uint256) {
        return Math.saturatingSub(self.balance(asset), self.totalCredits);
    }

    function _pay(Escrow storage self, address asset, address to, uint256 amount) private {
        self.vault.payout(asset, to, amount);
    }
}
