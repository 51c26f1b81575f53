// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {IERC1155Receiver} from "@openzeppelin/contracts/token/ERC1155/IERC1155Receiver.sol";
import {IERC721Receiver} from "@openzeppelin/contracts/token/ERC721/IERC721Receiver.sol";
import {ISwarmAccount} from "../interfaces/ISwarmAccount.sol";
import {DecisionPoint, LifecycleState} from "../interfaces/SwarmTypes.sol";
import {ISwarmReads} from "./ISwarmReads.sol";
import {SwarmWords} from "./SwarmWords.sol";

/// @notice Holds a swarm's assets and acts in its name, for whoever holds REPRESENT at the time.
/// @dev Any one representative can spend everything. Dissolution ends representation, and anyone may bring it about
/// in time, so there is always a recovery address to take out what is left.
contract SwarmAccount is ISwarmAccount, IERC721Receiver, IERC1155Receiver {
    using SwarmWords for uint256[24];

    address public immutable registry;
    bytes32 public immutable swarmId;
    address public recoveryAddress;

    event Executed(address indexed by, address indexed target, uint256 value, bytes data, bytes result);
    event Recovered(address indexed by, address indexed target, uint256 value, bytes data, bytes result);
    event RecoveryAddressSet(address indexed previous, address indexed next, address by);

    error SwarmAccount_NotRepresentative();
    error SwarmAccount_NotRecovery();
    error SwarmAccount_NotDissolved();
    error SwarmAccount_Dissolved();
    error SwarmAccount_CallFailed(bytes reason);
    error SwarmAccount_NoSwarm();
    error SwarmAccount_NoRecovery();

    constructor(address registry_, bytes32 swarmId_, address recovery) {
        require(registry_ != address(0) && swarmId_ != 0, SwarmAccount_NoSwarm());
        registry = registry_;
        swarmId = swarmId_;
        _setRecovery(recovery);
    }

    receive() external payable {}

    /// @notice Makes one call as the swarm. For a representative.
    function execute(address target, uint256 value, bytes memory data) external returns (bytes memory result) {
        _requireRepresentative();

        result = _call(target, value, data);
        emit Executed(msg.sender, target, value, data, result);
    }

    /// @notice Makes one call as the dissolved swarm. For the recovery address.
    function recover(address target, uint256 value, bytes memory data) external returns (bytes memory result) {
        require(_isDissolved(), SwarmAccount_NotDissolved());
        require(msg.sender == recoveryAddress, SwarmAccount_NotRecovery());

        result = _call(target, value, data);
        emit Recovered(msg.sender, target, value, data, result);
    }

    /// @notice For a representative.
    function setRecoveryAddress(address recovery_) external {
        require(!_isDissolved(), SwarmAccount_Dissolved());
        _requireRepresentative();

        _setRecovery(recovery_);
    }

    function onERC721Received(address, address, uint256, bytes calldata) external pure returns (bytes4) {
        return msg.sig;
    }

    function onERC1155Received(address, address, uint256, uint256, bytes calldata) external pure returns (bytes4) {
        return msg.sig;
    }

    function onERC1155BatchReceived(
        address,
        address,
        uint256[] calldata,
        uint256[] calldata,
        bytes calldata
    ) external pure returns (bytes4) {
        return msg.sig;
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return
            interfaceId == type(ISwarmAccount).interfaceId ||
            interfaceId == type(IERC1155Receiver).interfaceId ||
            interfaceId == type(IERC165).interfaceId;
    }

    function _call(address target, uint256 value, bytes memory data) private returns (bytes memory) {
        (bool succeeded, bytes memory result) = target.call{value: value}(data);
        require(succeeded, SwarmAccount_CallFailed(result));
        return result;
    }

    function _setRecovery(address recovery) private {
        require(recovery != address(0), SwarmAccount_NoRecovery());
        emit RecoveryAddressSet(recoveryAddress, recovery, msg.sender);
        recoveryAddress = recovery;
    }

    function _requireRepresentative() private view {
        require(
            ISwarmReads(registry).isAuthorized(swarmId, DecisionPoint.REPRESENT, msg.sender),
            SwarmAccount_NotRepresentative()
        );
    }

    function _isDissolved() private view returns (bool) {
        return ISwarmReads(registry).getSwarm(swarmId).isIn(LifecycleState.DISSOLVED);
    }
}
