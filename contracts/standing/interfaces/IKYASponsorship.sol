// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Subject} from "../KYATypes.sol";

/// @notice Our extension of the registry, which a client finds by ERC-165.
interface IKYASponsorship {
    /// @notice Only an `account` subject on this chain can be sent ether.
    error KYA_NotLocalAccount(bytes32 subjectKey);

    /// @notice Attests as `attest` does, and passes all the ether sent to the subject. Both happen, or neither.
    function attestAndFund(
        Subject calldata subject,
        bytes32 schemeId,
        uint8 level,
        bytes32 claimDigest,
        uint64 expiresAt,
        string calldata evidenceURI,
        bytes32 evidenceHash
    ) external payable returns (bytes32 assertionId);
}
