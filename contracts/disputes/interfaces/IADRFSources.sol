// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {EventInfo, ObjectRef, Value} from "../ADRFTypes.sol";

/// @notice A business contract whose events can be disputed. It answers from its own state, alike for every caller,
/// and never changes what it has said of an event. Interface id 0xa52f2870.
interface IADRFObligationSource {
    /// @dev The source must keep the value at stake within its executors' reach until `adoptionDeadline`.
    function eventInfo(ObjectRef calldata object, bytes32 eventRef) external view returns (EventInfo memory);

    function isParty(ObjectRef calldata object, bytes32 eventRef, address account) external view returns (bool);

    /// @notice Whether the terms would be broken if the proposition had this value. It says nothing of the facts.
    function recognizesBreach(
        ObjectRef calldata object,
        bytes32 eventRef,
        uint8 obligationKind,
        bytes32 proposition,
        Value breachWhen
    ) external view returns (bool);

    function supportsInterface(bytes4 interfaceId) external view returns (bool);
}

/// @notice Our extension for sources. Where one declares it by ERC-165, only the obligor can be the respondent.
/// Without it, the party at fault can file the other's point first, in a form that must fail, and so use it up.
interface IADRFNamedObligor {
    function obligorOf(ObjectRef calldata object, bytes32 eventRef) external view returns (address);
}

/// @notice Carries out what a ruling allows, and reports to the registry how that went.
interface IADRFExecutor {
    function enact(bytes32 caseId, bytes32 effectId) external;
}
