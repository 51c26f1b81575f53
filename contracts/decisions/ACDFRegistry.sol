// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {TypedSignatures} from "../lib/TypedSignatures.sol";
import {ACDFDocket} from "./ACDFDocket.sol";
import {Policy} from "./ACDFPolicies.sol";
import {Round, Verdict} from "./ACDFRounds.sol";
import {
    Acceptance,
    AppealMode,
    AppealStanding,
    BodySpec,
    BodyState,
    EffectClass,
    Enactment,
    EnactmentStatus,
    Issue,
    NodeStatus,
    OutcomeType,
    ProcedureState,
    Reason,
    Result,
    RoundState,
    Timing
} from "./ACDFTypes.sol";
import {IACDFRegistry} from "./IACDFRegistry.sol";

/// @notice The ERC-8436 issue registry. `ACDFDocket` admits issues; this half takes them from ballots to enactment.
/// @dev A valid policy's total duration covers every round and appeal window at full length. So no window ever needs
/// cutting short, and no round is still Pending at the hard deadline: TOTAL_TIMEOUT cannot arise.
contract ACDFRegistry is ACDFDocket {
    /// @dev An `Enactment` without its reporter, who can only be the consumer.
    struct Report {
        EnactmentStatus status;
        uint64 reportedAt;
        bytes32 ref;
    }

    bytes32 private constant BALLOT_TYPEHASH = keccak256(
        "Ballot(bytes32 issueId,uint32 round,uint32 body,address voter,bool approve)"
    );
    uint8 private constant APPEAL_DECISIONS = 1;
    uint8 private constant APPEAL_NO_DECISION = 2;

    mapping(bytes32 issueId => mapping(address consumer => mapping(bytes32 effectId => Report))) private _reports;

    error ACDFNotDeciding(bytes32 issueId, ProcedureState state);
    error ACDFNotProvisional(bytes32 issueId, ProcedureState state);
    error ACDFNotFinal(bytes32 issueId, ProcedureState state);
    error ACDFRoundMismatch(uint32 round, uint32 currentRound);
    error ACDFUnknownRound(uint32 round, uint32 roundCount);
    error ACDFWrongAcceptance(uint32 body, Acceptance acceptance);
    error ACDFMalformedBatch(uint256 voters, uint256 approves, uint256 signatures);
    error ACDFBadSignature(address voter);
    error ACDFNotSubmitter(uint32 body, address caller);
    error ACDFStatusRequired();
    error ACDFRoundPending(bytes32 issueId);
    error ACDFAppealWindowClosed(uint64 closedAt);
    error ACDFAppealWindowOpen(uint64 closesAt);
    error ACDFNoStanding(address caller);
    error ACDFBeforeHardDeadline(uint64 hardDeadline);
    error ACDFUnknownEffect(bytes32 effectId);
    error ACDFAlreadyEnacted(bytes32 issueId, bytes32 effectId);

    constructor(address policies_) ACDFDocket(policies_) {}

    // Voting

    /// @inheritdoc IACDFRegistry
    function castBallot(bytes32 issueId, uint32 round, uint32 body, bool approve) external {
        (Round storage current, BodySpec memory spec) = _sitting(issueId, round, body, Acceptance.ON_CHAIN_TALLY);

        current.countBallot(body, spec, msg.sender, approve);
        emit BallotCast(issueId, round, body, msg.sender, approve, false);
    }

    /// @inheritdoc IACDFRegistry
    function submitSignedBallots(
        bytes32 issueId,
        uint32 body,
        address[] memory voters,
        bool[] calldata approves,
        bytes[] calldata signatures
    ) external {
        uint32 round = _procedures[issueId].roundCount;
        (Round storage current, BodySpec memory spec) = _sitting(issueId, round, body, Acceptance.SIGNED_BALLOTS);
        require(
            voters.length != 0 && voters.length == approves.length && voters.length == signatures.length,
            ACDFMalformedBatch(voters.length, approves.length, signatures.length)
        );

        for (uint256 i = 0; i < voters.length; ++i) {
            (address voter, bool approve) = (voters[i], approves[i]);
            bytes32 digest = ballotDigest(issueId, round, body, voter, approve);
            require(TypedSignatures.isValid(voter, digest, signatures[i]), ACDFBadSignature(voter));

            current.countBallot(body, spec, voter, approve);
            emit BallotCast(issueId, round, body, voter, approve, true);
        }
    }

    /// @inheritdoc IACDFRegistry
    function submitBodyResult(bytes32 issueId, uint32 round, uint32 body, NodeStatus status) external {
        (Round storage current, BodySpec memory spec) = _sitting(issueId, round, body, Acceptance.AUTHORIZED_SUBMITTER);
        require(msg.sender == spec.members[0], ACDFNotSubmitter(body, msg.sender));
        require(status != NodeStatus.Pending, ACDFStatusRequired());

        current.recordReport(body, spec, status);
        emit BodyResultSubmitted(issueId, round, body, msg.sender, status);
    }

    // Finality

    /// @inheritdoc IACDFRegistry
    function settleRound(bytes32 issueId) external {
        Procedure storage procedure = _deciding(issueId);

        if (block.timestamp <= _settle(issueId, procedure, false)) procedure.state = ProcedureState.Provisional;
        else _finalize(issueId, procedure);
    }

    /// @inheritdoc IACDFRegistry
    function appeal(bytes32 issueId) external {
        (Procedure storage procedure, Timing memory timing, uint64 openUntil) = _provisional(issueId);
        require(block.timestamp <= openUntil, ACDFAppealWindowClosed(openUntil));
        if (timing.appealStanding == AppealStanding.CONSUMER_OR_FILER) {
            Issue memory issue = _filing(issueId);
            require(msg.sender == issue.consumer || msg.sender == issue.filer, ACDFNoStanding(msg.sender));
        }

        Round storage appealed = procedure.rounds[procedure.roundCount];
        if (timing.appealMode == AppealMode.PRESERVE_UNLESS_OVERTURNED && appealed.status != NodeStatus.NoDecision) {
            procedure.standingRound = procedure.roundCount;
        }
        procedure.state = ProcedureState.Deciding;
        procedure.rounds[++procedure.roundCount].open(appealed.policyCode);

        emit Appealed(issueId, procedure.roundCount, msg.sender);
    }

    /// @inheritdoc IACDFRegistry
    function finalize(bytes32 issueId) external {
        (Procedure storage procedure, , uint64 openUntil) = _provisional(issueId);
        require(block.timestamp > openUntil, ACDFAppealWindowOpen(openUntil));

        _finalize(issueId, procedure);
    }

    /// @inheritdoc IACDFRegistry
    function enforceHardDeadline(bytes32 issueId) external {
        Issue memory issue = _filing(issueId);
        require(_isUnderWay(issue.state), ACDFNotOpen(issueId, issue.state));
        require(block.timestamp > issue.hardDeadline, ACDFBeforeHardDeadline(issue.hardDeadline));

        Procedure storage procedure = _procedures[issueId];
        if (issue.state == ProcedureState.Deciding) _settle(issueId, procedure, true);
        _finalize(issueId, procedure);
    }

    /// @inheritdoc IACDFRegistry
    function recordEnactment(bytes32 issueId, bytes32 effectId, EnactmentStatus status, bytes32 ref) external {
        Issue memory issue = _filing(issueId);
        Report storage report = _reports[issueId][msg.sender][effectId];
        require(issue.state == ProcedureState.Final, ACDFNotFinal(issueId, issue.state));
        // An Advisory issue has no consumer, so this refuses it too.
        require(msg.sender == issue.consumer, ACDFNotConsumer(msg.sender, issue.consumer));
        require(effectId == issue.effectYes || effectId == issue.effectNo, ACDFUnknownEffect(effectId));
        require(status != EnactmentStatus.NotEnacted, ACDFStatusRequired());
        require(report.status != EnactmentStatus.Enacted, ACDFAlreadyEnacted(issueId, effectId));

        report.status = status;
        report.reportedAt = uint64(block.timestamp);
        report.ref = ref;

        emit EnactmentRecorded(issueId, msg.sender, effectId, status, msg.sender, ref);
    }

    // Views

    /// @inheritdoc IACDFRegistry
    function getIssue(bytes32 issueId) public view returns (Issue memory issue) {
        Procedure storage procedure = _procedures[issueId];
        issue = _filing(issueId);
        issue.roundCount = procedure.roundCount;
        if (issue.effectClass == EffectClass.Binding) {
            issue.obligationKey = obligationKeyOf(issue.consumer, issue.obligationId, issue.question);
        }
        if (issue.state != ProcedureState.Final) return issue;

        (issue.outcomeType, issue.outcomeYes, issue.reason, issue.sourceRound) = _outcome(procedure);
        issue.decidedAt = procedure.rounds[issue.sourceRound].formedAt;
        issue.finalAt = procedure.finalAt;
    }

    /// @inheritdoc IACDFRegistry
    function getResult(bytes32 issueId) external view returns (Result memory) {
        Issue memory issue = getIssue(issueId);
        return
            Result({
                state: issue.state,
                outcomeType: issue.outcomeType,
                outcomeYes: issue.outcomeYes,
                reason: issue.reason,
                decidedAt: issue.decidedAt,
                finalAt: issue.finalAt,
                policyId: issue.policyId,
                roundCount: issue.roundCount,
                sourceRound: issue.sourceRound,
                effectClass: issue.effectClass,
                consumer: issue.consumer,
                effectYes: issue.effectYes,
                effectNo: issue.effectNo,
                disposition: issue.disposition,
                obligationId: issue.obligationId,
                adoptedFromEarlierRound: issue.outcomeType == OutcomeType.Decided &&
                    issue.sourceRound < issue.roundCount
            });
    }

    /// @inheritdoc IACDFRegistry
    function getRound(bytes32 issueId, uint32 round) external view returns (RoundState memory) {
        Round storage stored = _started(issueId, round);
        Timing memory timing = stored.policy().timing();
        return
            RoundState({
                startedAt: stored.startedAt,
                deadline: stored.startedAt + timing.roundDuration,
                settled: stored.status != NodeStatus.Pending,
                status: stored.status,
                reason: stored.reason,
                at: stored.formedAt,
                appealOpenUntil: stored.cutOff ? 0 : _appealOpenUntil(stored, round, timing)
            });
    }

    /// @inheritdoc IACDFRegistry
    function getBodyState(bytes32 issueId, uint32 round, uint32 body) external view returns (BodyState memory) {
        return _procedures[issueId].rounds[round].bodyState(body);
    }

    /// @inheritdoc IACDFRegistry
    function bodyStatus(bytes32 issueId, uint32 round, uint32 body) external view returns (NodeStatus, Reason, uint64) {
        Round storage stored = _started(issueId, round);
        Verdict memory verdict = stored.bodyVerdict(stored.policy(), body);
        return (verdict.status, verdict.reason, verdict.formedAt);
    }

    /// @inheritdoc IACDFRegistry
    function nodeStatus(bytes32 issueId, uint32 round, uint32 node) external view returns (NodeStatus, Reason, uint64) {
        Round storage stored = _started(issueId, round);
        Verdict memory verdict = stored.nodeVerdict(stored.policy(), node);
        return (verdict.status, verdict.reason, verdict.formedAt);
    }

    /// @inheritdoc IACDFRegistry
    function hasVoted(bytes32 issueId, uint32 round, uint32 body, address voter) external view returns (bool) {
        return _procedures[issueId].rounds[round].hasVoted(body, voter);
    }

    /// @inheritdoc IACDFRegistry
    function getEnactment(
        bytes32 issueId,
        address consumer,
        bytes32 effectId
    ) external view returns (Enactment memory) {
        Report storage report = _reports[issueId][consumer][effectId];
        address reporter = report.status == EnactmentStatus.NotEnacted ? address(0) : consumer;
        return Enactment(report.status, reporter, report.ref, report.reportedAt);
    }

    /// @inheritdoc IACDFRegistry
    function ballotDigest(
        bytes32 issueId,
        uint32 round,
        uint32 body,
        address voter,
        bool approve
    ) public view returns (bytes32) {
        bytes32 domain = TypedSignatures.domainSeparator(keccak256("ACDF"), keccak256("1"));
        bytes32 ballot = keccak256(abi.encode(BALLOT_TYPEHASH, issueId, round, body, voter, approve));
        return MessageHashUtils.toTypedDataHash(domain, ballot);
    }

    /// @inheritdoc IACDFRegistry
    function clock() external view returns (uint48) {
        return uint48(block.timestamp);
    }

    /// @inheritdoc IACDFRegistry
    function CLOCK_MODE() external pure returns (string memory) {
        return "mode=timestamp";
    }

    /// @inheritdoc IACDFRegistry
    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IACDFRegistry).interfaceId || interfaceId == type(IERC165).interfaceId;
    }

    // Internals

    /// @dev Records what the root has decided in the current round.
    function _settle(bytes32 issueId, Procedure storage procedure, bool cutOff) private returns (uint64 openUntil) {
        uint32 number = procedure.roundCount;
        Round storage round = procedure.rounds[number];
        Policy memory policy = round.policy();
        Verdict memory root = round.nodeVerdict(policy, 0);
        require(root.status != NodeStatus.Pending, ACDFRoundPending(issueId));

        round.status = root.status;
        round.reason = root.reason;
        round.formedAt = uint40(root.formedAt);
        if (cutOff) round.cutOff = true;
        else openUntil = _appealOpenUntil(round, number, policy.timing());

        emit RoundSettled(issueId, number, root.status, root.reason, root.formedAt, openUntil);
    }

    function _finalize(bytes32 issueId, Procedure storage procedure) private {
        procedure.state = ProcedureState.Final;
        procedure.finalAt = uint40(block.timestamp);

        (OutcomeType outcomeType, bool outcomeYes, Reason reason, uint32 sourceRound) = _outcome(procedure);
        emit Finalized(issueId, outcomeType, outcomeYes, reason, sourceRound);
    }

    /// @dev The last round's result, unless it decided nothing and an earlier decision stands.
    function _outcome(
        Procedure storage procedure
    ) private view returns (OutcomeType outcomeType, bool outcomeYes, Reason reason, uint32 sourceRound) {
        sourceRound = procedure.roundCount;
        if (procedure.standingRound != 0 && procedure.rounds[sourceRound].status == NodeStatus.NoDecision) {
            sourceRound = procedure.standingRound;
        }

        Round storage source = procedure.rounds[sourceRound];
        outcomeType = source.status == NodeStatus.NoDecision ? OutcomeType.NoDecision : OutcomeType.Decided;
        return (outcomeType, source.status == NodeStatus.Yes, source.reason, sourceRound);
    }

    /// @dev Zero for a round that is unsettled or cannot be appealed.
    function _appealOpenUntil(Round storage round, uint32 number, Timing memory timing) private view returns (uint64) {
        if (round.status == NodeStatus.Pending || number > timing.maxAppeals) return 0;

        uint8 kind = round.status == NodeStatus.NoDecision ? APPEAL_NO_DECISION : APPEAL_DECISIONS;
        return timing.appealable & kind == 0 ? 0 : round.formedAt + timing.appealWindow;
    }

    /// @dev The current round and one of its bodies, provided that the body takes input in this way.
    function _sitting(
        bytes32 issueId,
        uint32 round,
        uint32 body,
        Acceptance acceptance
    ) private view returns (Round storage current, BodySpec memory spec) {
        Procedure storage procedure = _deciding(issueId);
        require(round == procedure.roundCount, ACDFRoundMismatch(round, procedure.roundCount));

        current = procedure.rounds[round];
        spec = current.policy().body(body);
        require(spec.acceptance == acceptance, ACDFWrongAcceptance(body, spec.acceptance));
    }

    function _deciding(bytes32 issueId) private view returns (Procedure storage procedure) {
        procedure = _procedures[issueId];
        require(procedure.state == ProcedureState.Deciding, ACDFNotDeciding(issueId, procedure.state));
    }

    function _provisional(
        bytes32 issueId
    ) private view returns (Procedure storage procedure, Timing memory timing, uint64 openUntil) {
        procedure = _procedures[issueId];
        require(procedure.state == ProcedureState.Provisional, ACDFNotProvisional(issueId, procedure.state));

        Round storage round = procedure.rounds[procedure.roundCount];
        timing = round.policy().timing();
        openUntil = _appealOpenUntil(round, procedure.roundCount, timing);
    }

    function _started(bytes32 issueId, uint32 round) private view returns (Round storage) {
        Procedure storage procedure = _procedures[issueId];
        require(round != 0 && round <= procedure.roundCount, ACDFUnknownRound(round, procedure.roundCount));
        return procedure.rounds[round];
    }
}
