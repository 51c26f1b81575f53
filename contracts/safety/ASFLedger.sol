// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {ASFErrors} from "./ASFErrors.sol";
import {ALL_RIGHTS, BindingInput, BindingState, Intervener} from "./ASFTypes.sol";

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

/// @dev What never changes about a binding. It is kept as code, which one read brings in whole.
struct Terms {
    address adopter;
    bytes32 subjectKey;
    address specRegistry;
    bytes32 specId;
    bytes32 scopeKey;
    bytes32 parentBindingId;
    uint32 version;
    uint16 enforcement;
    uint64 validFrom;
    uint64 validUntil;
    uint64 createdAt;
    uint8 depth;
    bytes32 contentHash;
    bytes32 paramsHash;
    bytes32 authorityRef;
    Intervener[] interveners;
}

using ASFLedger for Ledger global;
using ASFLedger for Record global;
using ASFLedger for Terms global;

library ASFLedger {
    uint256 private constant FIXED_TERMS_BYTES = 295;
    uint256 private constant INTERVENER_BYTES = 21;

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
        return stopsAgainst(ledger, terms.adopter, terms.subjectKey, terms.specRegistry, terms.specId);
    }

    /// @notice Packs the terms of a binding that the caller adopts now, in the order of `Terms`.
    function writeTerms(Record storage record, BindingInput calldata input, uint8 depth) internal {
        bytes memory packed = abi.encodePacked(
            msg.sender,
            input.subjectKey,
            input.specRegistry,
            input.specId,
            input.scopeKey,
            input.parentBindingId
        );
        packed = abi.encodePacked(
            packed,
            input.version,
            input.enforcement,
            input.validFrom,
            input.validUntil,
            uint64(block.timestamp),
            depth
        );
        packed = abi.encodePacked(packed, input.contentHash, input.paramsHash, input.authorityRef);
        for (uint256 i = 0; i < input.interveners.length; ++i) {
            packed = abi.encodePacked(packed, input.interveners[i].account, input.interveners[i].rights);
        }
        record.terms = CodeStore.write(packed);
    }

    function readTerms(Record storage record) internal view returns (Terms memory terms) {
        bytes memory packed = record.terms.read();
        terms.adopter = address(bytes20(_wordAt(packed, 0)));
        terms.subjectKey = _wordAt(packed, 20);
        terms.specRegistry = address(bytes20(_wordAt(packed, 52)));
        terms.specId = _wordAt(packed, 72);
        terms.scopeKey = _wordAt(packed, 104);
        terms.parentBindingId = _wordAt(packed, 136);
        terms.version = uint32(bytes4(_wordAt(packed, 168)));
        terms.enforcement = uint16(bytes2(_wordAt(packed, 172)));
        terms.validFrom = uint64(bytes8(_wordAt(packed, 174)));
        terms.validUntil = uint64(bytes8(_wordAt(packed, 182)));
        terms.createdAt = uint64(bytes8(_wordAt(packed, 190)));
        terms.depth = uint8(bytes1(_wordAt(packed, 198)));
        terms.contentHash = _wordAt(packed, 199);
        terms.paramsHash = _wordAt(packed, 231);
        terms.authorityRef = _wordAt(packed, 263);

        // `writeTerms` always writes the fixed part, and at most sixteen interveners.
        unchecked {
            Intervener[] memory interveners = new Intervener[]((packed.length - FIXED_TERMS_BYTES) / INTERVENER_BYTES);
            for (uint256 i = 0; i < interveners.length; ++i) {
                bytes32 word = _wordAt(packed, FIXED_TERMS_BYTES + i * INTERVENER_BYTES);
                interveners[i].account = address(bytes20(word));
                interveners[i].rights = uint8(word[20]);
            }
            terms.interveners = interveners;
        }
    }

    /// @notice The rights that the binding gives to an intervener. The adopter is not one.
    function grantedTo(Terms memory terms, address account) internal pure returns (uint8) {
        for (uint256 i = 0; i < terms.interveners.length; ++i) {
            if (terms.interveners[i].account == account) return terms.interveners[i].rights;
        }
        return 0;
    }

    function rightsOf(Terms memory terms, address account) internal pure returns (uint8) {
        return account == terms.adopter ? ALL_RIGHTS : grantedTo(terms, account);
    }

    /// @dev The window opens no earlier than `createdAt`, but that is never in the future.
    function isEarly(Terms memory terms) internal view returns (bool) {
        return block.timestamp < terms.validFrom;
    }

    function isExpired(Terms memory terms) internal view returns (bool) {
        return terms.validUntil != 0 && block.timestamp >= terms.validUntil;
    }

    /// @dev Near the end of `data` the word runs past it. Callers keep only the leading bytes that are theirs.
    function _wordAt(bytes memory data, uint256 offset) private pure returns (bytes32 word) {
        assembly ("memory-safe") {
            word := mload(add(add(data, 0x20), offset))
        }
    }
}
