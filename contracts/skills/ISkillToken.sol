// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice What a skill is. Both hashes are SHA-256.
/// @param mdHash Of the primary document, in plaintext.
/// @param packageHash Of the package's encoded root, which links every file.
/// @param version Starts at 1, and each update adds one.
struct SkillBinding {
    bytes32 mdHash;
    bytes32 packageHash;
    uint64 version;
}

/// @notice ERC-8338: an ERC-721 token that commits to a package of files which a runtime can check and run.
/// @dev Every function reverts for an unknown token, and every write is the update authority's alone. That role is
/// apart from ownership: a transfer or an approval never moves it. The ERC-165 id is 0x734553a6.
interface ISkillToken {
    event SkillUpdated(uint256 indexed tokenId, bytes32 mdHash, bytes32 packageHash, uint64 version);
    event SkillURIUpdated(uint256 indexed tokenId, string packageURI);
    event SkillUpdateAuthorityChanged(
        uint256 indexed tokenId,
        address indexed previousAuthority,
        address indexed newAuthority
    );
    event SkillFrozen(uint256 indexed tokenId);

    /// @notice Commits to the next version. `packageHash` has to change; `mdHash` need not.
    function updateSkill(uint256 tokenId, bytes32 mdHash, bytes32 packageHash) external;

    /// @notice Says where the package is now kept. This makes no new version, and works on a frozen skill.
    function setSkillURI(uint256 tokenId, string calldata packageURI) external;

    /// @notice Hands the role over at once. A mistaken address cannot be taken back.
    function setUpdateAuthority(uint256 tokenId, address newAuthority) external;

    /// @notice Makes the present version the last.
    function freezeSkill(uint256 tokenId) external;

    function skillOf(uint256 tokenId) external view returns (SkillBinding memory);

    /// @notice A hint of where to fetch the package. Check what comes back against `skillOf`.
    function skillURI(uint256 tokenId) external view returns (string memory);

    function updateAuthorityOf(uint256 tokenId) external view returns (address);

    function isSkillFrozen(uint256 tokenId) external view returns (bool);
}

/// @notice Keeps a skill's primary document on chain, where it is public for good. The ERC-165 id is 0x7050dd2c.
interface IOnchainSkillDocument {
    event SkillDocumentPublished(uint256 indexed tokenId, bytes32 mdHash);

    /// @notice Commits to the next version and stores its document. Once a document is on chain, nothing else can
    /// change `mdHash`.
    function updateSkillWithDocument(uint256 tokenId, bytes calldata document, bytes32 packageHash) external;

    /// @notice Stores the present version's document, which must hash to `mdHash`. It works on a frozen skill.
    function publishSkillDocument(uint256 tokenId, bytes calldata document) external;

    function hasOnchainSkillDocument(uint256 tokenId) external view returns (bool);

    /// @notice The document, which hashes to `mdHash`. Reverts while there is none.
    function skillDocument(uint256 tokenId) external view returns (bytes memory document);
}
