// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Ledger, Record} from "./ASFLedger.sol";
import {Terms} from "./ASFTerms.sol";
import {BindingState} from "./ASFTypes.sol";

/// @notice Evaluates a binding together with its ancestors. The registry needs it only for a binding that is derived,
/// suspended or stopped, so the check of a root binding in good standing never pays for the call.
library ASFEvaluation {
    /// @param stopped The restrictions of the stops that the clause's interveners hold.
    /// @return isClear Whether the binding and each ancestor is Active and inside its window.
    /// @return restrictions Those of the stops and of every Suspended record in the line. Zero, which allows nothing,
    /// if any record in it is Terminated or outside its window.
    function lineage(
        Ledger storage ledger,
        bytes32 bindingId,
        uint8 stopped
    ) external view returns (bool isClear, uint8 restrictions) {
        (isClear, restrictions) = (true, stopped);
        while (bindingId != 0) {
            Record storage record = ledger.records[bindingId];
            Terms memory terms = record.readTerms();
            if (record.state == BindingState.Terminated || terms.isEarly() || terms.isExpired()) return (false, 0);

            if (record.state == BindingState.Suspended) {
                isClear = false;
                restrictions |= record.restrictions;
            }
            bindingId = terms.parentBindingId();
        }
    }
}
