// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Clones} from "@openzeppelin/contracts/proxy/Clones.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {Birth} from "./CellTypes.sol";
import {ICellBirth} from "./ICellBirth.sol";

/// @notice Makes cell accounts. An account's address follows from its owner and a salt, so it can be named in its own
/// requirement and funded before it exists, and nobody but that owner can create anything there.
contract CellAccountFactory {
    address public immutable implementation;

    event CellCreated(address indexed account, address indexed owner, uint256 salt);

    error CellFactoryNotOwner(address owner, address caller);
    error CellFactoryAlreadyCreated(address account);

    constructor(address accountImplementation) {
        implementation = accountImplementation;
    }

    /// @notice Creates and configures the caller's account. Any ether sent becomes its capital.
    function create(Birth calldata birth) external payable returns (address account) {
        require(birth.owner == msg.sender, CellFactoryNotOwner(birth.owner, msg.sender));
        account = addressOf(msg.sender, birth.salt);
        require(account.code.length == 0, CellFactoryAlreadyCreated(account));

        Clones.cloneDeterministic(implementation, _saltOf(msg.sender, birth.salt));
        emit CellCreated(account, msg.sender, birth.salt);

        // Both functions take the same argument, so it is passed on as it came.
        Address.functionCallWithValue(account, bytes.concat(ICellBirth.initialize.selector, msg.data[4:]), msg.value);
    }

    function addressOf(address owner, uint256 salt) public view returns (address) {
        return Clones.predictDeterministicAddress(implementation, _saltOf(owner, salt));
    }

    function _saltOf(address owner, uint256 salt) private pure returns (bytes32) {
        return keccak256(abi.encode(owner, salt));
    }
}
