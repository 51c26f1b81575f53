// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC165Checker} from "@openzeppelin/contracts/utils/introspection/ERC165Checker.sol";
import {ASFErrors} from "./ASFErrors.sol";
import {ASFEvaluation} from "./ASFEvaluation.sol";
import {Ledger, Record, StandingStop} from "./ASFLedger.sol";
import {Terms} from "./ASFTerms.sol";
import {
    ALL_RIGHTS,
    BindingState,
    Clause,
    Combinator,
    Intervener,
    Reason,
    RequirementSet,
    RESUME,
    Verdict
} from "./ASFTypes.sol";
import {IASFSpecificationRegistry} from "./IASFSpecificationRegistry.sol";

/// @notice Whether a binding meets a clause. A consumer runs this on each of its calls, so it is compiled into the
/// registry instead of being linked.
library ASFClauses {
    /// @notice How many clauses must be Satisfied. A combination that makes no sense is refused.
    function threshold(RequirementSet calldata requirement) internal pure returns (uint256 needed) {
        (Combinator combinator, uint16 k, uint256 count) = (
            requirement.combinator,
            requirement.k,
            requirement.clauses.length
        );
        if (combinator == Combinator.KOf) needed = k;
        else if (k == 0) needed = combinator == Combinator.All ? count : 1;
        require(needed != 0 && needed <= count, ASFErrors.InvalidRequirement());
    }

    function validate(Clause calldata clause) internal pure {
        require(clause.specRegistry != address(0) && clause.specId != 0, ASFErrors.InvalidRequirement());
        Intervener[] calldata named = clause.interveners;
        for (uint256 i = 0; i < named.length; ++i) {
            require(named[i].account != address(0) && areRights(named[i].rights), ASFErrors.InvalidRequirement());
        }
    }

    /// @notice The first reason, in the standard's order, for which the binding fails the clause.
    function evaluate(
        Ledger storage ledger,
        bytes32 bindingId,
        Clause calldata clause
    ) internal view returns (Reason reason, uint8 restrictions) {
        Record storage record = ledger.records[bindingId];
        BindingState state = record.state;
        if (state == BindingState.None) return (Reason.NoBinding, 0);
        if (state == BindingState.Terminated) return (Reason.Terminated, 0);

        Terms memory terms = record.readTerms();
        Intervener[] calldata named = clause.interveners;
        if (state == BindingState.Active) {
            reason = _mismatch(terms, clause, named);
            if (reason != Reason.None) return (reason, 0);
        }

        uint8 stopped = _stopped(ledger, terms, named);
        if (state == BindingState.Suspended || stopped != 0 || terms.parentBindingId() != 0) {
            bool isClear;
            (isClear, restrictions) = ASFEvaluation.lineage(ledger, bindingId, stopped);
            if (state == BindingState.Suspended) return (Reason.Suspended, restrictions);
            if (stopped != 0) return (Reason.StoppedByIntervener, restrictions);
            if (!isClear) return (Reason.ParentNotSatisfied, restrictions);
        }
        return (isSpecRegistry(terms.specRegistry()) ? Reason.None : Reason.SpecRegistryUnavailable, 0);
    }

    function verdictOf(Reason reason) internal pure returns (Verdict) {
        if (reason == Reason.None) return Verdict.Satisfied;
        return reason == Reason.SpecRegistryUnavailable ? Verdict.Unknown : Verdict.NotSatisfied;
    }

    /// @dev The probe's gas is capped, and a malformed answer is a no.
    function isSpecRegistry(address registry) internal view returns (bool) {
        return ERC165Checker.supportsERC165InterfaceUnchecked(registry, type(IASFSpecificationRegistry).interfaceId);
    }

    function areRights(uint8 rights) internal pure returns (bool) {
        return rights != 0 && rights <= ALL_RIGHTS;
    }

    function _mismatch(
        Terms memory terms,
        Clause calldata clause,
        Intervener[] calldata named
    ) private view returns (Reason) {
        if (terms.isEarly()) return Reason.NotYetValid;
        if (terms.isExpired()) return Reason.Expired;
        if (terms.specRegistry() != clause.specRegistry || terms.specId() != clause.specId) return Reason.SpecMismatch;
        if (!_admits(clause.versions, terms.version())) return Reason.VersionMismatch;
        if (clause.adopter != terms.adopter() && clause.adopter != address(0)) return Reason.AdopterMismatch;
        if (clause.subjectKey != terms.subjectKey() && clause.subjectKey != 0) return Reason.SubjectMismatch;
        if (clause.scopeKey != terms.scopeKey() && clause.scopeKey != 0) return Reason.ScopeMismatch;
        if (clause.enforcement & ~terms.enforcement() != 0) return Reason.EnforcementMismatch;
        if (named.length != 0 && !_empowers(terms, named)) return Reason.IntervenerMismatch;
        return Reason.None;
    }

    function _admits(uint32[] calldata versions, uint32 version) private pure returns (bool) {
        for (uint256 i = 0; i < versions.length; ++i) {
            if (versions[i] == version) return true;
        }
        return versions.length == 0;
    }

    /// @dev Each named intervener has its rights, and nobody else could undo its suspension.
    function _empowers(Terms memory terms, Intervener[] calldata named) private pure returns (bool) {
        for (uint256 i = 0; i < named.length; ++i) {
            if (named[i].rights & ~terms.grantedTo(named[i].account) != 0) return false;
        }
        uint256 count = terms.intervenerCount();
        for (uint256 i = 0; i < count; ++i) {
            (address account, uint8 rights) = terms.intervenerAt(i);
            if (rights & RESUME != 0 && !_names(named, account)) return false;
        }
        return true;
    }

    function _names(Intervener[] calldata named, address account) private pure returns (bool) {
        for (uint256 i = 0; i < named.length; ++i) {
            if (named[i].account == account) return true;
        }
        return false;
    }

    function _stopped(
        Ledger storage ledger,
        Terms memory terms,
        Intervener[] calldata named
    ) private view returns (uint8 restrictions) {
        mapping(address => StandingStop) storage stops = ledger.stopsOn(terms);
        for (uint256 i = 0; i < named.length; ++i) restrictions |= stops[named[i].account].restrictions;
    }
}
