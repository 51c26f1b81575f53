// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

struct MetadataEntry {
    string metadataKey;
    bytes metadataValue;
}

/// @notice ERC-8004's register of agents. An agent is an ERC-721 token, and its URI leads to its registration file.
/// @dev Ids count from 0, so 0 never means "no agent". An agent is managed by whoever may transfer its token.
interface IIdentityRegistry {
    event Registered(uint256 indexed agentId, string agentURI, address indexed owner);
    event URIUpdated(uint256 indexed agentId, string newURI, address indexed updatedBy);
    /// @dev Also reports each change of wallet, under the key `agentWallet`: 20 raw bytes, or none once cleared.
    event MetadataSet(
        uint256 indexed agentId,
        string indexed indexedMetadataKey,
        string metadataKey,
        bytes metadataValue
    );

    /// @notice Mints an agent to the caller, who is also its first wallet. A contract must accept ERC-721 tokens.
    function register() external returns (uint256 agentId);

    function register(string calldata agentURI) external returns (uint256 agentId);

    function register(string calldata agentURI, MetadataEntry[] calldata metadata) external returns (uint256 agentId);

    function setAgentURI(uint256 agentId, string calldata newURI) external;

    /// @notice Stores a value under any key but `agentWallet`. Values and the URI stay with the agent when it is sold.
    function setMetadata(uint256 agentId, string calldata metadataKey, bytes calldata metadataValue) external;

    /// @notice Names the address that the agent is paid at. A transfer of the token clears it.
    /// @param deadline At most five minutes ahead of the block's time.
    /// @param signature The new wallet's consent to `AgentWalletSet`, by ECDSA or ERC-1271.
    function setAgentWallet(uint256 agentId, address newWallet, uint256 deadline, bytes calldata signature) external;

    function unsetAgentWallet(uint256 agentId) external;

    /// @return Empty for an unknown key or agent.
    function getMetadata(uint256 agentId, string calldata metadataKey) external view returns (bytes memory);

    /// @return Zero for an agent without a wallet, and for an unknown one.
    function getAgentWallet(uint256 agentId) external view returns (address);
}

/// @notice A view that the official registry has beyond the ERC's text.
interface IAgentAuthority {
    /// @notice Whether `spender` may manage the agent. Reverts for an agent that does not exist.
    function isAuthorizedOrOwner(address spender, uint256 agentId) external view returns (bool);
}

/// @notice What the Reputation and Validation registries share: each speaks of the agents of one Identity Registry.
interface IIdentityCompanion {
    /// @notice Sets the Identity Registry, once.
    function initialize(address identityRegistry_) external;

    function getIdentityRegistry() external view returns (address identityRegistry);
}
