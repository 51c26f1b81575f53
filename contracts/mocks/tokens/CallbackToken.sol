// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {PlainToken} from "./Tokens.sol";

/// @dev Like an ERC-777 with a hook: makes a call in the middle of each transfer, and goes on whatever the answer.
contract CallbackToken is PlainToken {
    address private _target;
    bytes private _callback;

    event CalledBack(bool succeeded);

    function onTransfer(address target, bytes calldata callback) external {
        (_target, _callback) = (target, callback);
    }

    function _update(address from, address to, uint256 amount) internal override {
        if (_target != address(0)) {
            (bool succeeded, ) = _target.call(_callback);
            emit CalledBack(succeeded);
        }
        super._update(from, to, amount);
    }
}
