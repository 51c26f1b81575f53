// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC165} from "@openzeppelin/contracts/utils/introspection/ERC165.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {CodeStore} from "../lib/CodeStore.sol";
import {ASFClauses} from "./ASFClauses.sol";
import {ASFErrors} from "./ASFErrors.sol";
import {Ledger, Record, StandingStop} from "./ASFLedger.sol";
import {ASFLifecycle} from "./ASFLifecycle.sol";
import {ASFTerms, Terms} from "./ASFTerms.sol";
import {
    Binding,
    BindingInput,
    BindingState,
    Clause,
    Intervener,
    Reason,
    RequirementSet,
    SpecificationVersion,
    Stop,
    Verdict
} from "./ASFTypes.sol";
import {IASFBindingRegistry} from "./IASFBindingRegistry.sol";
import {IASFSpecificationRegistry} from "./IASFSpecificationRegistry.sol";

/// @notice The ERC-8468 binding registry. It has no owner.
contract ASFBindingRegistry is IASFBindingRegistry, ASFErrors, ERC165 {
    uint256 private constant MAX_INTERVENERS = 16;
    uint8 private constant MAX_DEPTH = 8;

    Ledger private _ledger;
    mapping(bytes32 subjectKey => mapping(address adopter => bytes32[] bindingIds)) private _bySubject;
    mapping(bytes32 scopeKey => mapping(address adopter => bytes32[] bindingIds)) private _byScope;

    // Adoption

    function adopt(BindingInput calldata input) external returns (bytes32 bindingId) {
        bindingId = computeBindingId(msg.sender, input);
        Record storage record = _ledger.records[bindingId];
        require(record.state == BindingState.None, BindingExists());
        require(
            input.validUntil == 0 || input.validUntil > Math.max(block.timestamp, input.validFrom),
            InvalidValidity()
        );
        _checkPin(input);
        uint8 depth = input.parentBindingId == 0 ? 0 : _depthUnderParent(input);
        _checkInterveners(input.interveners);

        record.terms = CodeStore.write(ASFTerms.pack(input, depth));
        record.state = BindingState.Active;
        record.stateChangedAt = uint64(block.timestamp);
        record.paramsLocator = CodeStore.write(bytes(input.paramsLocator));
        _bySubject[input.subjectKey][msg.sender].push(bindingId);
        _byScope[input.scopeKey][msg.sender].push(bindingId);

        emit BindingCreated(
            bindingId,
            msg.sender,
            input.subjectKey,
            input.scopeKey,
            input.specRegistry,
            input.specId,
            input.version,
            input.contentHash,
            input.parentBindingId
        );
        emit BindingStateChanged(bindingId, BindingState.None, BindingState.Active, 0, 0, msg.sender, 0);
    }

    function setParamsLocator(bytes32 bindingId, string calldata locator) external {
        Record storage record = _ledger.existing(bindingId);
        require(msg.sender == record.readTerms().adopter(), NotAdopter());
        require(record.state != BindingState.Terminated, InvalidState());

        record.paramsLocator = CodeStore.write(bytes(locator));
        emit BindingParamsLocatorUpdated(bindingId, locator);
    }

    // Intervention

    function suspend(bytes32 bindingId, uint8 restrictions, bytes32 responseRef, bytes32 reasonRef) external {
        ASFLifecycle.suspend(_ledger, bindingId, restrictions, responseRef, reasonRef);
    }

    function resume(bytes32 bindingId, bytes32 reasonRef) external {
        ASFLifecycle.resume(_ledger, bindingId, reasonRef);
    }

    function terminate(bytes32 bindingId, bytes32 reasonRef) external {
        ASFLifecycle.terminate(_ledger, bindingId, reasonRef);
    }

    function liftStop(
        address adopter,
        bytes32 subjectKey,
        address specRegistry,
        bytes32 specId,
        address intervener,
        bytes32 reasonRef
    ) external {
        ASFLifecycle.liftStop(_ledger, adopter, subjectKey, specRegistry, specId, intervener, reasonRef);
    }

    function setStopLifter(address lifter) external {
        _ledger.lifters[msg.sender] = lifter;
        emit StopLifterSet(msg.sender, lifter);
    }

    // Evaluation

    function checkBinding(
        bytes32 bindingId,
        Clause calldata clause
    ) public view returns (Verdict verdict, Reason reason, uint8 restrictions) {
        ASFClauses.validate(clause);
        (reason, restrictions) = ASFClauses.evaluate(_ledger, bindingId, clause);
        verdict = ASFClauses.verdictOf(reason);
    }

    function check(
        RequirementSet calldata requirement,
        bytes32[] calldata bindingIds
    ) external view returns (Verdict verdict, Reason[] memory reasons, uint8[] memory restrictions) {
        uint256 needed = ASFClauses.threshold(requirement);
        Clause[] calldata clauses = requirement.clauses;
        if (clauses.length != bindingIds.length) {
            // A malformed clause is reported first.
            _validate(clauses);
            revert LengthMismatch();
        }

        reasons = new Reason[](clauses.length);
        restrictions = new uint8[](clauses.length);
        uint256 satisfied;
        uint256 possible;
        for (uint256 i = 0; i < clauses.length; ++i) {
            (verdict, reasons[i], restrictions[i]) = checkBinding(bindingIds[i], clauses[i]);
            // Neither count passes the number of clauses.
            unchecked {
                if (verdict == Verdict.Satisfied) ++satisfied;
                if (verdict != Verdict.NotSatisfied) ++possible;
            }
        }

        if (satisfied >= needed) verdict = Verdict.Satisfied;
        else verdict = possible >= needed ? Verdict.Unknown : Verdict.NotSatisfied;
    }

    function requirementId(RequirementSet calldata requirement) external pure returns (bytes32) {
        ASFClauses.threshold(requirement);
        _validate(requirement.clauses);
        return keccak256(abi.encode(requirement));
    }

    // Records

    function computeBindingId(address adopter, BindingInput calldata input) public view returns (bytes32) {
        return
            keccak256(
                abi.encode(
                    block.chainid,
                    address(this),
                    adopter,
                    input.subjectKey,
                    input.scopeKey,
                    input.specRegistry,
                    input.specId,
                    input.version,
                    input.salt
                )
            );
    }

    function bindingOf(bytes32 bindingId) external view returns (Binding memory binding) {
        Record storage record = _ledger.existing(bindingId);
        Terms memory terms = record.readTerms();
        binding.adopter = terms.adopter();
        binding.subjectKey = terms.subjectKey();
        binding.scopeKey = terms.scopeKey();
        binding.specRegistry = terms.specRegistry();
        binding.specId = terms.specId();
        binding.version = terms.version();
        binding.contentHash = terms.contentHash();
        binding.paramsHash = terms.paramsHash();
        binding.paramsLocator = record.paramsLocator.text();
        binding.authorityRef = terms.authorityRef();
        binding.enforcement = terms.enforcement();
        binding.validFrom = terms.validFrom();
        binding.validUntil = terms.validUntil();
        binding.parentBindingId = terms.parentBindingId();
        binding.depth = terms.depth();
        binding.createdAt = terms.createdAt();
        binding.stateChangedAt = record.stateChangedAt;
        binding.state = record.state;
        binding.restrictions = record.restrictions;
        binding.responseRef = record.responseRef;
        binding.suspendedBy = record.suspendedBy;
    }

    function intervenersOf(bytes32 bindingId) external view returns (Intervener[] memory interveners) {
        Terms memory terms = _ledger.existing(bindingId).readTerms();
        interveners = new Intervener[](terms.intervenerCount());
        for (uint256 i = 0; i < interveners.length; ++i)
            (interveners[i].account, interveners[i].rights) = terms.intervenerAt(i);
    }

    function rightsOf(bytes32 bindingId, address account) external view returns (uint8) {
        Record storage record = _ledger.records[bindingId];
        return record.state == BindingState.None ? 0 : record.readTerms().rightsOf(account);
    }

    function stopOf(
        address adopter,
        bytes32 subjectKey,
        address specRegistry,
        bytes32 specId,
        address intervener
    ) external view returns (Stop memory) {
        StandingStop storage stop = _ledger.stopsAgainst(adopter, subjectKey, specRegistry, specId)[intervener];
        return Stop(stop.bindingId, stop.restrictions, stop.responseRef, stop.since);
    }

    function stopLifterOf(address intervener) external view returns (address) {
        return _ledger.lifters[intervener];
    }

    function countBySubject(bytes32 subjectKey, address adopter) external view returns (uint256) {
        return _bySubject[subjectKey][adopter].length;
    }

    function bindingsBySubject(
        bytes32 subjectKey,
        address adopter,
        uint256 offset,
        uint256 limit
    ) external view returns (bytes32[] memory) {
        return _page(_bySubject[subjectKey][adopter], offset, limit);
    }

    function countByScope(bytes32 scopeKey, address adopter) external view returns (uint256) {
        return _byScope[scopeKey][adopter].length;
    }

    function bindingsByScope(
        bytes32 scopeKey,
        address adopter,
        uint256 offset,
        uint256 limit
    ) external view returns (bytes32[] memory) {
        return _page(_byScope[scopeKey][adopter], offset, limit);
    }

    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return interfaceId == type(IASFBindingRegistry).interfaceId || super.supportsInterface(interfaceId);
    }

    // Internals

    function _checkPin(BindingInput calldata input) private view {
        require(ASFClauses.isSpecRegistry(input.specRegistry), SpecRegistryNotSupported());

        try IASFSpecificationRegistry(input.specRegistry).versionOf(input.specId, input.version) returns (
            SpecificationVersion memory pinned
        ) {
            require(pinned.contentHash != 0 && pinned.contentHash == input.contentHash, ContentHashMismatch());
        } catch {
            revert UnknownVersion();
        }
    }

    function _depthUnderParent(BindingInput calldata input) private view returns (uint8) {
        Record storage record = _ledger.records[input.parentBindingId];
        require(record.state == BindingState.Active, ParentNotActive());

        Terms memory parent = record.readTerms();
        require(
            parent.specRegistry() == input.specRegistry &&
                parent.specId() == input.specId &&
                parent.version() == input.version,
            ParentMismatch()
        );
        require(
            parent.validUntil() == 0 || (input.validUntil != 0 && input.validUntil <= parent.validUntil()),
            ParentWindowExceeded()
        );
        require(parent.depth() < MAX_DEPTH, DepthExceeded());
        return parent.depth() + 1;
    }

    function _checkInterveners(Intervener[] calldata interveners) private view {
        require(interveners.length <= MAX_INTERVENERS, TooManyInterveners());
        for (uint256 i = 0; i < interveners.length; ++i) {
            address account = interveners[i].account;
            require(account != address(0), ZeroIntervener());
            require(account != msg.sender, DuplicateIntervener());
            require(ASFClauses.areRights(interveners[i].rights), InvalidRights());
            for (uint256 j = 0; j < i; ++j) require(interveners[j].account != account, DuplicateIntervener());
        }
    }

    function _validate(Clause[] calldata clauses) private pure {
        for (uint256 i = 0; i < clauses.length; ++i) ASFClauses.validate(clauses[i]);
    }

    function _page(bytes32[] storage ids, uint256 offset, uint256 limit) private view returns (bytes32[] memory page) {
        uint256 rest = Math.saturatingSub(ids.length, offset);
        page = new bytes32[](limit == 0 ? rest : Math.min(limit, rest));
        for (uint256 i = 0; i < page.length; ++i) page[i] = ids[offset + i];
    }
}
