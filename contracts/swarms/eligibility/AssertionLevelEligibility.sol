// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IEligibility} from "../interfaces/IEligibility.sol";

struct AssertionSubject {
    bytes32 subjectType;
    bytes subjectData;
}

interface IEligibilityAssertions {
    function check(
        AssertionSubject calldata subject,
        bytes32 schemeId,
        uint8 minLevel,
        address[] calldata issuers
    ) external view returns (bool);
}

/// @notice Eligible is an account that one of the chosen issuers rates high enough under an ERC-8419 scheme.
contract AssertionLevelEligibility is IEligibility {
    bytes32 public constant SUBJECT_ACCOUNT = keccak256("account");

    IEligibilityAssertions public immutable assertions;
    bytes32 public immutable schemeId;
    uint8 public immutable minLevel;

    address[] private _issuers;

    error AssertionLevelZeroSource();
    error AssertionLevelNoThreshold();

    constructor(IEligibilityAssertions assertions_, bytes32 schemeId_, uint8 minLevel_, address[] memory issuers_) {
        require(address(assertions_) != address(0) && schemeId_ != 0, AssertionLevelZeroSource());
        require(minLevel_ != 0 && issuers_.length != 0, AssertionLevelNoThreshold());
        assertions = assertions_;
        schemeId = schemeId_;
        minLevel = minLevel_;
        _issuers = issuers_;
    }

    function isEligible(bytes32, bytes32, address account) external view returns (bool) {
        AssertionSubject memory subject = AssertionSubject(SUBJECT_ACCOUNT, abi.encode(block.chainid, account));
        return assertions.check(subject, schemeId, minLevel, issuers());
    }

    function issuers() public view returns (address[] memory) {
        return _issuers;
    }
}
