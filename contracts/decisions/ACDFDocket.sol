// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC165Checker} from "@openzeppelin/contracts/utils/introspection/ERC165Checker.sol";
import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {ACDFPacking} from "./ACDFPacking.sol";
import {ACDFPolicies} from "./ACDFPolicies.sol";
import {Round} from "./ACDFRounds.sol";
import {
    AcceptanceMode,
    EffectClass,
    Issue,
    IssueInput,
    ProcedureState,
    Reason,
    StandingAcceptanceInput,
    Timing
} from "./ACDFTypes.sol";
import {IACDFPolicyCode} from "./IACDFPolicyCode.sol";
import {IACDFPolicyRegistry} from "./IACDFPolicyRegistry.sol";
import {IACDFRegistry} from "./IACDFRegistry.sol";

/// @notice The first half of the issue registry: how a question is filed, and how its consumer agrees to be bound.
abstract contract ACDFDocket is IACDFRegistry {
    using ACDFPacking for bytes;

    /// @dev What changes about an issue, in one slot. What never changes after admission is in `filing`: an `Issue`
    /// whose other fields are left for `getIssue` to fill in.
    struct Procedure {
        CodePointer filing;
        ProcedureState state;
        uint24 roundCount;
        // The last round that was decided and that an undecided appeal would leave standing. Zero if none.
        uint24 standingRound;
        uint40 finalAt;
        mapping(uint256 number => Round) rounds;
    }

    struct StandingAcceptance {
        CodePointer terms;
        bool revoked;
        address consumer;
    }

    /// @inheritdoc IACDFRegistry
    IACDFPolicyRegistry public immutable policies;

    uint128 private _issueCount;
    uint128 private _acceptanceCount;
    mapping(bytes32 issueId => Procedure) internal _procedures;
    mapping(bytes32 acceptanceId => StandingAcceptance) private _acceptances;
    mapping(address consumer => mapping(bytes32 obligationKey => bytes32 issueId)) private _activeIssues;

    error ACDFUnsupportedPolicyRegistry(address policies);
    error ACDFConsumerMustFile(address caller, address consumer);
    error ACDFConsumerRequired();
    error ACDFEffectsRequired();
    error ACDFObligationRequired();
    error ACDFObligationActive(bytes32 issueId);
    error ACDFInsufficientWindow(uint64 hardDeadline, uint64 consumerDeadline);

    error ACDFNotAcceptanceOwner(address caller, address consumer);
    error ACDFAcceptanceUnavailable(bytes32 acceptanceId);
    error ACDFAcceptanceExpired(uint64 validUntil);
    error ACDFPolicyNotAccepted(bytes32 policyId);
    error ACDFSubjectNotAccepted(address target);
    error ACDFQuestionNotAccepted(bytes32 question);
    error ACDFFilerNotAccepted(address filer);

    error ACDFPostAckDisabled(bytes32 policyId);
    error ACDFNotPostAck(bytes32 issueId);
    error ACDFNotFiled(bytes32 issueId, ProcedureState state);
    error ACDFNotConsumer(address caller, address consumer);
    error ACDFNotFiler(address caller, address filer);
    error ACDFAckWindowClosed(uint256 closedAt);
    error ACDFAckWindowOpen(uint256 closesAt);
    error ACDFAdvisoryNotAllowed(bytes32 policyId);
    error ACDFMustAdmitAsAdvisory(bytes32 policyId);
    error ACDFNotOpen(bytes32 issueId, ProcedureState state);

    constructor(address policies_) {
        require(
            ERC165Checker.supportsInterface(policies_, type(IACDFPolicyCode).interfaceId),
            ACDFUnsupportedPolicyRegistry(policies_)
        );
        policies = IACDFPolicyRegistry(policies_);
    }

    /// @inheritdoc IACDFRegistry
    function registerStandingAcceptance(StandingAcceptanceInput memory input) external returns (bytes32 acceptanceId) {
        _policyOf(input.policyId);
        require(input.effectYes != 0 && input.effectNo != 0, ACDFEffectsRequired());

        acceptanceId = keccak256(abi.encode(block.chainid, address(this), "acceptance", ++_acceptanceCount));
        _acceptances[acceptanceId] = StandingAcceptance(CodeStore.write(abi.encode(input).pack()), false, msg.sender);

        emit StandingAcceptanceRegistered(acceptanceId, msg.sender, input.policyId);
    }

    /// @inheritdoc IACDFRegistry
    function revokeStandingAcceptance(bytes32 acceptanceId) external {
        StandingAcceptance storage acceptance = _acceptances[acceptanceId];
        require(msg.sender == acceptance.consumer, ACDFNotAcceptanceOwner(msg.sender, acceptance.consumer));

        acceptance.revoked = true;
        emit StandingAcceptanceRevoked(acceptanceId, msg.sender);
    }

    /// @inheritdoc IACDFRegistry
    function file(IssueInput memory input) external returns (bytes32 issueId) {
        (CodePointer policyCode, Timing memory timing) = _policyOf(input.policyId);
        Issue memory issue = _proposal(input);

        if (input.mode == AcceptanceMode.CONSUMER_FILED) {
            require(msg.sender == input.consumer, ACDFConsumerMustFile(msg.sender, input.consumer));
            issue.consumerDeadline = input.consumerDeadline;
        } else if (input.mode == AcceptanceMode.STANDING_ACCEPTANCE) {
            _applyAcceptance(issue, input.acceptanceId);
        } else {
            require(timing.ackWindow != 0, ACDFPostAckDisabled(input.policyId));
            require(input.consumer != address(0), ACDFConsumerRequired());
        }

        issueId = keccak256(abi.encode(block.chainid, address(this), ++_issueCount));
        emit IssueFiled(issueId, input.policyId, input.mode, msg.sender, issue.consumer);

        if (input.mode == AcceptanceMode.POST_ACK) {
            _store(issueId, issue, ProcedureState.Filed);
        } else {
            _bind(issueId, issue);
            _admit(issueId, issue, policyCode, timing);
        }
    }

    /// @inheritdoc IACDFRegistry
    function acknowledge(
        bytes32 issueId,
        bytes32 effectYes,
        bytes32 effectNo,
        bytes32 disposition,
        bytes32 obligationId,
        uint64 consumerDeadline
    ) external {
        (Issue memory issue, CodePointer policyCode, Timing memory timing) = _unacknowledged(issueId);
        uint256 closesAt = uint256(issue.filedAt) + timing.ackWindow;
        require(msg.sender == issue.consumer, ACDFNotConsumer(msg.sender, issue.consumer));
        require(block.timestamp <= closesAt, ACDFAckWindowClosed(closesAt));

        _setTerms(issue, effectYes, effectNo, disposition, obligationId);
        issue.consumerDeadline = consumerDeadline;
        emit IssueAcknowledged(issueId, msg.sender);

        _bind(issueId, issue);
        _admit(issueId, issue, policyCode, timing);
    }

    /// @inheritdoc IACDFRegistry
    function admitAdvisory(bytes32 issueId) external {
        (Issue memory issue, CodePointer policyCode, Timing memory timing) = _unacknowledged(issueId);
        _checkAckWindowOver(issue, timing);
        require(timing.allowAdvisory, ACDFAdvisoryNotAllowed(issue.policyId));

        issue.consumer = address(0);
        _setTerms(issue, 0, 0, 0, 0);
        _admit(issueId, issue, policyCode, timing);
    }

    /// @inheritdoc IACDFRegistry
    function expireUnacknowledged(bytes32 issueId) external {
        (Issue memory issue, , Timing memory timing) = _unacknowledged(issueId);
        _checkAckWindowOver(issue, timing);
        require(!timing.allowAdvisory, ACDFMustAdmitAsAdvisory(issue.policyId));

        _withdraw(issueId, Reason.NO_ACCEPTANCE);
    }

    /// @inheritdoc IACDFRegistry
    function withdraw(bytes32 issueId) external {
        Issue memory issue = _filing(issueId);
        require(issue.state == ProcedureState.Filed, ACDFNotFiled(issueId, issue.state));
        require(msg.sender == issue.filer, ACDFNotFiler(msg.sender, issue.filer));

        _withdraw(issueId, Reason.NONE);
    }

    /// @inheritdoc IACDFRegistry
    function submitEvidence(bytes32 issueId, string calldata evidenceURI) external {
        ProcedureState state = _procedures[issueId].state;
        require(state == ProcedureState.Filed || _isUnderWay(state), ACDFNotOpen(issueId, state));

        emit Evidence(issueId, msg.sender, evidenceURI);
    }

    /// @inheritdoc IACDFRegistry
    function activeIssueOf(address consumer, bytes32 obligationKey) external view returns (bytes32) {
        return _activeIssues[consumer][obligationKey];
    }

    /// @inheritdoc IACDFRegistry
    function obligationKeyOf(address consumer, bytes32 obligationId, bytes32 question) public pure returns (bytes32) {
        return keccak256(abi.encode(consumer, obligationId, question));
    }

    /// @dev The issue's fixed fields and its present state. All zeros for an unknown issue.
    function _filing(bytes32 issueId) internal view returns (Issue memory issue) {
        Procedure storage procedure = _procedures[issueId];
        if (procedure.state == ProcedureState.None) return issue;

        issue = abi.decode(procedure.filing.read().unpack(0), (Issue));
        issue.state = procedure.state;
    }

    function _isUnderWay(ProcedureState state) internal pure returns (bool) {
        return state == ProcedureState.Deciding || state == ProcedureState.Provisional;
    }

    function _proposal(IssueInput memory input) private view returns (Issue memory issue) {
        issue.policyId = input.policyId;
        issue.mode = input.mode;
        issue.filer = msg.sender;
        issue.consumer = input.consumer;
        issue.subject = input.subject;
        issue.question = input.question;
        issue.filedAt = uint64(block.timestamp);
        _setTerms(issue, input.effectYes, input.effectNo, input.disposition, input.obligationId);
    }

    /// @dev Checks the filing against a standing acceptance, whose consumer and terms replace the filer's.
    function _applyAcceptance(Issue memory issue, bytes32 acceptanceId) private view {
        StandingAcceptance storage acceptance = _acceptances[acceptanceId];
        require(!acceptance.terms.isEmpty() && !acceptance.revoked, ACDFAcceptanceUnavailable(acceptanceId));

        StandingAcceptanceInput memory terms = abi.decode(acceptance.terms.read().unpack(0), (StandingAcceptanceInput));
        address target = issue.subject.target;
        require(terms.validUntil == 0 || block.timestamp <= terms.validUntil, ACDFAcceptanceExpired(terms.validUntil));
        require(issue.policyId == terms.policyId, ACDFPolicyNotAccepted(issue.policyId));
        require(terms.subjectTarget == address(0) || target == terms.subjectTarget, ACDFSubjectNotAccepted(target));
        require(terms.question == 0 || issue.question == terms.question, ACDFQuestionNotAccepted(issue.question));
        require(_mayFile(terms.filers), ACDFFilerNotAccepted(msg.sender));

        bytes32 obligationId = terms.obligationId == 0 ? keccak256(abi.encode(issue.subject)) : terms.obligationId;
        issue.acceptanceId = acceptanceId;
        issue.consumer = acceptance.consumer;
        _setTerms(issue, terms.effectYes, terms.effectNo, terms.disposition, obligationId);
    }

    function _mayFile(address[] memory filers) private view returns (bool) {
        for (uint256 i = 0; i < filers.length; ++i) {
            if (filers[i] == msg.sender) return true;
        }
        return filers.length == 0;
    }

    function _setTerms(
        Issue memory issue,
        bytes32 effectYes,
        bytes32 effectNo,
        bytes32 disposition,
        bytes32 obligationId
    ) private pure {
        issue.effectYes = effectYes;
        issue.effectNo = effectNo;
        issue.disposition = disposition;
        issue.obligationId = obligationId;
    }

    /// @dev Makes this the one open issue for its obligation.
    function _bind(bytes32 issueId, Issue memory issue) private {
        require(issue.effectYes != 0 && issue.effectNo != 0, ACDFEffectsRequired());
        require(issue.obligationId != 0, ACDFObligationRequired());

        bytes32 key = obligationKeyOf(issue.consumer, issue.obligationId, issue.question);
        bytes32 earlier = _activeIssues[issue.consumer][key];
        require(earlier == 0 || !_isUnderWay(_procedures[earlier].state), ACDFObligationActive(earlier));

        _activeIssues[issue.consumer][key] = issueId;
        issue.effectClass = EffectClass.Binding;
    }

    function _admit(bytes32 issueId, Issue memory issue, CodePointer policyCode, Timing memory timing) private {
        issue.admittedAt = uint64(block.timestamp);
        issue.hardDeadline = issue.admittedAt + timing.maxTotalDuration;
        require(
            issue.consumerDeadline == 0 || issue.hardDeadline <= issue.consumerDeadline,
            ACDFInsufficientWindow(issue.hardDeadline, issue.consumerDeadline)
        );

        Procedure storage procedure = _store(issueId, issue, ProcedureState.Deciding);
        procedure.roundCount = 1;
        procedure.rounds[1].open(policyCode);

        emit IssueAdmitted(issueId, issue.effectClass, issue.consumer, issue.admittedAt, issue.hardDeadline);
    }

    function _store(
        bytes32 issueId,
        Issue memory issue,
        ProcedureState state
    ) private returns (Procedure storage procedure) {
        procedure = _procedures[issueId];
        procedure.filing = CodeStore.write(abi.encode(issue).pack());
        procedure.state = state;
    }

    function _withdraw(bytes32 issueId, Reason reason) private {
        _procedures[issueId].state = ProcedureState.Withdrawn;
        emit IssueWithdrawn(issueId, reason);
    }

    function _unacknowledged(
        bytes32 issueId
    ) private view returns (Issue memory issue, CodePointer policyCode, Timing memory timing) {
        issue = _filing(issueId);
        require(issue.mode == AcceptanceMode.POST_ACK, ACDFNotPostAck(issueId));
        require(issue.state == ProcedureState.Filed, ACDFNotFiled(issueId, issue.state));
        (policyCode, timing) = _policyOf(issue.policyId);
    }

    function _checkAckWindowOver(Issue memory issue, Timing memory timing) private view {
        uint256 closesAt = uint256(issue.filedAt) + timing.ackWindow;
        require(block.timestamp > closesAt, ACDFAckWindowOpen(closesAt));
    }

    /// @dev The policy registry refuses an unknown id.
    function _policyOf(bytes32 policyId) private view returns (CodePointer policyCode, Timing memory timing) {
        policyCode = IACDFPolicyCode(address(policies)).codeOf(policyId);
        timing = ACDFPolicies.load(policyCode).timing();
    }
}
