// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {PackageToken} from "../lib/PackageToken.sol";
import {IOnchainTaskDocument, ITaskToken, TaskBinding} from "./ITaskToken.sol";

/// @notice The half of the task token that says what the work is. It touches no money.
abstract contract TaskPackages is PackageToken, ITaskToken, IOnchainTaskDocument {
    function updateTask(uint256 tokenId, bytes32 tdHash, bytes32 taskHash) external {
        uint64 version = _updatePackage(tokenId, tdHash, taskHash);
        emit TaskUpdated(tokenId, tdHash, taskHash, version);
    }

    function updateTaskWithDocument(uint256 tokenId, bytes memory document, bytes32 taskHash) external {
        (bytes32 tdHash, uint64 version) = _updateWithDocument(tokenId, document, taskHash);
        emit TaskUpdated(tokenId, tdHash, taskHash, version);
        emit TaskDocumentPublished(tokenId, tdHash);
    }

    function publishTaskDocument(uint256 tokenId, bytes memory document) external {
        emit TaskDocumentPublished(tokenId, _publishDocument(tokenId, document));
    }

    function setTaskURI(uint256 tokenId, string calldata uri) external {
        _setURI(tokenId, uri);
        emit TaskURIUpdated(tokenId, uri);
    }

    function setUpdateAuthority(uint256 tokenId, address newAuthority) external {
        _setUpdateAuthority(tokenId, newAuthority);
        emit TaskUpdateAuthorityChanged(tokenId, msg.sender, newAuthority);
    }

    function freezeTask(uint256 tokenId) external {
        _freeze(tokenId);
        emit TaskFrozen(tokenId);
    }

    function taskOf(uint256 tokenId) external view returns (TaskBinding memory) {
        Package storage package = _packageOf(tokenId);
        return TaskBinding(package.documentHash, package.rootHash, package.version);
    }

    function taskURI(uint256 tokenId) external view returns (string memory) {
        return tokenURI(tokenId);
    }

    function updateAuthorityOf(uint256 tokenId) external view returns (address) {
        return _packageOf(tokenId).updateAuthority;
    }

    function isTaskFrozen(uint256 tokenId) external view returns (bool) {
        return _packageOf(tokenId).frozen;
    }

    function hasOnchainTaskDocument(uint256 tokenId) external view returns (bool) {
        return _packageOf(tokenId).hasDocument;
    }

    function taskDocument(uint256 tokenId) external view returns (bytes memory document) {
        return _documentOf(tokenId);
    }
}
