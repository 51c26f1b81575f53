// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Effect, EffectCategory, MethodBinding, PolicySpec, QuestionType, StandingMode, Track} from "../ADRFTypes.sol";

/// @notice ERC-8471 policies: how disputes are heard, kept for good under the hash of their parameters.
/// @dev The published interface id, 0x4413df85, counts `supportsInterface`, so it is declared here.
interface IADRFPolicyRegistry {
    event PolicyRegistered(bytes32 indexed policyId, bytes32 indexed family, uint32 version, address indexed by);

    error ADRF_BadFamilyLink(string what);
    error ADRF_IndexOutOfRange(uint32 index, uint256 count);
    error ADRF_InvalidPolicy(string what);
    error ADRF_NotFamilyAuthority(bytes32 family);
    error ADRF_PolicyExists(bytes32 policyId);
    error ADRF_UnknownPolicy(bytes32 policyId);

    /// @notice Adds a policy. Anyone may start a family. Its later versions come from the `updateAuthority` of the
    /// latest, name that one as `previous` and have a higher number. Earlier versions stay usable.
    function registerPolicy(PolicySpec calldata spec) external returns (bytes32 policyId);

    function policyIdOf(PolicySpec calldata spec) external pure returns (bytes32);

    function policyExists(bytes32 policyId) external view returns (bool);

    function familyAuthority(bytes32 family) external view returns (address);

    function familyLatest(bytes32 family) external view returns (bytes32 policyId, uint32 version);

    function policyHeader(
        bytes32 policyId
    )
        external
        view
        returns (
            bytes32 family,
            uint32 version,
            bytes32 previous,
            address updateAuthority,
            bytes32 objectKind,
            StandingMode standing,
            bytes32 resultProfile,
            bytes32 economicDeclaration,
            bytes32 descriptorHash
        );

    function trackOf(bytes32 policyId) external view returns (Track memory);

    function methodCount(bytes32 policyId) external view returns (uint256);

    function methodOf(bytes32 policyId, uint32 index) external view returns (MethodBinding memory);

    /// @notice The first method of this type that is for this kind or for every kind. List catch-all methods last.
    function findMethod(
        bytes32 policyId,
        uint8 obligationKind,
        QuestionType qType
    ) external view returns (bool found, MethodBinding memory binding);

    function effectCount(bytes32 policyId) external view returns (uint256);

    function effectOf(bytes32 policyId, uint32 index) external view returns (Effect memory);

    function effectCategory(
        bytes32 policyId,
        bytes32 effectId
    ) external view returns (bool declared, EffectCategory category);

    function supportsInterface(bytes4 interfaceId) external view returns (bool);
}
