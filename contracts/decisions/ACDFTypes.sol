// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

// The types of ERC-8436. Rounds count from 1, bodies and nodes from 0, and all times are block timestamps.
// A field named `at` is the instant at which a value became certain, however much later it was recorded.

enum BodyKind {
    ROSTER_KOFN,
    AUTHORIZED_SUBMITTER
}

enum Acceptance {
    ON_CHAIN_TALLY,
    SIGNED_BALLOTS,
    AUTHORIZED_SUBMITTER
}

enum Combinator {
    BODY,
    ALL,
    ANY,
    KOFM,
    VETO
}

enum VetoSilence {
    PASS_THROUGH,
    REQUIRE_CLEARANCE
}

enum AppealStanding {
    ANYONE,
    CONSUMER_OR_FILER
}

enum AppealMode {
    PRESERVE_UNLESS_OVERTURNED,
    REQUIRE_FRESH_DECISION
}

enum AcceptanceMode {
    CONSUMER_FILED,
    STANDING_ACCEPTANCE,
    POST_ACK
}

enum EffectClass {
    Advisory,
    Binding
}

enum ProcedureState {
    None,
    Filed,
    Deciding,
    Provisional,
    Final,
    Withdrawn
}

enum OutcomeType {
    None,
    Decided,
    NoDecision
}

enum NodeStatus {
    Pending,
    Yes,
    No,
    NoDecision
}

enum Reason {
    NONE,
    QUORUM_NOT_MET,
    SUBMITTER_SILENT,
    VETOED,
    NO_CLEARANCE,
    NOT_REACHED,
    TOTAL_TIMEOUT,
    NO_ACCEPTANCE
}

enum EnactmentStatus {
    NotEnacted,
    Enacted,
    Failed
}

/// @dev A roster that decides by `k` approvals, or one submitter. It has `window` seconds from the start of a round.
struct BodySpec {
    BodyKind kind;
    Acceptance acceptance;
    address[] members;
    uint32 k;
    uint64 window;
}

/// @dev BODY uses `body`. ALL and ANY use `children`, and KOFM also `k`. VETO uses `target`, `vetoBody` and `silence`.
/// Unused fields still change the policy's id, so leave them zero.
struct Node {
    Combinator op;
    uint32 body;
    uint32 k;
    uint32 target;
    uint32 vetoBody;
    VetoSilence silence;
    uint32[] children;
}

/// @dev `nodes` form a tree under node 0. `appealable` is a mask: 1 for Yes and No, 2 for NoDecision.
/// A zero `ackWindow` rules out POST_ACK filings.
struct PolicySpec {
    bytes32 family;
    uint32 version;
    bytes32 previous;
    address updateAuthority;
    BodySpec[] bodies;
    Node[] nodes;
    uint32 maxAppeals;
    uint64 appealWindow;
    uint8 appealable;
    AppealStanding appealStanding;
    AppealMode appealMode;
    uint64 maxTotalDuration;
    uint64 ackWindow;
    bool allowAdvisory;
    bytes32 descriptorHash;
}

struct Timing {
    uint32 maxAppeals;
    uint64 appealWindow;
    uint8 appealable;
    AppealStanding appealStanding;
    AppealMode appealMode;
    uint64 maxTotalDuration;
    uint64 ackWindow;
    bool allowAdvisory;
    uint64 roundDuration;
}

struct Subject {
    uint256 chainId;
    address target;
    uint256 id;
    bytes32 dataHash;
}

/// @dev A zero `consumerDeadline` sets no deadline.
struct IssueInput {
    bytes32 policyId;
    AcceptanceMode mode;
    bytes32 acceptanceId;
    address consumer;
    Subject subject;
    bytes32 question;
    bytes32 effectYes;
    bytes32 effectNo;
    bytes32 disposition;
    bytes32 obligationId;
    uint64 consumerDeadline;
}

/// @dev A zero or empty `subjectTarget`, `question`, `filers` or `validUntil` restricts nothing.
/// With a zero `obligationId`, each subject is an obligation of its own.
struct StandingAcceptanceInput {
    bytes32 policyId;
    address subjectTarget;
    bytes32 question;
    address[] filers;
    bytes32 effectYes;
    bytes32 effectNo;
    bytes32 disposition;
    bytes32 obligationId;
    uint64 validUntil;
}

/// @dev The fields from `outcomeType` on are zero until the issue is Final.
struct Issue {
    bytes32 policyId;
    AcceptanceMode mode;
    EffectClass effectClass;
    ProcedureState state;
    address filer;
    address consumer;
    bytes32 acceptanceId;
    Subject subject;
    bytes32 question;
    bytes32 effectYes;
    bytes32 effectNo;
    bytes32 disposition;
    bytes32 obligationId;
    bytes32 obligationKey;
    uint64 filedAt;
    uint64 admittedAt;
    uint64 consumerDeadline;
    uint64 hardDeadline;
    uint64 finalAt;
    uint32 roundCount;
    OutcomeType outcomeType;
    bool outcomeYes;
    Reason reason;
    uint32 sourceRound;
    uint64 decidedAt;
}

struct RoundState {
    uint64 startedAt;
    uint64 deadline;
    bool settled;
    NodeStatus status;
    Reason reason;
    uint64 at;
    uint64 appealOpenUntil;
}

/// @dev A roster fills `yes` and `no`. A submitter's report sets `submitted`, and its status is `submitted_`.
struct BodyState {
    uint32 yes;
    uint32 no;
    bool submitted;
    NodeStatus submitted_;
    uint64 decidedAt;
}

struct Enactment {
    EnactmentStatus status;
    address reporter;
    bytes32 ref;
    uint64 at;
}

struct Result {
    ProcedureState state;
    OutcomeType outcomeType;
    bool outcomeYes;
    Reason reason;
    uint64 decidedAt;
    uint64 finalAt;
    bytes32 policyId;
    uint32 roundCount;
    uint32 sourceRound;
    EffectClass effectClass;
    address consumer;
    bytes32 effectYes;
    bytes32 effectNo;
    bytes32 disposition;
    bytes32 obligationId;
    bool adoptedFromEarlierRound;
}
