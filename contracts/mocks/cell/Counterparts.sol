// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC1155Utils} from "@openzeppelin/contracts/token/ERC1155/utils/ERC1155Utils.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {Clause, Reason, RequirementSet, Verdict} from "../../safety/ASFTypes.sol";
import {IASFBindingRegistry} from "../../safety/IASFBindingRegistry.sol";

/// @dev Something for a cell to call.
contract Shop {
    uint256 private _lastTicket = 100;

    event Noted(uint256 first, uint256 second);

    error ShopClosed(uint256 code);

    function buy() external payable returns (uint256 ticket) {
        return ++_lastTicket;
    }

    function commit() external {}

    function unwind() external {}

    function note(uint256 first, uint256 second) external {
        emit Noted(first, second);
    }

    function refuse() external payable {
        revert ShopClosed(7);
    }

    function collect(IERC20 token, address from, uint256 amount) external {
        SafeERC20.safeTransferFrom(token, from, address(this), amount);
    }

    /// @dev Lets the shop hold a role, and use it in the middle of a cell's batch.
    function relay(address target, bytes calldata data) external {
        Address.functionCall(target, data);
    }

    /// @dev Runs the checks that an ERC-1155 makes of a recipient.
    function offerItems(address to) external {
        ERC1155Utils.checkOnERC1155Received(msg.sender, msg.sender, to, 1, 1, "");
        ERC1155Utils.checkOnERC1155BatchReceived(msg.sender, msg.sender, to, new uint256[](2), new uint256[](2), "");
    }
}

/// @dev Our binding registry with the one fault of revision 7 that a gate must survive: `check` reports the
/// restrictions of its first reason alone.
contract FirstReasonRegistry {
    address private immutable _registry;

    constructor(address registry) {
        _registry = registry;
    }

    fallback(bytes calldata data) external returns (bytes memory) {
        return Address.functionDelegateCall(_registry, data);
    }

    function check(
        RequirementSet calldata requirement,
        bytes32[] calldata ids
    ) external returns (Verdict verdict, Reason[] memory reasons, uint8[] memory bits) {
        bytes memory answer = Address.functionDelegateCall(_registry, msg.data);
        (verdict, reasons, bits) = abi.decode(answer, (Verdict, Reason[], uint8[]));

        IASFBindingRegistry self = IASFBindingRegistry(address(this));
        Clause memory clause = requirement.clauses[0];
        if (reasons[0] == Reason.StoppedByIntervener) {
            address named = clause.interveners[0].account;
            bits[0] = self
                .stopOf(clause.adopter, clause.subjectKey, clause.specRegistry, clause.specId, named)
                .restrictions;
        } else {
            delete clause.interveners;
            (, , bits[0]) = self.checkBinding(ids[0], clause);
        }
    }
}
