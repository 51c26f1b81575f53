// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ASFErrors} from "./ASFErrors.sol";
import {Ledger, Record, StandingStop} from "./ASFLedger.sol";
import {Terms} from "./ASFTerms.sol";
import {ALL_RESTRICTIONS, BindingState, RESUME, SUSPEND, TERMINATE} from "./ASFTypes.sol";
import {IASFBindingRegistry} from "./IASFBindingRegistry.sol";

/// @notice What can happen to a binding after its adoption, and the stops that interveners leave standing.
/// @dev It runs in the registry's context. `IASFBindingRegistry` describes each function.
library ASFLifecycle {
    function suspend(
        Ledger storage ledger,
        bytes32 bindingId,
        uint8 restrictions,
        bytes32 responseRef,
        bytes32 reasonRef
    ) external {
        Record storage record = ledger.existing(bindingId);
        Terms memory terms = record.readTerms();
        BindingState previous = record.state;
        bool byAdopter = msg.sender == terms.adopter();
        require(previous == BindingState.Active || !byAdopter, ASFErrors.InvalidState());
        require(restrictions != 0 && restrictions <= ALL_RESTRICTIONS, ASFErrors.InvalidRestriction());
        _requireRight(terms, SUSPEND);

        if (!byAdopter) _recordStop(ledger, terms, bindingId, restrictions, responseRef);

        if (previous != BindingState.Terminated) {
            // An intervener takes over the adopter's suspension, but never another intervener's.
            if (previous == BindingState.Active || record.suspendedBy == terms.adopter()) {
                record.suspendedBy = msg.sender;
                record.responseRef = responseRef;
            } else if (record.suspendedBy == msg.sender && responseRef != 0) {
                record.responseRef = responseRef;
            }
            record.restrictions |= restrictions;
            record.state = BindingState.Suspended;
            record.stateChangedAt = uint64(block.timestamp);
        }

        emit IASFBindingRegistry.BindingStateChanged(
            bindingId,
            previous,
            record.state,
            record.restrictions,
            record.responseRef,
            msg.sender,
            reasonRef
        );
    }

    function resume(Ledger storage ledger, bytes32 bindingId, bytes32 reasonRef) external {
        Record storage record = ledger.existing(bindingId);
        Terms memory terms = record.readTerms();
        address suspender = record.suspendedBy;
        require(record.state == BindingState.Suspended, ASFErrors.InvalidState());
        _requireRight(terms, RESUME);
        require(msg.sender != terms.adopter() || suspender == terms.adopter(), ASFErrors.NotAuthorized());

        if (ledger.stopsOn(terms)[suspender].restrictions != 0 && _mayLift(ledger, suspender)) {
            liftStop(
                ledger,
                terms.adopter(),
                terms.subjectKey(),
                terms.specRegistry(),
                terms.specId(),
                suspender,
                reasonRef
            );
        }

        record.restrictions = 0;
        record.responseRef = 0;
        record.suspendedBy = address(0);
        _moveTo(record, bindingId, BindingState.Active, reasonRef);
    }

    function terminate(Ledger storage ledger, bytes32 bindingId, bytes32 reasonRef) external {
        Record storage record = ledger.existing(bindingId);
        require(record.state != BindingState.Terminated, ASFErrors.InvalidState());
        _requireRight(record.readTerms(), TERMINATE);

        _moveTo(record, bindingId, BindingState.Terminated, reasonRef);
    }

    function liftStop(
        Ledger storage ledger,
        address adopter,
        bytes32 subjectKey,
        address specRegistry,
        bytes32 specId,
        address intervener,
        bytes32 reasonRef
    ) public {
        mapping(address => StandingStop) storage stops = ledger.stopsAgainst(adopter, subjectKey, specRegistry, specId);
        require(_mayLift(ledger, intervener), ASFErrors.NotAuthorized());
        require(stops[intervener].restrictions != 0, ASFErrors.InvalidState());

        delete stops[intervener];
        emit IASFBindingRegistry.StopLifted(
            adopter,
            subjectKey,
            specRegistry,
            specId,
            intervener,
            msg.sender,
            reasonRef
        );
    }

    function _recordStop(
        Ledger storage ledger,
        Terms memory terms,
        bytes32 bindingId,
        uint8 restrictions,
        bytes32 responseRef
    ) private {
        StandingStop storage stop = ledger.stopsOn(terms)[msg.sender];
        if (stop.restrictions == 0) stop.since = uint64(block.timestamp);
        stop.restrictions |= restrictions;
        stop.bindingId = bindingId;
        if (responseRef != 0) stop.responseRef = responseRef;

        emit IASFBindingRegistry.StopRecorded(
            terms.adopter(),
            terms.subjectKey(),
            terms.specRegistry(),
            terms.specId(),
            msg.sender,
            bindingId,
            stop.restrictions,
            stop.responseRef
        );
    }

    function _moveTo(Record storage record, bytes32 bindingId, BindingState state, bytes32 reasonRef) private {
        BindingState previous = record.state;
        record.state = state;
        record.stateChangedAt = uint64(block.timestamp);
        emit IASFBindingRegistry.BindingStateChanged(bindingId, previous, state, 0, 0, msg.sender, reasonRef);
    }

    function _requireRight(Terms memory terms, uint8 right) private view {
        require(terms.rightsOf(msg.sender) & right != 0, ASFErrors.NotAuthorized());
    }

    function _mayLift(Ledger storage ledger, address intervener) private view returns (bool) {
        return msg.sender == intervener || msg.sender == ledger.lifters[intervener];
    }
}
