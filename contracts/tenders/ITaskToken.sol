// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice What a task asks for. Both hashes are SHA-256.
/// @param tdHash Of the primary document, in plaintext.
/// @param taskHash Of the package's encoded root, which links every file.
/// @param version Starts at 1, and each update adds one.
struct TaskBinding {
    bytes32 tdHash;
    bytes32 taskHash;
    uint64 version;
}

/// @notice ERC-8414, first half: an ERC-721 token that commits to a package which describes some work.
/// @dev Every function reverts for an unknown token, and every write is the update authority's alone. That role is
/// apart from ownership: a transfer or an approval never moves it. The ERC-165 id is 0xcdaeb26d.
interface ITaskToken {
    event TaskUpdated(uint256 indexed tokenId, bytes32 tdHash, bytes32 taskHash, uint64 version);
    event TaskURIUpdated(uint256 indexed tokenId, string taskURI);
    event TaskUpdateAuthorityChanged(
        uint256 indexed tokenId,
        address indexed previousAuthority,
        address indexed newAuthority
    );
    event TaskFrozen(uint256 indexed tokenId);

    /// @notice Commits to the next version. `taskHash` has to change; `tdHash` need not.
    function updateTask(uint256 tokenId, bytes32 tdHash, bytes32 taskHash) external;

    /// @notice Says where the package is now kept. This makes no new version, and works on a frozen task.
    function setTaskURI(uint256 tokenId, string calldata taskURI) external;

    /// @notice Hands the role over at once. A mistaken address cannot be taken back.
    function setUpdateAuthority(uint256 tokenId, address newAuthority) external;

    /// @notice Makes the present version the last, so that workers know that the task cannot change under them.
    function freezeTask(uint256 tokenId) external;

    function taskOf(uint256 tokenId) external view returns (TaskBinding memory);

    /// @notice A hint of where to fetch the package. Check what comes back against `taskOf`.
    function taskURI(uint256 tokenId) external view returns (string memory);

    function updateAuthorityOf(uint256 tokenId) external view returns (address);

    function isTaskFrozen(uint256 tokenId) external view returns (bool);
}

/// @notice Keeps a task's primary document on chain, where it is public for good. The ERC-165 id is 0xeb078d05.
interface IOnchainTaskDocument {
    event TaskDocumentPublished(uint256 indexed tokenId, bytes32 tdHash);

    /// @notice Commits to the next version and stores its document. Once a document is on chain, nothing else can
    /// change `tdHash`.
    function updateTaskWithDocument(uint256 tokenId, bytes calldata document, bytes32 taskHash) external;

    /// @notice Stores the present version's document, which must hash to `tdHash`. It works on a frozen task.
    function publishTaskDocument(uint256 tokenId, bytes calldata document) external;

    function hasOnchainTaskDocument(uint256 tokenId) external view returns (bool);

    /// @notice The document, which hashes to `tdHash`. Reverts while there is none.
    function taskDocument(uint256 tokenId) external view returns (bytes memory document);
}
