// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @dev Stands in as a judge, verifier or fulfiller. `act` calls in its name; `onCall` sets what it does when called.
contract TenderPuppet {
    enum Manner {
        Silent,
        Refuses,
        BurnsGas,
        ClaimsEverything,
        Verifies
    }

    Manner private _manner;
    address private _target;
    bytes private _callback;

    error Refused();

    /// @dev A nonzero `target` is called with `callback` whenever the puppet is paid or asked to verify.
    function onCall(Manner manner, address target, bytes calldata callback) external {
        (_manner, _target, _callback) = (manner, target, callback);
    }

    function act(address target, bytes memory data) external payable {
        _call(target, msg.value, data);
    }

    receive() external payable {
        _react();
    }

    fallback(bytes calldata data) external returns (bytes memory) {
        bool isProbe = msg.sig == 0x01ffc9a7;
        if (!isProbe || _target == address(0)) _react();
        if (_manner == Manner.Silent) return "";
        return abi.encode(_manner == Manner.ClaimsEverything || !isProbe || bytes4(data[4:]) != 0xffffffff);
    }

    function _react() private {
        if (_manner == Manner.Refuses) revert Refused();
        while (_manner == Manner.BurnsGas) {}
        if (_target != address(0)) _call(_target, 0, _callback);
    }

    function _call(address target, uint256 value, bytes memory data) private {
        (bool ok, bytes memory reply) = target.call{value: value}(data);
        assembly ("memory-safe") {
            if iszero(ok) {
                revert(add(reply, 0x20), mload(reply))
            }
        }
    }
}

/// @dev A token whose balances can be set, and whose `transfer` moves the money and then answers with one byte.
contract GarbledToken {
    mapping(address account => uint256) public balanceOf;

    function setBalance(address account, uint256 amount) external {
        balanceOf[account] = amount;
    }

    function transfer(address to, uint256 amount) external {
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        assembly ("memory-safe") {
            return(0, 1)
        }
    }
}
