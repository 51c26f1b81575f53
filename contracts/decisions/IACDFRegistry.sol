// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {
    AcceptanceMode,
    BodyState,
    EffectClass,
    Enactment,
    EnactmentStatus,
    Issue,
    IssueInput,
    NodeStatus,
    OutcomeType,
    Reason,
    Result,
    RoundState,
    StandingAcceptanceInput
} from "./ACDFTypes.sol";
import {IACDFPolicyRegistry} from "./IACDFPolicyRegistry.sol";

/// @notice ERC-8436's registry of issues: yes-or-no questions, each decided under a registered policy.
/// A result binds only its consumer, who agreed to it before the vote. The registry itself carries nothing out.
/// @dev A consumer acts on a result that is both Final and Decided. On NoDecision it applies the disposition that it
/// filed. An obligation can be filed again once its issue has ended, so refusing a second try is the consumer's job.
/// The published interface id counts `supportsInterface` and the ERC-6372 clock, so they are declared here.
interface IACDFRegistry {
    event StandingAcceptanceRegistered(
        bytes32 indexed acceptanceId,
        address indexed consumer,
        bytes32 indexed policyId
    );
    event StandingAcceptanceRevoked(bytes32 indexed acceptanceId, address indexed consumer);
    event IssueFiled(
        bytes32 indexed issueId,
        bytes32 indexed policyId,
        AcceptanceMode mode,
        address indexed filer,
        address consumer
    );
    event IssueAdmitted(
        bytes32 indexed issueId,
        EffectClass effectClass,
        address indexed consumer,
        uint64 admittedAt,
        uint64 hardDeadline
    );
    event IssueAcknowledged(bytes32 indexed issueId, address indexed consumer);
    event IssueWithdrawn(bytes32 indexed issueId, Reason reason);
    event Evidence(bytes32 indexed issueId, address indexed party, string evidenceURI);
    event BallotCast(
        bytes32 indexed issueId,
        uint32 indexed round,
        uint32 indexed body,
        address voter,
        bool approve,
        bool signed
    );
    event BodyResultSubmitted(
        bytes32 indexed issueId,
        uint32 indexed round,
        uint32 indexed body,
        address submitter,
        NodeStatus status
    );
    event RoundSettled(
        bytes32 indexed issueId,
        uint32 indexed round,
        NodeStatus status,
        Reason reason,
        uint64 at,
        uint64 appealOpenUntil
    );
    event Appealed(bytes32 indexed issueId, uint32 indexed newRound, address indexed by);
    event Finalized(
        bytes32 indexed issueId,
        OutcomeType outcomeType,
        bool outcomeYes,
        Reason reason,
        uint32 sourceRound
    );
    event EnactmentRecorded(
        bytes32 indexed issueId,
        address indexed consumer,
        bytes32 indexed effectId,
        EnactmentStatus status,
        address reporter,
        bytes32 ref
    );

    // Filing

    /// @notice The caller agrees in advance to be the consumer of every issue that matches `input`.
    function registerStandingAcceptance(StandingAcceptanceInput calldata input) external returns (bytes32 acceptanceId);

    /// @notice Stops new filings under the caller's acceptance. Issues already admitted run on.
    function revokeStandingAcceptance(bytes32 acceptanceId) external;

    /// @notice Files an issue. One filed by its consumer, or under a standing acceptance, is Binding and opens round 1
    /// at once. A POST_ACK issue waits for `acknowledge`.
    /// @dev A Binding issue is refused while another is open for the same consumer, obligation and question, or when
    /// the policy could run past `consumerDeadline`. A standing acceptance supplies the consumer and its terms.
    function file(IssueInput calldata input) external returns (bytes32 issueId);

    /// @notice Within the policy's `ackWindow`, the named consumer takes on a POST_ACK issue, on these terms.
    function acknowledge(
        bytes32 issueId,
        bytes32 effectYes,
        bytes32 effectNo,
        bytes32 disposition,
        bytes32 obligationId,
        uint64 consumerDeadline
    ) external;

    /// @notice Opens an unacknowledged issue as Advisory, binding nobody, if the policy allows that.
    function admitAdvisory(bytes32 issueId) external;

    /// @notice Closes an unacknowledged issue that the policy does not allow as Advisory.
    function expireUnacknowledged(bytes32 issueId) external;

    /// @notice The filer takes back an issue that has not been admitted.
    function withdraw(bytes32 issueId) external;

    /// @notice Logs a pointer to evidence on an open issue. Anyone may, so readers must not trust it.
    function submitEvidence(bytes32 issueId, string calldata evidenceURI) external;

    // Voting

    /// @notice A member's one vote in this round and body. It is taken up to the last second of the body's window,
    /// unless the body has already decided.
    function castBallot(bytes32 issueId, uint32 round, uint32 body, bool approve) external;

    /// @notice Relays votes signed over `ballotDigest` for the current round. If one is refused, all are.
    function submitSignedBallots(
        bytes32 issueId,
        uint32 body,
        address[] calldata voters,
        bool[] calldata approves,
        bytes[] calldata signatures
    ) external;

    /// @notice A submitter body's one report in this round.
    function submitBodyResult(bytes32 issueId, uint32 round, uint32 body, NodeStatus status) external;

    // Finality

    /// @notice Records the current round's result: Provisional while it can be appealed, otherwise Final.
    /// @dev The appeal window runs from when the result became certain, not from this call.
    function settleRound(bytes32 issueId) external;

    /// @notice Reopens a Provisional issue with a new round, in which every body starts empty.
    function appeal(bytes32 issueId) external;

    /// @notice Makes a Provisional issue Final once its appeal window has passed.
    function finalize(bytes32 issueId) external;

    /// @notice Makes any admitted issue Final once its hard deadline has passed.
    function enforceHardDeadline(bytes32 issueId) external;

    /// @notice The consumer reports what became of an effect. Failed may be overwritten; Enacted is permanent.
    function recordEnactment(bytes32 issueId, bytes32 effectId, EnactmentStatus status, bytes32 ref) external;

    // Views

    function policies() external view returns (IACDFPolicyRegistry);

    /// @dev All zeros for an unknown issue. The outcome is zero until Final: read a Provisional one from `getRound`.
    function getResult(bytes32 issueId) external view returns (Result memory);

    /// @dev All zeros for an unknown issue.
    function getIssue(bytes32 issueId) external view returns (Issue memory);

    /// @dev Reverts for a round that has not started, as do `bodyStatus` and `nodeStatus`.
    function getRound(bytes32 issueId, uint32 round) external view returns (RoundState memory);

    function getBodyState(bytes32 issueId, uint32 round, uint32 body) external view returns (BodyState memory);

    /// @notice What the body has decided by now. Once it is not Pending it never changes.
    function bodyStatus(
        bytes32 issueId,
        uint32 round,
        uint32 body
    ) external view returns (NodeStatus status, Reason reason, uint64 at);

    /// @notice What the node has decided by now. Node 0 gives what `settleRound` would record.
    function nodeStatus(
        bytes32 issueId,
        uint32 round,
        uint32 node
    ) external view returns (NodeStatus status, Reason reason, uint64 at);

    function hasVoted(bytes32 issueId, uint32 round, uint32 body, address voter) external view returns (bool);

    /// @notice The latest Binding issue for an obligation, even if it has since ended.
    function activeIssueOf(address consumer, bytes32 obligationKey) external view returns (bytes32);

    /// @notice `keccak256(abi.encode(consumer, obligationId, question))`.
    function obligationKeyOf(address consumer, bytes32 obligationId, bytes32 question) external pure returns (bytes32);

    function getEnactment(bytes32 issueId, address consumer, bytes32 effectId) external view returns (Enactment memory);

    /// @notice The EIP-712 digest of a `Ballot`, in the domain "ACDF", version "1".
    function ballotDigest(
        bytes32 issueId,
        uint32 round,
        uint32 body,
        address voter,
        bool approve
    ) external view returns (bytes32);

    function clock() external view returns (uint48);

    function CLOCK_MODE() external view returns (string memory);

    function supportsInterface(bytes4 interfaceId) external view returns (bool);
}
