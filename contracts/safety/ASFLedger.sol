// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../lib/CodeStore.sol";
import {ASFErrors} from "./ASFErrors.sol";
import {Terms} from "./ASFTerms.sol";
import {BindingState} from "./ASFTypes.sol";

/// @dev The binding registry's storage, which its two libraries share.
struct Ledger {
    mapping(bytes32 bindingId => Record) records;
    mapping(bytes32 stopKey => mapping(address intervener => StandingStop)) stops;
    mapping(address intervener => address lifter) lifters;
}

/// @dev What can change about a binding. A check reads the first slot alone.
struct Record {
    CodePointer terms;
    BindingState state;
    uint8 restrictions;
    uint64 stateChangedAt;
    CodePointer paramsLocator;
    address suspendedBy;
    bytes32 responseRef;
}

/// @dev A stop stands while it has restrictions.
struct StandingStop {
    uint8 restrictions;
    uint64 since;
    bytes32 bindingId;
    bytes32 responseRef;
}

using ASFLedger for Ledger global;
using ASFLedger for Record global;

library ASFLedger {
    function existing(Ledger storage ledger, bytes32 bindingId) internal view returns (Record storage record) {
        record = ledger.records[bindingId];
        require(record.state != BindingState.None, ASFErrors.UnknownBinding());
    }

    /// @notice The stops against an adopter, for one subject and specification. Scope and version play no part.
    function stopsAgainst(
        Ledger storage ledger,
        address adopter,
        bytes32 subjectKey,
        address specRegistry,
        bytes32 specId
    ) internal view returns (mapping(address intervener => StandingStop) storage) {
        return ledger.stops[keccak256(abi.encode(adopter, subjectKey, specRegistry, specId))];
    }

    function stopsOn(
        Ledger storage ledger,
        Terms memory terms
    ) internal view returns (mapping(address intervener => StandingStop) storage) {
        return stopsAgainst(ledger, terms.adopter(), terms.subjectKey(), terms.specRegistry(), terms.specId());
    }

    function readTerms(Record storage record) internal view returns (Terms memory terms) {
        terms.packed = record.terms.read();
    }
}
