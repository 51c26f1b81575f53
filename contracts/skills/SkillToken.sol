// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {PackageToken} from "../lib/PackageToken.sol";
import {IOnchainSkillDocument, ISkillToken, SkillBinding} from "./ISkillToken.sol";

/// @notice The world's ERC-8338 skills. Anyone can mint, and nobody administers it.
contract SkillToken is PackageToken, ISkillToken, IOnchainSkillDocument {
    constructor(string memory name, string memory symbol) ERC721(name, symbol) {}

    /// @notice Mints version 1 of a skill. Anyone can mint over any package, so a token is no proof of authorship.
    function mintSkill(
        address to,
        address updateAuthority,
        bytes32 mdHash,
        bytes32 packageHash,
        string calldata packageURI
    ) external returns (uint256 tokenId) {
        tokenId = _mintPackage(to, updateAuthority, mdHash, packageHash, packageURI);
        emit SkillUpdated(tokenId, mdHash, packageHash, 1);
        emit SkillUpdateAuthorityChanged(tokenId, address(0), updateAuthority);
    }

    function updateSkill(uint256 tokenId, bytes32 mdHash, bytes32 packageHash) external {
        uint64 version = _updatePackage(tokenId, mdHash, packageHash);
        emit SkillUpdated(tokenId, mdHash, packageHash, version);
    }

    function updateSkillWithDocument(uint256 tokenId, bytes memory document, bytes32 packageHash) external {
        (bytes32 mdHash, uint64 version) = _updateWithDocument(tokenId, document, packageHash);
        emit SkillUpdated(tokenId, mdHash, packageHash, version);
        emit SkillDocumentPublished(tokenId, mdHash);
    }

    function publishSkillDocument(uint256 tokenId, bytes memory document) external {
        emit SkillDocumentPublished(tokenId, _publishDocument(tokenId, document));
    }

    function setSkillURI(uint256 tokenId, string calldata packageURI) external {
        _setURI(tokenId, packageURI);
        emit SkillURIUpdated(tokenId, packageURI);
    }

    function setUpdateAuthority(uint256 tokenId, address newAuthority) external {
        _setUpdateAuthority(tokenId, newAuthority);
        emit SkillUpdateAuthorityChanged(tokenId, msg.sender, newAuthority);
    }

    function freezeSkill(uint256 tokenId) external {
        _freeze(tokenId);
        emit SkillFrozen(tokenId);
    }

    function skillOf(uint256 tokenId) external view returns (SkillBinding memory) {
        Package storage package = _packageOf(tokenId);
        return SkillBinding(package.documentHash, package.rootHash, package.version);
    }

    function skillURI(uint256 tokenId) external view returns (string memory) {
        return tokenURI(tokenId);
    }

    function updateAuthorityOf(uint256 tokenId) external view returns (address) {
        return _packageOf(tokenId).updateAuthority;
    }

    function isSkillFrozen(uint256 tokenId) external view returns (bool) {
        return _packageOf(tokenId).frozen;
    }

    function hasOnchainSkillDocument(uint256 tokenId) external view returns (bool) {
        return _packageOf(tokenId).hasDocument;
    }

    function skillDocument(uint256 tokenId) external view returns (bytes memory document) {
        return _documentOf(tokenId);
    }

    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return
            interfaceId == type(ISkillToken).interfaceId ||
            interfaceId == type(IOnchainSkillDocument).interfaceId ||
            super.supportsInterface(interfaceId);
    }
}
