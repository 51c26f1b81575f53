// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

bytes32 constant DECLARED_VERSION_DIFFERS = keccak256("adrf:prop/declared-version-differs/v1");

/// @dev The proposition that a call's delivery declared another version than the call committed to.
function declaredVersionDiffers(address service, uint256 callId) pure returns (bytes32) {
    return keccak256(abi.encode(DECLARED_VERSION_DIFFERS, service, callId));
}

/// @notice What `DeclaredVersionVerifier` reads of a service.
interface IVersionedService {
    /// @dev `declared` is zero until the delivery.
    function versionsOf(uint256 callId) external view returns (bytes32 committed, bytes32 declared);
}

/// @notice What `DuplicateSettlementVerifier` reads of a ledger.
interface ISettlementLedger {
    /// @notice How many times the call has been charged.
    function settlementCount(uint256 callId) external view returns (uint32);
}
