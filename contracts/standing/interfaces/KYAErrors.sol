// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {BindingKind, ResultKind, SchemeMode} from "../KYATypes.sol";

/// @notice The errors that ERC-8419 names.
interface KYAErrors {
    error KYA_SchemeNotFound(bytes32 schemeId);
    error KYA_InvalidMode(uint8 mode);
    error KYA_InvalidBinding(uint8 binding);
    error KYA_InvalidResultKind(uint8 resultKind);
    error KYA_InvalidLevelMask(ResultKind resultKind, uint256 levelMask);
    error KYA_SchemeHashRequired();
    error KYA_VerifierRequired();
    error KYA_VerifierNotContract(address verifier);
    error KYA_BadPredecessor(bytes32 predecessor);
    error KYA_NotController(bytes32 schemeId, address caller);
    error KYA_Frozen(bytes32 schemeId);

    error KYA_ModeMismatch(bytes32 schemeId, SchemeMode expected, SchemeMode actual);
    error KYA_LevelNotDeclared(bytes32 schemeId, uint8 level);
    error KYA_Expired(uint64 expiresAt);
    error KYA_BindingUnevaluable(bytes32 subjectKey, BindingKind binding);
    error KYA_VerifierCodeChanged(bytes32 schemeId, bytes32 expected, bytes32 actual);
    error KYA_VerifierRejected();
    error KYA_SubjectMismatch(bytes32 expected, bytes32 actual);
    error KYA_NullifierUsed(bytes32 schemeId, bytes32 nullifier);
    error KYA_AssertionNotFound(bytes32 assertionId);
    error KYA_AssertionNotActive(bytes32 assertionId);
    error KYA_NotIssuer(bytes32 assertionId, address caller);

    error KYA_EmptyIssuers();
    error KYA_ZeroThreshold();
    error KYA_NotOrderedLevel(bytes32 schemeId, ResultKind resultKind);
    error KYA_PolicyNotFound(bytes32 policyId);
    error KYA_NoOnchainRules(bytes32 policyId);
}
