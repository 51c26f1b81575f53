// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {PermissionTable} from "./CellPermissions.sol";
import {CellRoles} from "./CellRoles.sol";
import {Cap, OPEN, OPERATOR_GAS, Permission} from "./CellTypes.sol";

/// @notice What the operator may call and how much it may send. Nothing is open and every cap is zero until the owner
/// says otherwise.
abstract contract CellScope is CellRoles {
    struct Budget {
        uint112 cap;
        uint112 spent;
        uint32 day;
    }

    PermissionTable private _permissions;
    mapping(address asset => Budget) private _budgets;

    event PermissionsChanged(Permission[] permissions, bool enabled);
    event CapChanged(address indexed asset, uint112 daily);

    error OperatorNotAllowed(address target, bytes4 selector);
    error OperatorAssetSelector(bytes4 selector);
    error OperatorReservedCall(address target, bytes4 selector);
    error DailyValueCapExceeded(address asset, uint256 amount, uint256 remaining);

    /// @notice Raises or lowers the given flags of each pair. Its other flags stay as they are.
    function setPermissions(Permission[] calldata permissions, bool enabled) external onlyOwner {
        _setPermissions(permissions, enabled);
    }

    /// @notice Sets what the operator may send of each asset in a UTC day. What it has sent today still counts.
    function setCaps(Cap[] calldata caps) external onlyOwner {
        _setCaps(caps);
    }

    /// @notice Sends the operator ether for gas, within the `OPERATOR_GAS` cap.
    function topUpOperator(uint256 amount) external onlyThroughExecute {
        address to = operator();
        require(to != address(0), CellZeroAddress());
        _charge(OPERATOR_GAS, amount);
        Address.sendValue(payable(to), amount);
    }

    /// @return The pair's flags: 1 open to the operator, 2 a commitment, 4 de-risk.
    function permissionOf(address target, bytes4 selector) public view returns (uint8) {
        return _permissions.flagsOf(target, selector);
    }

    function budgetOf(address asset) public view returns (uint256 cap, uint256 spentToday) {
        Budget storage budget = _budgets[asset];
        return (budget.cap, budget.day == _today() ? budget.spent : 0);
    }

    function _setPermissions(Permission[] calldata permissions, bool enabled) internal {
        for (uint256 i = 0; i < permissions.length; ++i) {
            Permission calldata permission = permissions[i];
            (address target, bytes4 selector, uint8 flags) = (permission.target, permission.selector, permission.flags);
            if (enabled && flags & OPEN != 0) _requireOpenable(target, selector);
            _permissions.set(target, selector, flags, enabled);
        }
        emit PermissionsChanged(permissions, enabled);
    }

    function _setCaps(Cap[] calldata caps) internal {
        for (uint256 i = 0; i < caps.length; ++i) {
            (address asset, uint112 daily) = (caps[i].asset, caps[i].daily);
            _budgets[asset].cap = daily;
            emit CapChanged(asset, daily);
        }
    }

    /// @dev A forbidden pair can never have been opened, so it is only looked for to name the cause of a refusal.
    function _requireOpen(address target, bytes4 selector, uint8 flags) internal view {
        if (flags & OPEN != 0) return;
        _requireOpenable(target, selector);
        revert OperatorNotAllowed(target, selector);
    }

    function _requireRoom(address asset, uint256 amount) internal view returns (uint256 spentToday) {
        uint256 cap;
        (cap, spentToday) = budgetOf(asset);
        uint256 remaining = Math.saturatingSub(cap, spentToday);
        require(amount <= remaining, DailyValueCapExceeded(asset, amount, remaining));
    }

    function _charge(address asset, uint256 amount) internal {
        uint256 spent = _requireRoom(asset, amount) + amount;
        Budget storage budget = _budgets[asset];
        // Having room means that the sum is no more than a cap, which has 112 bits.
        (budget.spent, budget.day) = (uint112(spent), _today());
    }

    /// @dev Whether the call could change what binds the operator, so that it is never the operator's to make.
    function _isReserved(address target, bytes4 selector) internal view virtual returns (bool);

    function _requireOpenable(address target, bytes4 selector) private view {
        require(!_movesAssets(selector), OperatorAssetSelector(selector));
        require(!_isReserved(target, selector), OperatorReservedCall(target, selector));
    }

    /// @dev Transfers and approvals, which would take assets past the caps.
    function _movesAssets(bytes4 selector) private pure returns (bool) {
        uint32 id = uint32(selector);
        return
            id == 0xa9059cbb || // transfer
            id == 0x23b872dd || // transferFrom
            id == 0x42842e0e || // ERC-721 safeTransferFrom
            id == 0xb88d4fde || // ERC-721 safeTransferFrom, with data
            id == 0xf242432a || // ERC-1155 safeTransferFrom
            id == 0x2eb2c2d6 || // ERC-1155 safeBatchTransferFrom
            id == 0x095ea7b3 || // approve
            id == 0xa22cb465 || // setApprovalForAll
            id == 0x39509351 || // increaseAllowance
            id == 0xd505accf; // permit
    }

    function _today() private view returns (uint32) {
        return uint32(block.timestamp / 1 days);
    }
}
