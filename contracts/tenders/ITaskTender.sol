// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @notice The offer, fixed at the mint. Times are Unix seconds, and a deadline's own second is still in time.
/// @param asset An ERC-20, or zero for the chain's currency.
/// @param maxCompletions How many rewards can be earned in all; zero for no limit.
/// @param submitBy The last moment to submit; zero for none.
/// @param settleBy The last moment to accept or settle, after which funders can reclaim; zero for none.
/// @param epochLength With `maxCompletionsPerEpoch`, paces the rewards. Both are zero for no pacing.
/// @param judgmentWindow How long a submission waits for a ruling.
struct TenderTerms {
    address asset;
    uint256 rewardPerCompletion;
    uint64 maxCompletions;
    uint64 submitBy;
    uint64 settleBy;
    uint64 epochLength;
    uint64 maxCompletionsPerEpoch;
    uint64 judgmentWindow;
}

enum SubmissionStatus {
    Pending,
    Accepted,
    Rejected
}

/// @param machineSettled Whether the authority was a verifier when the work was submitted. It does not mean paid.
struct Submission {
    address fulfiller;
    bytes32 resultHash;
    uint64 taskVersion;
    uint64 submittedAt;
    bool machineSettled;
    SubmissionStatus status;
}

/// @notice ERC-8414, second half: a task's bounty, held in a vault of its own and paid per accepted submission.
/// @dev Every function reverts for an unknown token. The ERC-165 id is 0xc319d532.
///
/// What is assumed of an ERC-20:
/// - `transfer` and `transferFrom` return true or nothing.
/// - It may take a fee: funders are credited with what arrives, and a fulfiller gets the reward less the fee.
/// - Balances do not shrink by themselves. If they do, funders bear the loss, and rewards wait for a top-up.
/// Any other asset that is sent to a vault stays there for ever.
interface ITaskTender {
    event TenderFunded(uint256 indexed tokenId, address indexed funder, uint256 amount, uint256 escrowBalance);
    event TenderCancelled(uint256 indexed tokenId);
    event EscrowReclaimed(uint256 indexed tokenId, address indexed funder, uint256 amount);
    event ResidualReclaimed(uint256 indexed tokenId, address indexed owner, uint256 amount);
    event AcceptanceAuthorityChanged(
        uint256 indexed tokenId,
        address indexed previousAuthority,
        address indexed newAuthority
    );
    event FulfillmentSubmitted(
        uint256 indexed tokenId,
        uint256 indexed submissionId,
        address indexed fulfiller,
        bytes32 resultHash,
        string resultURI,
        uint64 taskVersion
    );
    event FulfillmentAccepted(
        uint256 indexed tokenId,
        uint256 indexed submissionId,
        address indexed fulfiller,
        uint256 reward
    );
    event FulfillmentRejected(uint256 indexed tokenId, uint256 indexed submissionId);
    event FulfillmentClaimedUnjudged(
        uint256 indexed tokenId,
        uint256 indexed submissionId,
        address indexed fulfiller,
        uint64 deadline
    );
    event SubmissionReleased(uint256 indexed tokenId, uint256 indexed submissionId, uint64 deadline);
    event PayoutCredited(
        uint256 indexed tokenId,
        uint256 indexed submissionId,
        address indexed fulfiller,
        uint256 amount
    );
    event PayoutWithdrawn(uint256 indexed tokenId, address indexed account, uint256 amount);

    /// @notice Adds to the bounty in the caller's name. A plain transfer to the vault also adds, but as a gift: it is
    /// spent first and never refunded.
    function fundTask(uint256 tokenId, uint256 amount) external payable;

    /// @notice Hands in work, and reserves a completion and a reward for it. `resultURI` is only logged.
    function submitFulfillment(
        uint256 tokenId,
        bytes32 resultHash,
        string calldata resultURI
    ) external returns (uint256 submissionId);

    /// @notice The acceptance authority pays a pending submission. A payment that cannot be delivered becomes a credit.
    function acceptFulfillment(uint256 tokenId, uint256 submissionId) external;

    /// @notice Anyone has a pending submission paid, with a proof that the tender's verifier accepts.
    function settleFulfillment(uint256 tokenId, uint256 submissionId, bytes calldata proof) external;

    /// @notice The acceptance authority turns a pending submission down, inside its judgment window.
    function rejectFulfillment(uint256 tokenId, uint256 submissionId) external;

    /// @notice Anyone has a submission paid whose judge let the window pass, even after cancellation or `settleBy`.
    function claimUnjudged(uint256 tokenId, uint256 submissionId) external;

    /// @notice Anyone frees the reservation of a submission to a verifier that was not proved inside its window.
    function releaseExpired(uint256 tokenId, uint256 submissionId) external;

    /// @notice Anyone has the whole credit of `account` paid to it, with no limit on gas.
    function withdrawCredit(uint256 tokenId, address account) external;

    /// @notice The acceptance authority hands its role over.
    function setAcceptanceAuthority(uint256 tokenId, address newAuthority) external;

    /// @notice The update authority ends funding and submission for good. Pending submissions keep their rights.
    function cancelTask(uint256 tokenId) external;

    /// @notice A funder takes back its share of what was not spent, once the tender is over and nothing is pending.
    function reclaimEscrow(uint256 tokenId) external;

    /// @notice The token's owner takes unspent gifts and rounding dust, under the same conditions.
    function reclaimResidual(uint256 tokenId) external;

    function vaultOf(uint256 tokenId) external view returns (address);

    function tenderTermsOf(uint256 tokenId) external view returns (TenderTerms memory);

    function acceptanceAuthorityOf(uint256 tokenId) external view returns (address);

    /// @notice All that the vault holds of the asset, credits included.
    function escrowBalanceOf(uint256 tokenId) external view returns (uint256);

    function pendingOf(uint256 tokenId) external view returns (uint64);

    /// @notice The part of the escrow that pending submissions have reserved.
    function lockedEscrowOf(uint256 tokenId) external view returns (uint256);

    function completionsOf(uint256 tokenId) external view returns (uint64);

    /// @notice Completions in the epoch `time / epochLength`. They are counted only when the tender is paced.
    function completionsInEpochOf(uint256 tokenId, uint64 epoch) external view returns (uint64);

    function isTenderCancelled(uint256 tokenId) external view returns (bool);

    function submissionCountOf(uint256 tokenId) external view returns (uint256);

    /// @notice Submissions are numbered from 1 within each tender.
    function submissionOf(uint256 tokenId, uint256 submissionId) external view returns (Submission memory);

    function creditOf(uint256 tokenId, address account) external view returns (uint256);
}
