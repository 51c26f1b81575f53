// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {BindingInput, EnactmentStatus, EventInfo, ObjectRef, Ruling, SubstantiveResult, Value} from "./ADRFTypes.sol";
import {IADRFDisputeRegistry} from "./interfaces/IADRFDisputeRegistry.sol";
import {IADRFExecutor, IADRFNamedObligor, IADRFObligationSource} from "./interfaces/IADRFSources.sol";
import {ISettlementLedger, IVersionedService, declaredVersionDiffers} from "./interfaces/IServiceLedgers.sol";

/// @notice Pay-per-call services with recourse. A client opens a call; its provider delivers once and charges once;
/// the charge is held for the dispute period, and then goes to the provider unless a ruling has refunded it.
/// @dev Every wei here is in exactly one balance or one held charge. Only `withdrawBalance` sends any, and only to
/// its caller, so an account that cannot receive blocks nobody else. The admin holds no money, but chooses the
/// policy, and so the judges, for deliveries still to come.
contract ADRFServiceEscrow is
    IADRFObligationSource,
    IADRFNamedObligor,
    IADRFExecutor,
    ISettlementLedger,
    IVersionedService
{
    enum SettlementState {
        Held,
        Released,
        Refunded
    }

    struct ServiceCall {
        address client;
        uint96 amount;
        address provider;
        uint40 createdAt;
        uint32 disputePeriod;
        bytes32 termsHash;
        bytes32 committedVersion;
        bytes32 declaredVersion;
        uint40 deliveredAt;
        uint40 settledAt;
        SettlementState settlement; // meaningful once `settledAt` is set
        bool forfeited; // a ruling went against the provider before it had charged
    }

    bytes32 public constant EFFECT_REFUND = keccak256("adrf:effect/refund");
    bytes32 public constant DISPOSITION_STATUS_QUO = keccak256("adrf:disposition/status-quo");
    bytes32 public constant EVENT_DELIVERY = keccak256("delivery");
    bytes32 public constant EVENT_SETTLEMENT = keccak256("settlement");
    bytes32 public constant STATEMENT_CONFORMS = keccak256("the deliverable conforms to the acceptance criteria");
    bytes32 public constant STATEMENT_PERFORMED = keccak256("the service was actually performed");
    bytes32 public constant STATEMENT_ACTUAL_VERSION = keccak256(
        "the version actually used for the call matches the committed version"
    );
    uint8 public constant KIND_RESULT = 1;
    uint8 public constant KIND_PROCESS = 2;
    uint8 public constant KIND_LIMIT = 3;
    uint8 public constant KIND_STATISTICAL = 4;

    /// @dev The interface numbers a call's charges. Here there is only ever the first.
    uint32 private constant ORDINAL = 1;

    IADRFDisputeRegistry public immutable adrf;
    address public immutable admin = msg.sender;

    bytes32 private _bindingId;
    uint256 private _nextCallId = 1;
    mapping(address account => uint256) private _balances;
    mapping(uint256 callId => ServiceCall) private _calls;
    mapping(bytes32 caseId => bool) private _refunded;

    event CallOpened(
        uint256 indexed callId,
        address indexed client,
        address indexed provider,
        uint256 amount,
        bytes32 termsHash,
        bytes32 committedVersion
    );
    event Delivered(uint256 indexed callId, uint64 at, bytes32 declaredVersion);
    event Settled(uint256 indexed callId, uint32 ordinal, uint64 at);
    event Released(uint256 indexed callId, uint32 ordinal, uint256 amount);
    /// @dev `caseId` is zero when the charge went back because nothing was delivered.
    event Refunded(bytes32 indexed caseId, uint256 indexed callId, uint32 ordinal, uint256 amount);

    error Escrow_AlreadyDelivered(uint256 callId);
    error Escrow_CannotPerform(bytes32 effectId);
    error Escrow_Insufficient();
    error Escrow_InvalidCall();
    error Escrow_NoVersion();
    error Escrow_NotAdmin();
    error Escrow_NotBound();
    error Escrow_NotChargeable(uint256 callId);
    error Escrow_NotEnactable(bytes32 caseId);
    error Escrow_NotProvider();
    error Escrow_TransferFailed();
    error Escrow_UnknownCall();
    error Escrow_UnknownSettlement(uint256 callId, uint32 ordinal);

    constructor(IADRFDisputeRegistry adrf_) {
        adrf = adrf_;
    }

    // The policy

    /// @notice Submits future deliveries to this policy alone. Past ones keep the binding of their time.
    function bindTo(BindingInput calldata input) external returns (bytes32) {
        if (msg.sender != admin) revert Escrow_NotAdmin();
        bytes32[] calldata effects = input.authorizedEffects;
        for (uint256 i; i < effects.length; ++i) {
            if (effects[i] != EFFECT_REFUND && input.executors.length == 0) revert Escrow_CannotPerform(effects[i]);
        }

        // Left in force, the old binding would be a second court that `bindingId` does not show.
        if (_bindingId != 0) adrf.revokeBinding(_bindingId);
        return _bindingId = adrf.bind(input);
    }

    function revokeBinding() external {
        if (msg.sender != admin) revert Escrow_NotAdmin();
        adrf.revokeBinding(_bindingId);
    }

    // Balances

    function deposit() external payable {
        _balances[msg.sender] += msg.value;
    }

    function withdrawBalance(uint256 amount) external {
        _debit(msg.sender, amount);

        (bool sent, ) = msg.sender.call{value: amount}("");
        if (!sent) revert Escrow_TransferFailed();
    }

    // Calls

    /// @notice Lets `provider` charge the caller `amount`, once. Nothing is set aside until it does.
    /// @param disputePeriod Must outlast the policy's longest case and its margin; what is left is the time to file.
    function openCall(
        address provider,
        uint256 amount,
        bytes32 termsHash,
        bytes32 committedVersion,
        uint64 disputePeriod
    ) external returns (uint256 callId) {
        // Without a provider to answer or terms to cite, no case could ever be filed.
        if (provider == address(0) || provider == msg.sender || termsHash == 0) revert Escrow_InvalidCall();
        if (amount > type(uint96).max || disputePeriod > type(uint32).max) revert Escrow_InvalidCall();

        callId = _nextCallId++;
        ServiceCall storage c = _calls[callId];
        c.client = msg.sender;
        c.amount = uint96(amount);
        c.provider = provider;
        c.createdAt = uint40(block.timestamp);
        c.disputePeriod = uint32(disputePeriod);
        c.termsHash = termsHash;
        c.committedVersion = committedVersion;

        emit CallOpened(callId, msg.sender, provider, amount, termsHash, committedVersion);
    }

    /// @notice Declares, once and for all, that the call was served and by which version.
    function deliver(uint256 callId, bytes32 declaredVersion) external {
        ServiceCall storage c = _providedCall(callId);
        if (c.deliveredAt != 0) revert Escrow_AlreadyDelivered(callId);
        if (declaredVersion == 0) revert Escrow_NoVersion();

        c.declaredVersion = declaredVersion;
        c.deliveredAt = uint40(block.timestamp);

        emit Delivered(callId, uint64(block.timestamp), declaredVersion);
    }

    /// @notice Takes the price from the client's balance and holds it. A provider may do so before it starts work.
    function settle(uint256 callId) external {
        ServiceCall storage c = _providedCall(callId);
        if (c.settledAt != 0 || c.forfeited) revert Escrow_NotChargeable(callId);

        _debit(c.client, c.amount);
        c.settledAt = uint40(block.timestamp);

        emit Settled(callId, ORDINAL, uint64(block.timestamp));
    }

    /// @notice Ends the hold, once the dispute period has passed since both the charge and the delivery; before that
    /// it does nothing. The charge goes to the provider if it delivered, and otherwise back to the client.
    function release(uint256 callId) external {
        ServiceCall storage c = _calls[callId];
        if (!_isHeld(c) || block.timestamp <= Math.max(c.settledAt, c.deliveredAt) + c.disputePeriod) return;
        if (c.deliveredAt == 0) return _refund(0, callId);

        c.settlement = SettlementState.Released;
        _balances[c.provider] += c.amount;

        emit Released(callId, ORDINAL, c.amount);
    }

    /// @notice Refunds the call of a sustained claim. With nothing held it reports Failed rather than reverting, so
    /// read `refunded` for the outcome.
    function enact(bytes32 caseId, bytes32 effectId) external {
        if (_bindingId == 0) revert Escrow_NotBound();
        // A ruling has a result only once it is final, and allows an effect only if it is binding.
        Ruling memory ruling = adrf.getRuling(caseId);
        bool won = ruling.source == address(this) && ruling.result == SubstantiveResult.Sustained;
        if (!won || effectId != EFFECT_REFUND || ruling.allowedEffect != effectId || _refunded[caseId]) {
            revert Escrow_NotEnactable(caseId);
        }

        uint256 callId = adrf.getCase(caseId).object.id;
        ServiceCall storage c = _calls[callId];
        (EnactmentStatus status, bytes32 ref) = (EnactmentStatus.Failed, bytes32(0));
        if (_isHeld(c)) {
            _refunded[caseId] = true;
            _refund(caseId, callId);
            (status, ref) = (EnactmentStatus.Enacted, keccak256(abi.encode(callId, ORDINAL, c.amount)));
        } else if (c.settledAt == 0) {
            c.forfeited = true;
            ref = keccak256("no settlement to refund");
        } else if (c.settlement == SettlementState.Released) {
            ref = keccak256("settlement released before enactment");
        } else {
            ref = keccak256("settlement already refunded");
        }

        // A listed executor can close the log first, and must not be able to block the refund by that.
        if (adrf.getEnactment(caseId, effectId).status == EnactmentStatus.Enacted) return;
        adrf.reportEnactment(caseId, effectId, status, ref);
    }

    // What the registry asks

    function eventInfo(ObjectRef calldata object, bytes32 eventRef) external view returns (EventInfo memory info) {
        if (!_isCall(object)) return info;
        ServiceCall storage c = _calls[object.id];
        bool isDelivery = eventRef == EVENT_DELIVERY;
        uint64 eventAt =
            isDelivery
                ? c.deliveredAt
                : eventRef == settlementEventRef(ORDINAL)
                    ? c.settledAt
                    : 0;
        if (eventAt == 0) return info;

        info.known = true;
        info.eventAt = eventAt;
        info.adoptionDeadline = eventAt + c.disputePeriod;
        info.obligationRef = keccak256(abi.encode(object.id, isDelivery ? "delivery" : "payment"));
        info.normRef = c.termsHash;
        info.normDeclaredAt = c.createdAt;
        info.obligationKind = isDelivery ? KIND_RESULT : KIND_LIMIT;
    }

    function isParty(ObjectRef calldata object, bytes32, address account) external view returns (bool) {
        ServiceCall storage c = _calls[object.id];
        return _isCall(object) && (account == c.client || account == c.provider);
    }

    function obligorOf(ObjectRef calldata object, bytes32) external view returns (address) {
        return _isCall(object) ? _calls[object.id].provider : address(0);
    }

    /// @dev Only a delivery can be in breach: a second charge, which would be one, cannot happen here.
    function recognizesBreach(
        ObjectRef calldata object,
        bytes32 eventRef,
        uint8 obligationKind,
        bytes32 proposition,
        Value breachWhen
    ) external view returns (bool) {
        if (!_isCall(object) || eventRef != EVENT_DELIVERY || obligationKind != KIND_RESULT) return false;
        if (breachWhen == Value.TRUE) return proposition == declaredVersionDiffers(address(this), object.id);
        return
            breachWhen == Value.FALSE &&
            (proposition == STATEMENT_CONFORMS ||
                proposition == STATEMENT_PERFORMED ||
                proposition == STATEMENT_ACTUAL_VERSION);
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return
            interfaceId == type(IADRFObligationSource).interfaceId ||
            interfaceId == type(IADRFNamedObligor).interfaceId ||
            interfaceId == type(IERC165).interfaceId;
    }

    // Views

    function bindingId() external view returns (bytes32) {
        return _bindingId;
    }

    function nextCallId() external view returns (uint256) {
        return _nextCallId;
    }

    function balanceOf(address account) external view returns (uint256) {
        return _balances[account];
    }

    function refunded(bytes32 caseId) external view returns (bool) {
        return _refunded[caseId];
    }

    function calls(
        uint256 callId
    )
        external
        view
        returns (
            address client,
            address provider,
            uint256 amount,
            bytes32 termsHash,
            bytes32 committedVersion,
            bytes32 declaredVersion,
            uint64 createdAt,
            uint64 deliveredAt,
            uint64 disputePeriod
        )
    {
        ServiceCall storage c = _calls[callId];
        return (
            c.client,
            c.provider,
            c.amount,
            c.termsHash,
            c.committedVersion,
            c.declaredVersion,
            c.createdAt,
            c.deliveredAt,
            c.disputePeriod
        );
    }

    function versionsOf(uint256 callId) external view returns (bytes32 committed, bytes32 declared) {
        return (_calls[callId].committedVersion, _calls[callId].declaredVersion);
    }

    function heldOf(uint256 callId) external view returns (uint256 held) {
        ServiceCall storage c = _calls[callId];
        return _isHeld(c) ? c.amount : 0;
    }

    function settlementCount(uint256 callId) external view returns (uint32) {
        return _calls[callId].settledAt == 0 ? 0 : 1;
    }

    function settlementOf(uint256 callId, uint32 ordinal) external view returns (uint64 at, SettlementState state) {
        ServiceCall storage c = _calls[callId];
        if (ordinal != ORDINAL || c.settledAt == 0) revert Escrow_UnknownSettlement(callId, ordinal);
        return (c.settledAt, c.settlement);
    }

    function objectOf(uint256 callId) external view returns (ObjectRef memory) {
        return ObjectRef(block.chainid, address(this), callId, _versionHash(callId));
    }

    function settlementEventRef(uint32 ordinal) public pure returns (bytes32) {
        return keccak256(abi.encode(EVENT_SETTLEMENT, ordinal));
    }

    // Internals

    function _debit(address account, uint256 amount) private {
        uint256 balance = _balances[account];
        if (balance < amount) revert Escrow_Insufficient();
        _balances[account] = balance - amount;
    }

    function _refund(bytes32 caseId, uint256 callId) private {
        ServiceCall storage c = _calls[callId];
        c.settlement = SettlementState.Refunded;
        _balances[c.client] += c.amount;

        emit Refunded(caseId, callId, ORDINAL, c.amount);
    }

    function _providedCall(uint256 callId) private view returns (ServiceCall storage c) {
        c = _calls[callId];
        if (c.provider == address(0)) revert Escrow_UnknownCall();
        if (c.provider != msg.sender) revert Escrow_NotProvider();
    }

    function _isHeld(ServiceCall storage c) private view returns (bool) {
        return c.settledAt != 0 && c.settlement == SettlementState.Held;
    }

    function _isCall(ObjectRef calldata object) private view returns (bool) {
        return
            object.chainId == block.chainid &&
            object.target == address(this) &&
            _calls[object.id].provider != address(0) &&
            object.versionHash == _versionHash(object.id);
    }

    function _versionHash(uint256 callId) private view returns (bytes32) {
        ServiceCall storage c = _calls[callId];
        return keccak256(abi.encode(callId, c.termsHash, c.committedVersion));
    }
}
