// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IEligibility} from "../interfaces/IEligibility.sol";

interface IEligibilityAgents {
    function ownerOf(uint256 agentId) external view returns (address);

    function getAgentWallet(uint256 agentId) external view returns (address);
}

/// @notice Eligible is an account that declared an ERC-8004 agent and is still its owner or its wallet.
/// @dev An agent speaks for whoever declared it last, so it never makes both its owner and its wallet eligible.
contract ERC8004Eligibility is IEligibility {
    address public immutable identity;

    /// @notice Agents are numbered from 0, so this means something only where `declared` is true.
    mapping(address account => uint256 agentId) public agentOf;
    mapping(uint256 agentId => address account) private _declarers;

    event AgentDeclared(address indexed account, uint256 indexed agentId);

    error ERC8004EligibilityZeroRegistry();
    error ERC8004EligibilityNotOwnerOrWallet(uint256 agentId, address account);

    constructor(address identity_) {
        require(identity_ != address(0), ERC8004EligibilityZeroRegistry());
        identity = identity_;
    }

    /// @notice Names the caller's agent, in place of any that it named before.
    function declareAgent(uint256 agentId) external {
        require(_controls(msg.sender, agentId), ERC8004EligibilityNotOwnerOrWallet(agentId, msg.sender));

        agentOf[msg.sender] = agentId;
        _declarers[agentId] = msg.sender;
        emit AgentDeclared(msg.sender, agentId);
    }

    function isEligible(bytes32, bytes32, address account) external view returns (bool) {
        return declared(account) && _controls(account, agentOf[account]);
    }

    function declared(address account) public view returns (bool) {
        return account != address(0) && _declarers[agentOf[account]] == account;
    }

    function _controls(address account, uint256 agentId) private view returns (bool) {
        return
            _names(IEligibilityAgents.ownerOf.selector, agentId, account) ||
            _names(IEligibilityAgents.getAgentWallet.selector, agentId, account);
    }

    /// @dev An agent that does not exist makes the registry revert, and belongs to nobody.
    function _names(bytes4 getter, uint256 agentId, address account) private view returns (bool) {
        (bool answered, bytes memory answer) = identity.staticcall(abi.encodeWithSelector(getter, agentId));
        return answered && abi.decode(answer, (address)) == account;
    }
}
