// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Clones} from "@openzeppelin/contracts/proxy/Clones.sol";
import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {ERC165Checker} from "@openzeppelin/contracts/utils/introspection/ERC165Checker.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {ITaskTender, Submission, SubmissionStatus, TenderTerms} from "./ITaskTender.sol";
import {IOnchainTaskDocument, ITaskToken} from "./ITaskToken.sol";
import {ITaskVerifier} from "./ITaskVerifier.sol";
import {Escrow, TaskEscrow} from "./TaskEscrow.sol";
import {TaskPackages} from "./TaskPackages.sol";
import {TaskVault} from "./TaskVault.sol";

/// @notice The world's ERC-8414 tenders. Anyone can mint, and nobody administers it.
/// @dev Whatever touches a submission or money holds the re-entry lock, so that neither a verifier, a token nor a
/// recipient can change a tender in the middle of a call.
contract TaskToken is TaskPackages, ITaskTender, ReentrancyGuardTransient {
    struct Tender {
        /// @dev The counters share the authority's slot, so that a worker never pays to open it.
        address acceptanceAuthority;
        uint32 submissionCount;
        uint32 pending;
        uint32 completions;
        bool cancelled;
        TenderTerms terms;
        Escrow escrow;
        mapping(uint256 submissionId => PackedSubmission) submissions;
        mapping(uint256 epoch => uint64) completionsInEpoch;
    }

    /// @dev A `Submission` in two slots. No clock and no count of paid updates can reach 2^40.
    struct PackedSubmission {
        address fulfiller;
        uint40 taskVersion;
        uint40 submittedAt;
        bool machineSettled;
        SubmissionStatus status;
        bytes32 resultHash;
    }

    address private immutable _vaultImplementation = address(new TaskVault());

    mapping(uint256 tokenId => Tender) private _tenders;

    error TaskZeroReward();
    error TaskZeroJudgmentWindow();
    error TaskDeadlinesOutOfOrder(uint64 submitBy, uint64 settleBy);
    error TaskPacingIncomplete();
    error TaskAssetNotAContract(address asset);
    error TaskNotAcceptanceAuthority(uint256 tokenId, address caller);
    error TaskNotOwner(uint256 tokenId, address caller);
    error TaskCancelled(uint256 tokenId);
    error TaskPastSubmitBy(uint64 submitBy);
    error TaskPastSettleBy(uint64 settleBy);
    error TaskZeroResultHash();
    error TaskCompletionsExhausted(uint256 tokenId);
    error TaskEpochExhausted(uint256 tokenId, uint256 epoch);
    error TaskUnknownSubmission(uint256 submissionId);
    error TaskSubmissionNotPending(uint256 submissionId);
    error TaskNotAVerifier(address authority);
    error TaskVerificationFailed(uint256 tokenId, uint256 submissionId);
    error TaskWrongPath(bool machineSettled);
    error TaskWindowOpen(uint256 deadline);
    error TaskWindowClosed(uint256 deadline);
    error TaskStillLive(uint256 tokenId);
    error TaskSubmissionsPending(uint256 tokenId);

    constructor(string memory name, string memory symbol) ERC721(name, symbol) {}

    // The demander

    /// @notice Mints version 1 of a task, with an empty vault. Fund it only by the id that this call returns.
    function mintTask(
        address to,
        address updateAuthority,
        address acceptanceAuthority,
        bytes32 tdHash,
        bytes32 taskHash,
        string calldata uri,
        TenderTerms memory terms
    ) external returns (uint256 tokenId) {
        _validate(terms);

        tokenId = _mintPackage(to, updateAuthority, tdHash, taskHash, uri);
        emit TaskUpdated(tokenId, tdHash, taskHash, 1);
        emit TaskUpdateAuthorityChanged(tokenId, address(0), updateAuthority);

        Tender storage tender = _tenders[tokenId];
        tender.terms = terms;
        tender.escrow.vault = TaskVault(payable(Clones.clone(_vaultImplementation)));
        _setAcceptanceAuthority(tokenId, tender, acceptanceAuthority);
    }

    /// @dev Refunds begin only once a tender is over, and funding ends there, so it can never dilute them.
    function fundTask(uint256 tokenId, uint256 amount) external payable nonReentrant {
        Tender storage tender = _live(tokenId);

        (uint256 received, uint256 balance) = tender.escrow.deposit(tender.terms.asset, amount);
        emit TenderFunded(tokenId, msg.sender, received, balance);
    }

    function cancelTask(uint256 tokenId) external {
        _authorized(tokenId);
        Tender storage tender = _tenders[tokenId];
        if (tender.cancelled) revert TaskCancelled(tokenId);

        tender.cancelled = true;
        emit TenderCancelled(tokenId);
    }

    function reclaimEscrow(uint256 tokenId) external nonReentrant {
        Tender storage tender = _finished(tokenId);

        emit EscrowReclaimed(tokenId, msg.sender, tender.escrow.payRefund(tender.terms.asset, msg.sender));
    }

    function reclaimResidual(uint256 tokenId) external nonReentrant {
        Tender storage tender = _finished(tokenId);
        if (msg.sender != _ownerOf(tokenId)) revert TaskNotOwner(tokenId, msg.sender);

        emit ResidualReclaimed(tokenId, msg.sender, tender.escrow.payResidual(tender.terms.asset, msg.sender));
    }

    // The worker

    function submitFulfillment(
        uint256 tokenId,
        bytes32 resultHash,
        string calldata resultURI
    ) external nonReentrant returns (uint256 submissionId) {
        Tender storage tender = _live(tokenId);
        if (resultHash == 0) revert TaskZeroResultHash();
        if (_isPast(tender.terms.submitBy)) revert TaskPastSubmitBy(tender.terms.submitBy);
        _requireCompletionLeft(tokenId, tender, tender.pending);
        _requireFreeReward(tender);

        // The probe precedes the writes: a caller who starves it, to pass a verifier off as a judge, cannot pay for them.
        bool machineSettled = _isVerifier(tender.acceptanceAuthority);
        uint64 version = _packageOf(tokenId).version;

        submissionId = ++tender.submissionCount;
        ++tender.pending;
        tender.submissions[submissionId] = PackedSubmission({
            fulfiller: msg.sender,
            taskVersion: uint40(version),
            submittedAt: uint40(block.timestamp),
            machineSettled: machineSettled,
            status: SubmissionStatus.Pending,
            resultHash: resultHash
        });
        emit FulfillmentSubmitted(tokenId, submissionId, msg.sender, resultHash, resultURI, version);
    }

    function settleFulfillment(uint256 tokenId, uint256 submissionId, bytes calldata proof) external nonReentrant {
        Tender storage tender = _tenderOf(tokenId);
        address authority = tender.acceptanceAuthority;
        if (!_isVerifier(authority)) revert TaskNotAVerifier(authority);
        PackedSubmission storage submission = _acceptable(tokenId, tender, submissionId);

        bool verified = ITaskVerifier(authority).verifyFulfillment(
            address(this),
            tokenId,
            submissionId,
            submission.fulfiller,
            submission.resultHash,
            proof
        );
        if (!verified) revert TaskVerificationFailed(tokenId, submissionId);

        _accept(tokenId, tender, submissionId, submission);
    }

    function claimUnjudged(uint256 tokenId, uint256 submissionId) external nonReentrant {
        Tender storage tender = _tenderOf(tokenId);
        (PackedSubmission storage submission, uint64 deadline) = _expired(tender, submissionId, false);

        emit FulfillmentClaimedUnjudged(tokenId, submissionId, submission.fulfiller, deadline);
        _accept(tokenId, tender, submissionId, submission);
    }

    function withdrawCredit(uint256 tokenId, address account) external nonReentrant {
        Tender storage tender = _tenderOf(tokenId);

        emit PayoutWithdrawn(tokenId, account, tender.escrow.payCredit(tender.terms.asset, account));
    }

    // Rulings

    function acceptFulfillment(uint256 tokenId, uint256 submissionId) external nonReentrant {
        Tender storage tender = _judgedByCaller(tokenId);

        _accept(tokenId, tender, submissionId, _acceptable(tokenId, tender, submissionId));
    }

    function rejectFulfillment(uint256 tokenId, uint256 submissionId) external nonReentrant {
        Tender storage tender = _judgedByCaller(tokenId);
        (PackedSubmission storage submission, uint256 deadline) = _pending(tender, submissionId);
        if (block.timestamp > deadline) revert TaskWindowClosed(deadline);

        _reject(tokenId, tender, submissionId, submission);
    }

    function releaseExpired(uint256 tokenId, uint256 submissionId) external nonReentrant {
        Tender storage tender = _tenderOf(tokenId);
        (PackedSubmission storage submission, uint64 deadline) = _expired(tender, submissionId, true);

        emit SubmissionReleased(tokenId, submissionId, deadline);
        _reject(tokenId, tender, submissionId, submission);
    }

    function setAcceptanceAuthority(uint256 tokenId, address newAuthority) external {
        _setAcceptanceAuthority(tokenId, _judgedByCaller(tokenId), newAuthority);
    }

    // Views

    function vaultOf(uint256 tokenId) external view returns (address) {
        return address(_tenderOf(tokenId).escrow.vault);
    }

    function tenderTermsOf(uint256 tokenId) external view returns (TenderTerms memory) {
        return _tenderOf(tokenId).terms;
    }

    function acceptanceAuthorityOf(uint256 tokenId) external view returns (address) {
        return _tenderOf(tokenId).acceptanceAuthority;
    }

    function escrowBalanceOf(uint256 tokenId) external view returns (uint256) {
        Tender storage tender = _tenderOf(tokenId);
        return tender.escrow.balance(tender.terms.asset);
    }

    function pendingOf(uint256 tokenId) external view returns (uint64) {
        return _tenderOf(tokenId).pending;
    }

    function lockedEscrowOf(uint256 tokenId) external view returns (uint256) {
        Tender storage tender = _tenderOf(tokenId);
        return Math.min(tender.pending * tender.terms.rewardPerCompletion, tender.escrow.available(tender.terms.asset));
    }

    function completionsOf(uint256 tokenId) external view returns (uint64) {
        return _tenderOf(tokenId).completions;
    }

    function completionsInEpochOf(uint256 tokenId, uint64 epoch) external view returns (uint64) {
        return _tenderOf(tokenId).completionsInEpoch[epoch];
    }

    function isTenderCancelled(uint256 tokenId) external view returns (bool) {
        return _tenderOf(tokenId).cancelled;
    }

    function submissionCountOf(uint256 tokenId) external view returns (uint256) {
        return _tenderOf(tokenId).submissionCount;
    }

    function submissionOf(uint256 tokenId, uint256 submissionId) external view returns (Submission memory) {
        PackedSubmission storage submission = _submissionOf(_tenderOf(tokenId), submissionId);
        return
            Submission({
                fulfiller: submission.fulfiller,
                resultHash: submission.resultHash,
                taskVersion: submission.taskVersion,
                submittedAt: submission.submittedAt,
                machineSettled: submission.machineSettled,
                status: submission.status
            });
    }

    function creditOf(uint256 tokenId, address account) external view returns (uint256) {
        return _tenderOf(tokenId).escrow.credits[account];
    }

    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return
            interfaceId == type(ITaskToken).interfaceId ||
            interfaceId == type(ITaskTender).interfaceId ||
            interfaceId == type(IOnchainTaskDocument).interfaceId ||
            super.supportsInterface(interfaceId);
    }

    // Effects

    function _accept(
        uint256 tokenId,
        Tender storage tender,
        uint256 submissionId,
        PackedSubmission storage submission
    ) private {
        TenderTerms storage terms = tender.terms;
        if (terms.epochLength != 0) {
            uint256 epoch = block.timestamp / terms.epochLength;
            if (++tender.completionsInEpoch[epoch] > terms.maxCompletionsPerEpoch) {
                revert TaskEpochExhausted(tokenId, epoch);
            }
        }

        submission.status = SubmissionStatus.Accepted;
        --tender.pending;
        ++tender.completions;
        (address fulfiller, uint256 reward) = (submission.fulfiller, terms.rewardPerCompletion);
        emit FulfillmentAccepted(tokenId, submissionId, fulfiller, reward);

        bool delivered = tender.escrow.payReward(terms.asset, fulfiller, reward);
        if (!delivered) emit PayoutCredited(tokenId, submissionId, fulfiller, reward);
    }

    function _reject(
        uint256 tokenId,
        Tender storage tender,
        uint256 submissionId,
        PackedSubmission storage submission
    ) private {
        submission.status = SubmissionStatus.Rejected;
        --tender.pending;
        emit FulfillmentRejected(tokenId, submissionId);
    }

    function _setAcceptanceAuthority(uint256 tokenId, Tender storage tender, address newAuthority) private {
        if (newAuthority == address(0)) revert PackageZeroAuthority();

        emit AcceptanceAuthorityChanged(tokenId, tender.acceptanceAuthority, newAuthority);
        tender.acceptanceAuthority = newAuthority;
    }

    // Conditions. Each gives the tender or submission that meets it, or reverts.

    function _tenderOf(uint256 tokenId) private view returns (Tender storage tender) {
        tender = _tenders[tokenId];
        if (tender.acceptanceAuthority == address(0)) revert ERC721NonexistentToken(tokenId);
    }

    function _judgedByCaller(uint256 tokenId) private view returns (Tender storage tender) {
        tender = _tenderOf(tokenId);
        if (msg.sender != tender.acceptanceAuthority) revert TaskNotAcceptanceAuthority(tokenId, msg.sender);
    }

    function _live(uint256 tokenId) private view returns (Tender storage tender) {
        tender = _tenderOf(tokenId);
        if (tender.cancelled) revert TaskCancelled(tokenId);
        _requireBeforeSettleBy(tender);
    }

    function _finished(uint256 tokenId) private view returns (Tender storage tender) {
        tender = _tenderOf(tokenId);
        if (!tender.cancelled && !_isPast(tender.terms.settleBy)) revert TaskStillLive(tokenId);
        if (tender.pending != 0) revert TaskSubmissionsPending(tokenId);
    }

    function _submissionOf(
        Tender storage tender,
        uint256 submissionId
    ) private view returns (PackedSubmission storage submission) {
        submission = tender.submissions[submissionId];
        if (submission.resultHash == 0) revert TaskUnknownSubmission(submissionId);
    }

    function _pending(
        Tender storage tender,
        uint256 submissionId
    ) private view returns (PackedSubmission storage submission, uint256 deadline) {
        submission = _submissionOf(tender, submissionId);
        if (submission.status != SubmissionStatus.Pending) revert TaskSubmissionNotPending(submissionId);
        deadline = uint256(submission.submittedAt) + tender.terms.judgmentWindow;
    }

    function _acceptable(
        uint256 tokenId,
        Tender storage tender,
        uint256 submissionId
    ) private view returns (PackedSubmission storage submission) {
        _requireBeforeSettleBy(tender);
        _requireCompletionLeft(tokenId, tender, 0);
        (submission, ) = _pending(tender, submissionId);
    }

    function _expired(
        Tender storage tender,
        uint256 submissionId,
        bool machineSettled
    ) private view returns (PackedSubmission storage, uint64) {
        (PackedSubmission storage submission, uint256 deadline) = _pending(tender, submissionId);
        if (submission.machineSettled != machineSettled) revert TaskWrongPath(!machineSettled);
        if (block.timestamp <= deadline) revert TaskWindowOpen(deadline);
        return (submission, uint64(deadline));
    }

    function _requireBeforeSettleBy(Tender storage tender) private view {
        if (_isPast(tender.terms.settleBy)) revert TaskPastSettleBy(tender.terms.settleBy);
    }

    function _requireCompletionLeft(uint256 tokenId, Tender storage tender, uint256 reserved) private view {
        uint256 limit = tender.terms.maxCompletions;
        if (limit != 0 && tender.completions + reserved >= limit) revert TaskCompletionsExhausted(tokenId);
    }

    function _requireFreeReward(Tender storage tender) private view {
        uint256 reward = tender.terms.rewardPerCompletion;
        uint256 free = Math.saturatingSub(tender.escrow.available(tender.terms.asset), tender.pending * reward);
        if (free < reward) revert TaskEscrow.TaskEscrowTooLow(free, reward);
    }

    function _validate(TenderTerms memory terms) private view {
        if (terms.rewardPerCompletion == 0) revert TaskZeroReward();
        if (terms.settleBy != 0 && terms.settleBy < terms.submitBy) {
            revert TaskDeadlinesOutOfOrder(terms.submitBy, terms.settleBy);
        }
        if ((terms.epochLength == 0) != (terms.maxCompletionsPerEpoch == 0)) revert TaskPacingIncomplete();
        if (terms.judgmentWindow == 0) revert TaskZeroJudgmentWindow();
        if (terms.asset != address(0) && terms.asset.code.length == 0) revert TaskAssetNotAContract(terms.asset);
    }

    function _isPast(uint256 deadline) private view returns (bool) {
        return deadline != 0 && block.timestamp > deadline;
    }

    /// @dev A contract that claims every interface declares none. One that reverts or answers badly is a judge.
    function _isVerifier(address authority) private view returns (bool) {
        return
            ERC165Checker.supportsERC165InterfaceUnchecked(authority, type(ITaskVerifier).interfaceId) &&
            !ERC165Checker.supportsERC165InterfaceUnchecked(authority, 0xffffffff);
    }
}
