// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {Bytes} from "@openzeppelin/contracts/utils/Bytes.sol";
import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {ASFGateErrors} from "../safety/ASFErrors.sol";
import {
    BindingInput,
    Clause,
    Combinator,
    DERISK_ONLY,
    FULL_STOP,
    Intervener,
    Reason,
    RequirementSet,
    SUSPEND,
    Verdict
} from "../safety/ASFTypes.sol";
import {IASFBindingRegistry} from "../safety/IASFBindingRegistry.sol";
import {CellRoles} from "./CellRoles.sol";
import {COMMITMENT, DERISK} from "./CellTypes.sol";
import {ICellLiveness} from "./ICellLiveness.sol";

/// @notice What every call of the cell must pass, whoever makes it: its ERC-8468 requirement and, for a commitment,
/// its ERC-8434 liveness. Only the standard surface of either registry is used.
abstract contract CellGate is CellRoles, ASFGateErrors {
    /// @dev One slot, which is all that a call reads of the gate's storage.
    struct Gate {
        /// @dev The requirement and the presented bindings, as a call of the registry's `check` that is ready to send.
        CodePointer query;
        bool isPresented;
        bool hasOwnLivenessRegistry;
    }

    /// @notice How long a new guardian is announced before it can take over, and how long it then has to do so.
    uint256 public constant GUARDIAN_DELAY = 7 days;
    uint8 private constant ANCHOR_ACTIVE = 1;

    IASFBindingRegistry public immutable safetyRegistry;
    /// @notice The only ERC-8004 registry in which the cell's anchor counts as bound.
    address public immutable identityRegistry;
    address private immutable _worldLivenessRegistry;

    Gate private _gate;
    address private _ownLivenessRegistry;
    address private _guardian;
    address private _pendingGuardian;
    uint64 private _pendingGuardianFrom;

    event BindingPresented(uint256 indexed clauseIndex, bytes32 indexed bindingId);
    event GuardianProposed(address indexed guardian, uint64 from);
    event GuardianChanged(address indexed guardian);
    event LivenessRegistryChanged(address indexed registry);

    error BindingsNotPresented();
    error BindingNotPresentable(uint256 clauseIndex, Reason reason);
    error ClauseIndexOutOfRange(uint256 clauseIndex, uint256 clauses);
    error ClauseEvadable(uint256 clauseIndex);
    error GuardianNotNamed(address guardian);
    error GuardianChangeNotDue(uint64 from);
    error AnchorNotActive(uint8 state);
    error AnchorInForeignRegistry(address registry);

    constructor(IASFBindingRegistry safety, address identity, address liveness) {
        require(address(safety) != address(0) && identity != address(0) && liveness != address(0), CellZeroAddress());
        safetyRegistry = safety;
        identityRegistry = identity;
        _worldLivenessRegistry = liveness;
    }

    // Administration

    /// @notice Adopts a binding in the account's name and presents it for a clause, in place of any earlier one.
    function adopt(uint256 clauseIndex, BindingInput calldata input) external onlyOwner returns (bytes32 bindingId) {
        bindingId = _adopt(input);
        present(clauseIndex, bindingId);
    }

    /// @notice Presents an existing binding for a clause. It must match the clause and be Active and in its window.
    function present(uint256 clauseIndex, bytes32 bindingId) public onlyOwner {
        (RequirementSet memory required, bytes32[] memory bindingIds) = _load();
        _present(required, bindingIds, clauseIndex, bindingId);
        _store(required, bindingIds);
    }

    /// @notice Announces a new guardian, in place of any earlier announcement. Zero withdraws it.
    function proposeGuardian(address newGuardian) external onlyOwner {
        uint64 from = newGuardian == address(0) ? 0 : uint64(block.timestamp + GUARDIAN_DELAY);
        (_pendingGuardian, _pendingGuardianFrom) = (newGuardian, from);
        emit GuardianProposed(newGuardian, from);
    }

    /// @notice Puts the announced guardian in the old one's place in the account's own clauses, even under a stop.
    /// Those clauses then need new bindings. An announcement lapses, so that one cannot be kept in reserve.
    function replaceGuardian() external onlyOwner {
        (address newGuardian, uint64 from) = (_pendingGuardian, _pendingGuardianFrom);
        require(block.timestamp >= from && block.timestamp - from <= GUARDIAN_DELAY, GuardianChangeNotDue(from));
        (_pendingGuardian, _pendingGuardianFrom) = (address(0), 0);

        (RequirementSet memory required, bytes32[] memory bindingIds) = _load();
        for (uint256 i = 0; i < bindingIds.length; ++i) {
            Clause memory clause = required.clauses[i];
            for (uint256 j = 0; j < clause.interveners.length; ++j) {
                if (!_namesGuardian(clause, clause.interveners[j])) continue;
                clause.interveners[j].account = newGuardian;
                bindingIds[i] = 0;
            }
        }
        _store(required, bindingIds);
        _setGuardian(newGuardian);
    }

    /// @notice Has commitments gated on another ERC-8434 registry. Zero returns to the world's: there is always one.
    function setLivenessRegistry(address registry) external onlyOwner {
        _ownLivenessRegistry = registry;
        _gate.hasOwnLivenessRegistry = registry != address(0);
        emit LivenessRegistryChanged(livenessRegistry());
    }

    // Views

    function guardian() external view returns (address) {
        return _guardian;
    }

    function pendingGuardian() external view returns (address newGuardian, uint64 from) {
        return (_pendingGuardian, _pendingGuardianFrom);
    }

    function livenessRegistry() public view returns (address) {
        return _gate.hasOwnLivenessRegistry ? _ownLivenessRegistry : _worldLivenessRegistry;
    }

    function requirement() public view returns (RequirementSet memory required) {
        (required, ) = _load();
    }

    function requirementId() external view returns (bytes32) {
        return _idOf(requirement());
    }

    /// @return bindingIds One for each clause: zero where none is presented.
    function presentedBindings() external view returns (bytes32[] memory bindingIds) {
        (, bindingIds) = _load();
    }

    /// @notice The safety registry's answer now, with a reason and restrictions for each clause.
    function safetyStatus()
        public
        view
        returns (Verdict verdict, Reason[] memory reasons, uint8[] memory restrictions)
    {
        return
            abi.decode(
                Address.functionStaticCall(address(safetyRegistry), _gate.query.read()),
                (Verdict, Reason[], uint8[])
            );
    }

    // Internals

    function _setUpGate(
        address firstGuardian,
        bytes memory encodedRequirement,
        BindingInput[] calldata bindings
    ) internal {
        RequirementSet memory required = abi.decode(encodedRequirement, (RequirementSet));
        _idOf(required);
        _setGuardian(firstGuardian);
        _requireGuarded(required);

        bytes32[] memory bindingIds = new bytes32[](required.clauses.length);
        for (uint256 i = 0; i < bindings.length; ++i) _present(required, bindingIds, i, _adopt(bindings[i]));
        _store(required, bindingIds);
    }

    /// @dev Refuses a call with these flags unless it may be made now.
    /// @return asDerisk Whether it passed only because it is a de-risk call.
    function _passGate(uint8 flags) internal view returns (bool asDerisk) {
        if (_isSatisfied()) {
            if (flags & COMMITMENT != 0) _requireActive();
            return false;
        }

        require(_gate.isPresented, BindingsNotPresented());
        (Verdict verdict, Reason[] memory reasons, uint8[] memory restrictions) = safetyStatus();
        asDerisk = flags & DERISK != 0 && verdict == Verdict.NotSatisfied && _allowsDerisk(reasons, restrictions);
        require(asDerisk, BindingNotSatisfied(verdict, reasons));
    }

    function _isSatisfied() internal view returns (bool) {
        if (!_gate.isPresented) return false;
        (bool answered, bytes32 verdict, ) = LowLevelCall.staticcallReturn64Bytes(
            address(safetyRegistry),
            _gate.query.read()
        );
        return answered && LowLevelCall.returnDataSize() != 0 && uint256(verdict) == uint8(Verdict.Satisfied);
    }

    function _requireActive() private view {
        ICellLiveness liveness = ICellLiveness(livenessRegistry());
        uint8 state = liveness.state(address(this));
        require(state == ANCHOR_ACTIVE, AnchorNotActive(state));

        // An anchor can be bound in any contract that answers like an identity registry, and be ACTIVE by its word.
        (address boundIn, , ) = liveness.bindingOf(address(this));
        require(boundIn == identityRegistry, AnchorInForeignRegistry(boundIn));
    }

    function _allowsDerisk(Reason[] memory reasons, uint8[] memory restrictions) private view returns (bool) {
        (RequirementSet memory required, bytes32[] memory bindingIds) = _load();
        for (uint256 i = 0; i < reasons.length; ++i) {
            Reason reason = reasons[i];
            if (reason == Reason.None) continue;
            if (
                reason != Reason.Suspended &&
                reason != Reason.StoppedByIntervener &&
                reason != Reason.ParentNotSatisfied
            ) {
                return false;
            }

            uint8 inForce = restrictions[i] | _hiddenRestrictions(required.clauses[i], bindingIds[i]);
            if (inForce & (DERISK_ONLY | FULL_STOP) != DERISK_ONLY) return false;
        }
        return true;
    }

    /// @dev A registry of revision 7 reports the restrictions of its first reason alone. So a suspension can hide a
    /// stop, and a stop can hide an ancestor's suspension or end. This asks for each of them separately.
    function _hiddenRestrictions(Clause memory clause, bytes32 bindingId) private view returns (uint8 restrictions) {
        Intervener[] memory named = clause.interveners;
        delete clause.interveners;
        Verdict verdict;
        (verdict, , restrictions) = _checkBinding(bindingId, clause);
        if (verdict != Verdict.Satisfied && restrictions == 0) return FULL_STOP;

        for (uint256 i = 0; i < named.length; ++i) {
            restrictions |= safetyRegistry
                .stopOf(clause.adopter, clause.subjectKey, clause.specRegistry, clause.specId, named[i].account)
                .restrictions;
        }
    }

    /// @dev The registry reports `Suspended` before it compares a binding with the clause, so a stranger's suspended
    /// binding would open the de-risk list. Only the reasons that come after the comparison prove a match.
    function _present(
        RequirementSet memory required,
        bytes32[] memory bindingIds,
        uint256 clauseIndex,
        bytes32 bindingId
    ) private {
        require(clauseIndex < bindingIds.length, ClauseIndexOutOfRange(clauseIndex, bindingIds.length));
        (Verdict verdict, Reason reason, ) = _checkBinding(bindingId, required.clauses[clauseIndex]);
        require(
            verdict != Verdict.NotSatisfied ||
                reason == Reason.StoppedByIntervener ||
                reason == Reason.ParentNotSatisfied,
            BindingNotPresentable(clauseIndex, reason)
        );

        bindingIds[clauseIndex] = bindingId;
        emit BindingPresented(clauseIndex, bindingId);
    }

    /// @dev The clauses that the guardian cannot stop must be too few to meet the requirement by themselves. A stop is
    /// kept under an adopter and a subject, so a clause that left either open could be met around it.
    function _requireGuarded(RequirementSet memory required) private view {
        uint256 unguarded;
        for (uint256 i = 0; i < required.clauses.length; ++i) {
            Clause memory clause = required.clauses[i];
            bool isGuarded;
            for (uint256 j = 0; j < clause.interveners.length; ++j) {
                Intervener memory named = clause.interveners[j];
                require(clause.adopter != address(0) && clause.subjectKey != 0, ClauseEvadable(i));
                if (_namesGuardian(clause, named) && named.rights & SUSPEND != 0) isGuarded = true;
            }
            if (!isGuarded) ++unguarded;
        }

        // Any has a `k` of zero, and needs one clause.
        uint256 needed = required.combinator == Combinator.All ? required.clauses.length : Math.max(required.k, 1);
        require(unguarded < needed, GuardianNotNamed(_guardian));
    }

    function _namesGuardian(Clause memory clause, Intervener memory named) private view returns (bool) {
        return clause.adopter == address(this) && named.account == _guardian;
    }

    function _setGuardian(address newGuardian) private {
        _guardian = newGuardian;
        emit GuardianChanged(newGuardian);
    }

    /// @dev The registry refuses a malformed requirement.
    function _idOf(RequirementSet memory required) private view returns (bytes32) {
        return safetyRegistry.requirementId(required);
    }

    function _adopt(BindingInput calldata input) private returns (bytes32) {
        return safetyRegistry.adopt(input);
    }

    function _checkBinding(bytes32 bindingId, Clause memory clause) private view returns (Verdict, Reason, uint8) {
        return safetyRegistry.checkBinding(bindingId, clause);
    }

    function _load() private view returns (RequirementSet memory, bytes32[] memory) {
        return abi.decode(Bytes.splice(_gate.query.read(), 4), (RequirementSet, bytes32[]));
    }

    function _store(RequirementSet memory required, bytes32[] memory bindingIds) private {
        bool isPresented = true;
        for (uint256 i = 0; i < bindingIds.length; ++i) {
            if (bindingIds[i] == 0) isPresented = false;
        }
        _gate.query = CodeStore.write(abi.encodeCall(IASFBindingRegistry.check, (required, bindingIds)));
        _gate.isPresented = isPresented;
    }
}
