// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {BindingKind, ResultKind, Scheme, SchemeInput, SchemeMode} from "../KYATypes.sol";

/// @notice The catalogue of ERC-8419. A scheme says what is checked about an agent and how the result is coded. Its
/// meaning never changes: a new meaning is a new scheme that names the old one as its predecessor.
interface IKYASchemeRegistry {
    event SchemeRegistered(
        bytes32 indexed schemeId,
        address indexed controller,
        SchemeMode mode,
        BindingKind binding,
        ResultKind resultKind,
        uint256 levelMask,
        address verifier,
        bytes32 verifierCodehash,
        string schemeURI,
        bytes32 schemeHash,
        bytes32 predecessor
    );
    event SchemeURIUpdated(bytes32 indexed schemeId, string schemeURI);
    event SchemeFrozen(bytes32 indexed schemeId);
    event SchemeControllerTransferred(bytes32 indexed schemeId, address indexed from, address indexed to);

    /// @notice Registers a scheme that the caller controls. A predecessor must be the caller's too.
    /// @dev A proved scheme pins its verifier's code hash. That does not see through a proxy, so the verifier must be
    /// immutable, as must all that it calls.
    function registerScheme(SchemeInput calldata input) external returns (bytes32 schemeId);

    /// @notice Moves the descriptor to another place. Its hash stays the same.
    function setSchemeURI(bytes32 schemeId, string calldata schemeURI) external;

    /// @notice Fixes the URI for good. The scheme still takes assertions, and its controller can still revoke them.
    function freezeScheme(bytes32 schemeId) external;

    /// @notice Hands the scheme over. The zero address leaves it with no controller, for good.
    function transferSchemeController(bytes32 schemeId, address newController) external;

    function getScheme(bytes32 schemeId) external view returns (Scheme memory);

    function schemeExists(bytes32 schemeId) external view returns (bool);

    /// @notice How many schemes this address has registered.
    function schemeNonce(address controller) external view returns (uint256);
}

/// @notice Our extension: a scheme without its descriptor, so that no assertion pays to load one.
interface IKYASchemeTerms {
    struct Terms {
        address controller;
        SchemeMode mode;
        BindingKind binding;
        ResultKind resultKind;
        uint256 levelMask;
        address verifier;
        bytes32 verifierCodehash;
    }

    function schemeTerms(bytes32 schemeId) external view returns (Terms memory);
}
