// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {ITaskTender, SubmissionStatus} from "./ITaskTender.sol";

/// @notice An acceptance authority of N jurors, of whom `quorum` must approve a submission.
/// @dev Give its tenders a judgment window well above `voteWindow`: a panel that rules too late has paid the worker.
contract JuryPanel {
    struct Case {
        uint64 firstVoteAt;
        uint32 approvals;
        uint32 rejections;
        bool closed;
    }

    uint256 public immutable quorum;
    /// @notice How long jurors may vote after a case's first vote.
    uint64 public immutable voteWindow;

    address[] public jurors;
    mapping(address account => bool) public isJuror;
    mapping(bytes32 caseKey => Case) public caseOf;
    mapping(bytes32 caseKey => mapping(address juror => bool)) public voted;

    event Voted(bytes32 indexed caseKey, address indexed juror, bool approve);
    event CaseClosed(bytes32 indexed caseKey, bool accepted);

    error JuryInvalidJuror(address juror);
    error JuryInvalidQuorum(uint256 quorum, uint256 jurorCount);
    error JuryZeroWindow();
    error JuryNotJuror(address caller);
    error JuryAlreadyVoted(address juror);
    error JurySubmissionNotPending(uint256 submissionId);
    error JuryCaseNotOpen(bytes32 caseKey);
    error JuryWindowOpen(uint256 deadline);
    error JuryWindowClosed(uint256 deadline);

    constructor(address[] memory jurors_, uint256 quorum_, uint64 voteWindow_) {
        if (quorum_ == 0 || quorum_ > jurors_.length) revert JuryInvalidQuorum(quorum_, jurors_.length);
        if (voteWindow_ == 0) revert JuryZeroWindow();

        for (uint256 i; i < jurors_.length; ++i) {
            address juror = jurors_[i];
            if (juror == address(0) || isJuror[juror]) revert JuryInvalidJuror(juror);
            isJuror[juror] = true;
        }
        (jurors, quorum, voteWindow) = (jurors_, quorum_, voteWindow_);
    }

    /// @notice Casts a juror's one vote. The vote that makes the outcome certain also carries it out.
    function vote(address taskContract, uint256 tokenId, uint256 submissionId, bool approve) external {
        bytes32 key = caseKey(taskContract, tokenId, submissionId);
        Case storage current = caseOf[key];
        if (!isJuror[msg.sender]) revert JuryNotJuror(msg.sender);
        if (current.closed) revert JuryCaseNotOpen(key);
        if (voted[key][msg.sender]) revert JuryAlreadyVoted(msg.sender);

        if (current.firstVoteAt == 0) {
            // Otherwise one juror could run out the window on work that is not yet submitted.
            if (ITaskTender(taskContract).submissionOf(tokenId, submissionId).status != SubmissionStatus.Pending) {
                revert JurySubmissionNotPending(submissionId);
            }
            current.firstVoteAt = uint64(block.timestamp);
        }
        if (block.timestamp > _deadline(current)) revert JuryWindowClosed(_deadline(current));

        voted[key][msg.sender] = true;
        emit Voted(key, msg.sender, approve);

        bool decided = approve ? ++current.approvals == quorum : ++current.rejections > jurors.length - quorum;
        if (decided) _close(key, ITaskTender(taskContract), tokenId, submissionId, approve);
    }

    /// @notice Anyone rejects a submission whose vote began and was not decided in time.
    function finalizeTimeout(address taskContract, uint256 tokenId, uint256 submissionId) external {
        bytes32 key = caseKey(taskContract, tokenId, submissionId);
        Case storage current = caseOf[key];
        if (current.firstVoteAt == 0 || current.closed) revert JuryCaseNotOpen(key);
        if (block.timestamp <= _deadline(current)) revert JuryWindowOpen(_deadline(current));

        _close(key, ITaskTender(taskContract), tokenId, submissionId, false);
    }

    function jurorCount() external view returns (uint256) {
        return jurors.length;
    }

    function caseKey(address taskContract, uint256 tokenId, uint256 submissionId) public pure returns (bytes32) {
        return keccak256(abi.encodePacked(taskContract, tokenId, submissionId));
    }

    function _close(bytes32 key, ITaskTender tender, uint256 tokenId, uint256 submissionId, bool accepted) private {
        caseOf[key].closed = true;
        emit CaseClosed(key, accepted);

        if (accepted) tender.acceptFulfillment(tokenId, submissionId);
        else tender.rejectFulfillment(tokenId, submissionId);
    }

    function _deadline(Case storage current) private view returns (uint256) {
        return uint256(current.firstVoteAt) + voteWindow;
    }
}
