// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {ETHER} from "./CellTypes.sol";

/// @notice Who holds a cell's keys. The owner (cold) administers, the operator (hot) works within its scope, and the
/// recovery address can only move funds to the owner.
abstract contract CellRoles {
    /// @dev One slot, which is all that an operator's call reads of the roles.
    struct Operator {
        address account;
        uint64 validUntil;
        bool isOwner;
        bool maySign;
    }

    Operator private _operator;
    address private _owner;
    address private _pendingOwner;
    /// @dev Zero while recovery is the owner's, so that it moves with the ownership.
    address private _recovery;

    event OwnershipOffered(address indexed newOwner);
    event OwnerChanged(address indexed owner);
    event OperatorChanged(address indexed operator);
    event OperatorExpiryChanged(uint64 validUntil);
    event OperatorSigningChanged(bool enabled);
    event RecoveryChanged(address indexed recovery);
    event Swept(address indexed token, address indexed to, uint256 amount);

    error NotOwner();
    error NotPendingOwner();
    error NotOperatorOrOwner();
    error NotOwnerOrRecovery();
    error NotThroughExecute();
    error OperatorExpired(uint64 validUntil);
    error CellZeroAddress();

    modifier onlyOwner() {
        _checkOwner();
        _;
    }

    /// @dev For what the account does to itself, as a call that has met the scope and the gate like any other.
    modifier onlyThroughExecute() {
        require(msg.sender == address(this), NotThroughExecute());
        _;
    }

    /// @notice Offers the ownership, which changes only when `newOwner` accepts. Zero withdraws the offer.
    function transferOwnership(address newOwner) external onlyOwner {
        _pendingOwner = newOwner;
        emit OwnershipOffered(newOwner);
    }

    function acceptOwnership() external {
        require(msg.sender == _pendingOwner, NotPendingOwner());
        _pendingOwner = address(0);
        _setOwner(msg.sender);
    }

    /// @notice Replaces the operator. Its scope, caps, day's spend and expiry stay. Zero leaves the cell without one.
    function setOperator(address newOperator) external onlyOwner {
        _setOperator(newOperator);
    }

    /// @param validUntil The last second at which the operator may act, or zero for no end.
    function setOperatorExpiry(uint64 validUntil) external onlyOwner {
        _setOperatorExpiry(validUntil);
    }

    /// @notice Lets the operator sign for the cell, within the types that `setSigningRule` has opened.
    function setOperatorSigning(bool enabled) external onlyOwner {
        _operator.maySign = enabled;
        emit OperatorSigningChanged(enabled);
    }

    function setRecovery(address newRecovery) external onlyOwner {
        _setRecovery(newRecovery);
    }

    /// @notice Sends ether (`token` zero) or an ERC-20 to the owner. No stop prevents it.
    function sweep(address token, uint256 amount) external {
        address to = _owner;
        require(msg.sender == to || msg.sender == _recovery, NotOwnerOrRecovery());
        emit Swept(token, to, amount);

        if (token == ETHER) Address.sendValue(payable(to), amount);
        else SafeERC20.safeTransfer(IERC20(token), to, amount);
    }

    function owner() public view returns (address) {
        return _owner;
    }

    function pendingOwner() external view returns (address) {
        return _pendingOwner;
    }

    function operator() public view returns (address) {
        return _operator.account;
    }

    function operatorValidUntil() external view returns (uint64) {
        return _operator.validUntil;
    }

    function operatorMaySign() public view returns (bool) {
        return _operator.maySign;
    }

    function recovery() external view returns (address) {
        return _recovery == address(0) ? _owner : _recovery;
    }

    function _setOwner(address newOwner) internal {
        require(newOwner != address(0), CellZeroAddress());
        _owner = newOwner;
        _operator.isOwner = _operator.account == newOwner;
        emit OwnerChanged(newOwner);
    }

    function _setOperator(address newOperator) internal {
        _operator.account = newOperator;
        _operator.isOwner = newOperator == _owner;
        emit OperatorChanged(newOperator);
    }

    function _setOperatorExpiry(uint64 validUntil) internal {
        _operator.validUntil = validUntil;
        emit OperatorExpiryChanged(validUntil);
    }

    function _setRecovery(address newRecovery) internal {
        require(newRecovery != address(0), CellZeroAddress());
        _recovery = newRecovery == _owner ? address(0) : newRecovery;
        emit RecoveryChanged(newRecovery);
    }

    /// @dev Admits the owner or an unexpired operator. An address that is both counts as the owner.
    function _admitCaller() internal view returns (bool isOperator) {
        isOperator = msg.sender == _operator.account && !_operator.isOwner;
        if (!isOperator) require(msg.sender == _owner, NotOperatorOrOwner());
        else if (_isOperatorExpired()) revert OperatorExpired(_operator.validUntil);
    }

    function _isOperatorExpired() internal view returns (bool) {
        uint64 validUntil = _operator.validUntil;
        return validUntil != 0 && block.timestamp > validUntil;
    }

    function _checkOwner() private view {
        require(msg.sender == _owner, NotOwner());
    }
}
