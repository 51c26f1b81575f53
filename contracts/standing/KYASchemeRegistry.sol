// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC165} from "@openzeppelin/contracts/utils/introspection/ERC165.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {IKYASchemeRegistry, IKYASchemeTerms} from "./interfaces/IKYASchemeRegistry.sol";
import {KYAErrors} from "./interfaces/KYAErrors.sol";
import {BindingKind, ResultKind, Scheme, SchemeInput, SchemeMode} from "./KYATypes.sol";

/// @notice The catalogue of ERC-8419 schemes. It has no owner.
contract KYASchemeRegistry is IKYASchemeRegistry, IKYASchemeTerms, KYAErrors, ERC165 {
    /// @dev No valid mask is zero, so `levelMask` also marks existence.
    struct Record {
        address controller;
        SchemeMode mode;
        BindingKind binding;
        ResultKind resultKind;
        bool frozen;
        uint256 levelMask;
        CodePointer uri;
        bytes32 schemeHash;
        address verifier;
        bytes32 verifierCodehash;
        bytes32 predecessor;
    }

    mapping(bytes32 schemeId => Record) private _schemes;
    mapping(address controller => uint256) private _nonces;

    /// @inheritdoc IKYASchemeRegistry
    function registerScheme(SchemeInput calldata input) external returns (bytes32 schemeId) {
        (SchemeMode mode, BindingKind binding, ResultKind resultKind) = _kindsOf(input);
        if (input.schemeHash == 0) revert KYA_SchemeHashRequired();
        if (!_suits(input.levelMask, resultKind)) revert KYA_InvalidLevelMask(resultKind, input.levelMask);

        address verifier;
        bytes32 codehash;
        if (mode == SchemeMode.Proved) {
            verifier = input.verifier;
            if (verifier == address(0)) revert KYA_VerifierRequired();
            if (verifier.code.length == 0) revert KYA_VerifierNotContract(verifier);
            codehash = verifier.codehash;
        }
        if (input.predecessor != 0 && _schemes[input.predecessor].controller != msg.sender) {
            revert KYA_BadPredecessor(input.predecessor);
        }

        schemeId = keccak256(abi.encode(block.chainid, this, msg.sender, input.schemeHash, _nonces[msg.sender]++));
        string memory uri = input.schemeURI;
        Record storage scheme = _schemes[schemeId];
        scheme.controller = msg.sender;
        scheme.mode = mode;
        scheme.binding = binding;
        scheme.resultKind = resultKind;
        scheme.levelMask = input.levelMask;
        scheme.uri = CodeStore.write(bytes(uri));
        scheme.schemeHash = input.schemeHash;
        scheme.verifier = verifier;
        scheme.verifierCodehash = codehash;
        scheme.predecessor = input.predecessor;

        emit SchemeRegistered(
            schemeId,
            msg.sender,
            mode,
            binding,
            resultKind,
            input.levelMask,
            verifier,
            codehash,
            uri,
            input.schemeHash,
            input.predecessor
        );
    }

    /// @inheritdoc IKYASchemeRegistry
    function setSchemeURI(bytes32 schemeId, string memory schemeURI) external {
        _editable(schemeId).uri = CodeStore.write(bytes(schemeURI));
        emit SchemeURIUpdated(schemeId, schemeURI);
    }

    /// @inheritdoc IKYASchemeRegistry
    function freezeScheme(bytes32 schemeId) external {
        _editable(schemeId).frozen = true;
        emit SchemeFrozen(schemeId);
    }

    /// @inheritdoc IKYASchemeRegistry
    function transferSchemeController(bytes32 schemeId, address newController) external {
        _controlled(schemeId).controller = newController;
        emit SchemeControllerTransferred(schemeId, msg.sender, newController);
    }

    /// @inheritdoc IKYASchemeRegistry
    function getScheme(bytes32 schemeId) external view returns (Scheme memory scheme) {
        Record storage record = _existing(schemeId);
        scheme.controller = record.controller;
        scheme.mode = record.mode;
        scheme.binding = record.binding;
        scheme.resultKind = record.resultKind;
        scheme.frozen = record.frozen;
        scheme.schemeURI = record.uri.text();
        scheme.schemeHash = record.schemeHash;
        scheme.levelMask = record.levelMask;
        scheme.verifier = record.verifier;
        scheme.verifierCodehash = record.verifierCodehash;
        scheme.predecessor = record.predecessor;
    }

    /// @inheritdoc IKYASchemeTerms
    function schemeTerms(bytes32 schemeId) external view returns (Terms memory terms) {
        Record storage record = _existing(schemeId);
        terms.controller = record.controller;
        terms.mode = record.mode;
        terms.binding = record.binding;
        terms.resultKind = record.resultKind;
        terms.levelMask = record.levelMask;
        if (terms.mode == SchemeMode.Proved) {
            terms.verifier = record.verifier;
            terms.verifierCodehash = record.verifierCodehash;
        }
    }

    /// @inheritdoc IKYASchemeRegistry
    function schemeExists(bytes32 schemeId) public view returns (bool) {
        return _schemes[schemeId].levelMask != 0;
    }

    /// @inheritdoc IKYASchemeRegistry
    function schemeNonce(address controller) external view returns (uint256) {
        return _nonces[controller];
    }

    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return interfaceId == type(IKYASchemeRegistry).interfaceId || super.supportsInterface(interfaceId);
    }

    function _existing(bytes32 schemeId) private view returns (Record storage) {
        if (!schemeExists(schemeId)) revert KYA_SchemeNotFound(schemeId);
        return _schemes[schemeId];
    }

    function _controlled(bytes32 schemeId) private view returns (Record storage scheme) {
        scheme = _existing(schemeId);
        if (scheme.controller != msg.sender) revert KYA_NotController(schemeId, msg.sender);
    }

    function _editable(bytes32 schemeId) private view returns (Record storage scheme) {
        scheme = _controlled(schemeId);
        if (scheme.frozen) revert KYA_Frozen(schemeId);
    }

    function _kindsOf(SchemeInput calldata input) private pure returns (SchemeMode, BindingKind, ResultKind) {
        (uint8 mode, uint8 binding, uint8 resultKind) = (input.mode, input.binding, input.resultKind);
        if (mode > uint8(type(SchemeMode).max)) revert KYA_InvalidMode(mode);
        if (binding > uint8(type(BindingKind).max)) revert KYA_InvalidBinding(binding);
        if (resultKind > uint8(type(ResultKind).max)) revert KYA_InvalidResultKind(resultKind);
        return (SchemeMode(mode), BindingKind(binding), ResultKind(resultKind));
    }

    /// @dev Ordered levels need level 0, which means "failed", and one above it. An opaque result has level 0 alone.
    function _suits(uint256 levelMask, ResultKind resultKind) private pure returns (bool) {
        if (resultKind == ResultKind.OrderedLevel) return levelMask & 1 == 1 && levelMask > 1;
        return resultKind == ResultKind.Categorical ? levelMask != 0 : levelMask == 1;
    }
}
