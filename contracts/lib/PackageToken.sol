// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {CodePointer, CodeStore} from "./CodeStore.sol";

/// @notice What skills (ERC-8338) and tasks (ERC-8414) have in common: a token that commits to a versioned package.
/// @dev The two standards name their functions and events differently, so each token declares and emits its own.
abstract contract PackageToken is ERC721 {
    struct Package {
        bytes32 documentHash;
        bytes32 rootHash;
        address updateAuthority;
        uint64 version;
        bool frozen;
        CodePointer uri;
        /// @dev An empty document has no pointer, so its presence needs a flag.
        bool hasDocument;
        CodePointer document;
    }

    uint256 private _lastId;
    mapping(uint256 tokenId => Package) private _packages;

    error PackageNotUpdateAuthority(uint256 tokenId, address caller);
    error PackageZeroAuthority();
    error PackageZeroHash();
    error PackageEmptyURI();
    error PackageFrozen(uint256 tokenId);
    error PackageUnchanged(uint256 tokenId);
    error PackageNoDocument(uint256 tokenId);
    error PackageDocumentMismatch(bytes32 expected, bytes32 actual);

    /// @notice The id that the next mint will get. Anyone can mint first, so never pay into it.
    function nextId() external view returns (uint256) {
        return _lastId + 1;
    }

    /// @notice Where the package may be fetched. Only the hashes say whether what comes back is right.
    function tokenURI(uint256 tokenId) public view override returns (string memory) {
        return _packageOf(tokenId).uri.text();
    }

    function _mintPackage(
        address to,
        address updateAuthority,
        bytes32 documentHash,
        bytes32 rootHash,
        string calldata uri
    ) internal returns (uint256 tokenId) {
        tokenId = ++_lastId;
        _mint(to, tokenId);

        Package storage package = _packages[tokenId];
        _storeAuthority(package, updateAuthority);
        _storeVersion(package, documentHash, rootHash);
        _storeURI(package, uri);
    }

    /// @dev A document on chain always matches its hash, so it cannot be left behind by an update.
    function _updatePackage(uint256 tokenId, bytes32 documentHash, bytes32 rootHash) internal returns (uint64 version) {
        Package storage package = _updatable(tokenId, rootHash);
        if (package.hasDocument) _requireDocumentHash(package, documentHash);

        return _storeVersion(package, documentHash, rootHash);
    }

    function _updateWithDocument(
        uint256 tokenId,
        bytes memory document,
        bytes32 rootHash
    ) internal returns (bytes32 documentHash, uint64 version) {
        version = _storeVersion(_updatable(tokenId, rootHash), sha256(document), rootHash);
        documentHash = _publishDocument(tokenId, document);
    }

    function _publishDocument(uint256 tokenId, bytes memory document) internal returns (bytes32 documentHash) {
        Package storage package = _authorized(tokenId);
        documentHash = sha256(document);
        _requireDocumentHash(package, documentHash);

        package.hasDocument = true;
        package.document = CodeStore.write(document);
    }

    function _setURI(uint256 tokenId, string calldata uri) internal {
        _storeURI(_authorized(tokenId), uri);
    }

    function _setUpdateAuthority(uint256 tokenId, address newAuthority) internal {
        _storeAuthority(_authorized(tokenId), newAuthority);
    }

    function _freeze(uint256 tokenId) internal {
        _unfrozen(tokenId).frozen = true;
    }

    function _documentOf(uint256 tokenId) internal view returns (bytes memory) {
        Package storage package = _packageOf(tokenId);
        if (!package.hasDocument) revert PackageNoDocument(tokenId);
        return package.document.read();
    }

    function _packageOf(uint256 tokenId) internal view returns (Package storage package) {
        package = _packages[tokenId];
        if (package.version == 0) revert ERC721NonexistentToken(tokenId);
    }

    /// @dev The package, if the caller is its update authority.
    function _authorized(uint256 tokenId) internal view returns (Package storage package) {
        package = _packageOf(tokenId);
        if (msg.sender != package.updateAuthority) revert PackageNotUpdateAuthority(tokenId, msg.sender);
    }

    function _unfrozen(uint256 tokenId) private view returns (Package storage package) {
        package = _authorized(tokenId);
        if (package.frozen) revert PackageFrozen(tokenId);
    }

    function _updatable(uint256 tokenId, bytes32 newRootHash) private view returns (Package storage package) {
        package = _unfrozen(tokenId);
        if (newRootHash == package.rootHash) revert PackageUnchanged(tokenId);
    }

    function _requireDocumentHash(Package storage package, bytes32 documentHash) private view {
        if (documentHash != package.documentHash) revert PackageDocumentMismatch(package.documentHash, documentHash);
    }

    function _storeVersion(Package storage package, bytes32 documentHash, bytes32 rootHash) private returns (uint64) {
        if (documentHash == 0 || rootHash == 0) revert PackageZeroHash();
        package.documentHash = documentHash;
        package.rootHash = rootHash;
        return ++package.version;
    }

    function _storeAuthority(Package storage package, address authority) private {
        if (authority == address(0)) revert PackageZeroAuthority();
        package.updateAuthority = authority;
    }

    function _storeURI(Package storage package, string calldata uri) private {
        if (bytes(uri).length == 0) revert PackageEmptyURI();
        package.uri = CodeStore.write(bytes(uri));
    }
}
