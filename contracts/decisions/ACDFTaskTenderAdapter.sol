// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ERC165} from "@openzeppelin/contracts/utils/introspection/ERC165.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {ITaskTender, Submission, SubmissionStatus, TenderTerms} from "../tenders/ITaskTender.sol";
import {
    AcceptanceMode,
    EnactmentStatus,
    Issue,
    IssueInput,
    OutcomeType,
    ProcedureState,
    Subject
} from "./ACDFTypes.sol";
import {IACDFRegistry} from "./IACDFRegistry.sol";

/// @notice Puts one ERC-8436 policy in the judge's seat of ERC-8414 tenders. Name it as a tender's acceptance
/// authority; anyone may then open a case on a submission and, once that is decided, execute it.
/// @dev If the council decides nothing, the adapter does nothing, and the tender's own clock pays the fulfiller.
/// It declares no interface but ERC-165, because a tender treats an `ITaskVerifier` as a machine judge.
contract ACDFTaskTenderAdapter is ERC165 {
    /// @dev One slot. The rest of a case is in its issue and in the tender's submission.
    struct Case {
        uint240 submissionId;
        bool exists;
        bool enacted;
    }

    bytes32 public constant QUESTION = keccak256("acdf.task-tender.acceptance.v1");
    bytes32 public constant EFFECT_ACCEPT = keccak256("task-tender.acceptFulfillment");
    bytes32 public constant EFFECT_REJECT = keccak256("task-tender.rejectFulfillment");
    bytes32 public constant DISPOSITION = keccak256("task-tender.noDecision.deferToJudgmentClock");

    IACDFRegistry public immutable registry;
    ITaskTender public immutable task;
    bytes32 public immutable policyId;
    /// @notice The seconds left for `execute` between the latest possible result and the tender's deadline.
    uint64 public immutable margin;

    mapping(bytes32 issueId => Case) private _cases;
    mapping(bytes32 caseKey => bytes32 issueId) private _issues;

    event CaseOpened(
        bytes32 indexed issueId,
        uint256 indexed tokenId,
        uint256 indexed submissionId,
        bytes32 resultHash,
        uint64 taskVersion,
        uint64 consumerDeadline
    );
    event CaseEnacted(bytes32 indexed issueId, bytes32 indexed effectId);
    event CaseEnactmentFailed(bytes32 indexed issueId, bytes32 indexed effectId, bytes reason);

    error ACDFTenderZeroAddress();
    error ACDFTenderUnknownPolicy(bytes32 policyId);
    error ACDFTenderNotAuthority(uint256 tokenId);
    error ACDFTenderNotPending(uint256 tokenId, uint256 submissionId);
    error ACDFTenderMachineSettled(uint256 tokenId, uint256 submissionId);
    error ACDFTenderNoExecutionWindow(uint256 limit);
    error ACDFTenderCaseOpenOrDecided(bytes32 issueId);
    error ACDFTenderUnknownIssue(bytes32 issueId);
    error ACDFTenderAlreadyEnacted(bytes32 issueId);
    error ACDFTenderNotFinal(bytes32 issueId);
    error ACDFTenderNoDecision(bytes32 issueId);
    error ACDFTenderSubmissionMismatch(bytes32 issueId);

    constructor(address registry_, address task_, bytes32 policyId_, uint64 margin_) {
        require(registry_ != address(0) && task_ != address(0), ACDFTenderZeroAddress());
        require(IACDFRegistry(registry_).policies().policyExists(policyId_), ACDFTenderUnknownPolicy(policyId_));

        registry = IACDFRegistry(registry_);
        task = ITaskTender(task_);
        policyId = policyId_;
        margin = margin_;
    }

    /// @notice Asks the council whether to accept a pending submission. It can be asked again only after NoDecision.
    /// @dev Open early: the whole procedure and the margin must fit before the tender's deadline.
    function open(uint256 tokenId, uint256 submissionId) external returns (bytes32 issueId) {
        require(task.acceptanceAuthorityOf(tokenId) == address(this), ACDFTenderNotAuthority(tokenId));
        Submission memory submission = _submission(tokenId, submissionId);
        require(submission.status == SubmissionStatus.Pending, ACDFTenderNotPending(tokenId, submissionId));
        require(!submission.machineSettled, ACDFTenderMachineSettled(tokenId, submissionId));
        uint64 deadline = _consumerDeadline(tokenId, submission.submittedAt);

        bytes32 key = caseKey(tokenId, submissionId, submission.resultHash, submission.taskVersion);
        bytes32 earlier = _issues[key];
        require(
            earlier == 0 || _issue(earlier).outcomeType == OutcomeType.NoDecision,
            ACDFTenderCaseOpenOrDecided(earlier)
        );

        bytes32 dataHash = keccak256(abi.encode(submissionId, submission.resultHash, submission.taskVersion));
        issueId = registry.file(
            IssueInput({
                policyId: policyId,
                mode: AcceptanceMode.CONSUMER_FILED,
                acceptanceId: 0,
                consumer: address(this),
                subject: Subject(block.chainid, address(task), tokenId, dataHash),
                question: QUESTION,
                effectYes: EFFECT_ACCEPT,
                effectNo: EFFECT_REJECT,
                disposition: DISPOSITION,
                obligationId: keccak256(abi.encode(task, tokenId, submissionId)),
                consumerDeadline: deadline
            })
        );
        _cases[issueId] = Case(SafeCast.toUint240(submissionId), true, false);
        _issues[key] = issueId;

        emit CaseOpened(issueId, tokenId, submissionId, submission.resultHash, submission.taskVersion, deadline);
    }

    /// @notice Carries a final Yes or No to the tender.
    /// @dev If the tender refuses, this call still succeeds: it logs the failure, and may be tried again.
    function execute(bytes32 issueId) external {
        Case storage stored = _cases[issueId];
        require(stored.exists, ACDFTenderUnknownIssue(issueId));
        require(!stored.enacted, ACDFTenderAlreadyEnacted(issueId));

        Issue memory issue = _issue(issueId);
        require(issue.state == ProcedureState.Final, ACDFTenderNotFinal(issueId));
        require(issue.outcomeType == OutcomeType.Decided, ACDFTenderNoDecision(issueId));

        (uint256 tokenId, uint256 submissionId) = (issue.subject.id, stored.submissionId);
        Submission memory submission = _submission(tokenId, submissionId);
        bytes32 key = caseKey(tokenId, submissionId, submission.resultHash, submission.taskVersion);
        require(_issues[key] == issueId, ACDFTenderSubmissionMismatch(issueId));

        // Set before the call, because accepting pays the fulfiller, who may call back.
        stored.enacted = true;
        bytes32 effectId = issue.outcomeYes ? EFFECT_ACCEPT : EFFECT_REJECT;
        function(uint256, uint256) external judge = issue.outcomeYes ? task.acceptFulfillment : task.rejectFulfillment;
        try judge(tokenId, submissionId) {
            _report(issueId, effectId, EnactmentStatus.Enacted, bytes32(uint256(uint160(msg.sender))));
            emit CaseEnacted(issueId, effectId);
        } catch (bytes memory reason) {
            stored.enacted = false;
            _report(issueId, effectId, EnactmentStatus.Failed, keccak256(reason));
            emit CaseEnactmentFailed(issueId, effectId, reason);
        }
    }

    /// @dev All zeros for an issue that this adapter did not open.
    function caseOf(
        bytes32 issueId
    )
        external
        view
        returns (
            bool exists,
            bool enacted,
            uint256 tokenId,
            uint256 submissionId,
            bytes32 resultHash,
            uint64 taskVersion,
            uint64 consumerDeadline
        )
    {
        Case storage stored = _cases[issueId];
        (exists, enacted, submissionId) = (stored.exists, stored.enacted, stored.submissionId);
        if (exists) {
            Issue memory issue = _issue(issueId);
            (tokenId, consumerDeadline) = (issue.subject.id, issue.consumerDeadline);

            Submission memory submission = _submission(tokenId, submissionId);
            (resultHash, taskVersion) = (submission.resultHash, submission.taskVersion);
        }
    }

    /// @notice The latest issue opened for a `caseKey`.
    function issueOf(bytes32 key) external view returns (bytes32) {
        return _issues[key];
    }

    function caseKey(
        uint256 tokenId,
        uint256 submissionId,
        bytes32 resultHash,
        uint64 taskVersion
    ) public pure returns (bytes32) {
        return keccak256(abi.encode(tokenId, submissionId, resultHash, taskVersion));
    }

    /// @dev The margin before the judgment window closes, or before `settleBy` if that comes first.
    function _consumerDeadline(uint256 tokenId, uint256 submittedAt) private view returns (uint64) {
        TenderTerms memory terms = task.tenderTermsOf(tokenId);
        uint64 settleBy = terms.settleBy == 0 ? type(uint64).max : terms.settleBy;
        uint64 limit = uint64(Math.min(submittedAt + terms.judgmentWindow, settleBy));

        require(limit > block.timestamp + margin, ACDFTenderNoExecutionWindow(limit));
        return limit - margin;
    }

    function _submission(uint256 tokenId, uint256 submissionId) private view returns (Submission memory) {
        return task.submissionOf(tokenId, submissionId);
    }

    function _issue(bytes32 issueId) private view returns (Issue memory) {
        return registry.getIssue(issueId);
    }

    function _report(bytes32 issueId, bytes32 effectId, EnactmentStatus status, bytes32 ref) private {
        registry.recordEnactment(issueId, effectId, status, ref);
    }
}
