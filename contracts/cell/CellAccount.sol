// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC1271} from "@openzeppelin/contracts/interfaces/IERC1271.sol";
import {IERC1155Receiver} from "@openzeppelin/contracts/token/ERC1155/IERC1155Receiver.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {IERC721Receiver} from "@openzeppelin/contracts/token/ERC721/IERC721Receiver.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {IASFBindingRegistry} from "../safety/IASFBindingRegistry.sol";
import {CellGate} from "./CellGate.sol";
import {CellSignatures} from "./CellSignatures.sol";
import {Birth, Call, ETHER, Link, Spend} from "./CellTypes.sol";
import {ICellBirth} from "./ICellBirth.sol";

/// @notice A cell on chain: the one address that holds its identity and assets and does its work. It is built so
/// that a stolen operator key can do no more than the owner opened to it, for no more than a day's caps, and for no
/// longer than the guardian takes to stop it.
/// @dev Each cell is a clone of this contract, made by `CellAccountFactory`. Nothing can upgrade it.
contract CellAccount is ICellBirth, IERC721Receiver, IERC1155Receiver, CellSignatures, ReentrancyGuardTransient {
    uint256 public constant REVISION = 1;

    /// @dev The owner of the implementation itself, which is not a cell. No key or contract has this address.
    address private constant NOBODY = address(0xdead);

    event Executed(address indexed caller, address indexed target, uint256 value, bytes4 selector, bool asDerisk);

    error CallFailed(bytes data);
    error CellAlreadyBorn();
    error CellInvalidLink(uint256 call, uint256 fromCall, uint256 offset);
    error CellTargetHasNoCode(address target);

    constructor(IASFBindingRegistry safety, address identity, address liveness) CellGate(safety, identity, liveness) {
        _setOwner(NOBODY);
    }

    receive() external payable {}

    /// @inheritdoc ICellBirth
    function initialize(Birth calldata birth) external payable {
        require(owner() == address(0), CellAlreadyBorn());

        _setOwner(birth.owner);
        _setOperator(birth.operator);
        if (birth.operatorValidUntil != 0) _setOperatorExpiry(birth.operatorValidUntil);
        if (birth.recovery != address(0)) _setRecovery(birth.recovery);
        _setCaps(birth.caps);
        _setPermissions(birth.permissions, true);
        _setUpGate(birth.guardian, birth.requirement, birth.bindings);

        _runBatch(birth.owner, false, birth.calls);
    }

    // Acting

    /// @notice Makes one call as the cell, for the owner or the operator. An operator's call is tested in this
    /// order: expiry, forbidden calls, allow-list, daily cap. Then anyone's must pass the gate.
    function execute(address target, uint256 value, bytes calldata data) external nonReentrant returns (bytes memory) {
        Spend memory none;
        return _run(msg.sender, _admitCaller(), target, value, data, none);
    }

    /// @notice Makes all of the calls or none. Each is tested as in `execute`, at the moment when it is made.
    function executeBatch(Call[] calldata calls) external returns (bytes[] memory) {
        return _runBatch(msg.sender, _admitCaller(), calls);
    }

    // Receiving

    function onERC721Received(address, address, uint256, bytes calldata) external pure returns (bytes4) {
        return this.onERC721Received.selector;
    }

    function onERC1155Received(address, address, uint256, uint256, bytes calldata) external pure returns (bytes4) {
        return this.onERC1155Received.selector;
    }

    function onERC1155BatchReceived(
        address,
        address,
        uint256[] calldata,
        uint256[] calldata,
        bytes calldata
    ) external pure returns (bytes4) {
        return this.onERC1155BatchReceived.selector;
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return
            interfaceId == type(IERC165).interfaceId ||
            interfaceId == type(IERC1271).interfaceId ||
            interfaceId == type(IERC721Receiver).interfaceId ||
            interfaceId == type(IERC1155Receiver).interfaceId;
    }

    // Internals

    function _isReserved(address target, bytes4 selector) internal view override returns (bool) {
        if (target != address(this)) return target == address(safetyRegistry);
        return selector != this.topUpOperator.selector && selector != this.registerSignedSpend.selector;
    }

    function _runBatch(
        address caller,
        bool isOperator,
        Call[] calldata calls
    ) private nonReentrant returns (bytes[] memory results) {
        results = new bytes[](calls.length);
        for (uint256 i = 0; i < calls.length; ++i) {
            Call calldata call = calls[i];
            results[i] = _run(caller, isOperator, call.target, call.value, _linkedData(call, i, results), call.spend);
        }
    }

    /// @dev A link replaces a whole word of the arguments. It cannot reach the selector or lengthen the data.
    function _linkedData(
        Call calldata call,
        uint256 index,
        bytes[] memory results
    ) private pure returns (bytes memory data) {
        data = call.data;
        Link[] calldata links = call.links;
        for (uint256 i = 0; i < links.length; ++i) {
            (uint256 fromCall, uint256 offset) = (links[i].fromCall, links[i].offset);
            bool fits = offset >= 4 && Math.saturatingSub(data.length, offset) >= 32;
            require(
                fits && fromCall < index && results[fromCall].length >= 32,
                CellInvalidLink(index, fromCall, offset)
            );

            bytes32 word = bytes32(results[fromCall]);
            assembly ("memory-safe") {
                mstore(add(add(data, 0x20), offset), word)
            }
        }
    }

    function _run(
        address caller,
        bool isOperator,
        address target,
        uint256 value,
        bytes memory data,
        Spend memory spend
    ) private returns (bytes memory result) {
        bytes4 selector = data.length < 4 ? bytes4(0) : bytes4(data);
        uint8 flags = permissionOf(target, selector);
        if (isOperator) {
            _requireOpen(target, selector, flags);
            if (value != 0) _charge(ETHER, value);
            if (spend.allowance != 0) _requireRoom(spend.token, spend.allowance);
        }
        emit Executed(caller, target, value, selector, _passGate(flags));

        if (spend.allowance == 0) return _call(target, value, data);

        IERC20 token = IERC20(spend.token);
        uint256 held = _balanceIn(token);
        _approve(token, target, spend.allowance);
        result = _call(target, value, data);
        // Asking first also refuses an ERC-721, whose `approve` has the same selector but is not undone by a zero.
        if (token.allowance(address(this), target) != 0) _approve(token, target, 0);
        if (isOperator) _charge(spend.token, Math.saturatingSub(held, _balanceIn(token)));
    }

    function _call(address target, uint256 value, bytes memory data) private returns (bytes memory result) {
        bool success;
        (success, result) = target.call{value: value}(data);
        require(success, CallFailed(result));
        // A function call to a mistyped address would otherwise succeed, and keep the value.
        require(result.length != 0 || data.length == 0 || target.code.length != 0, CellTargetHasNoCode(target));
    }

    function _approve(IERC20 token, address spender, uint256 allowance) private {
        SafeERC20.forceApprove(token, spender, allowance);
    }

    function _balanceIn(IERC20 token) private view returns (uint256) {
        return token.balanceOf(address(this));
    }
}
