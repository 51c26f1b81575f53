// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @dev The role that stands for whoever forms a swarm. It may carry an eligibility module, but is never seated.
bytes32 constant INITIATOR_ROLE = keccak256("sai.role.initiator");

bytes32 constant PAYOFF = keccak256("sai.dimension.payoff");
bytes32 constant TOPOLOGY = keccak256("sai.dimension.topology");
bytes32 constant COORDINATION = keccak256("sai.dimension.coordination");

/// @notice Who may enter during a phase: anyone into a self-join role, only those admitted, or nobody.
enum Boundary {
    OPEN,
    GATED,
    CLOSED
}

/// @notice What entering a phase does to the roster: empties it, keeps it, or keeps those listed.
enum Admission {
    RECRUIT,
    INHERIT,
    SELECT
}

enum AuthorityKind {
    NONE,
    ADDRESS,
    ROLE,
    ANY_MEMBER,
    INITIATOR
}

/// @notice The sixteen powers over a swarm.
enum DecisionPoint {
    ACTIVATE,
    ABORT,
    SUSPEND,
    RESUME,
    ADVANCE,
    CONCLUDE,
    DISSOLVE,
    SUCCEED,
    ADMIT,
    REMOVE,
    REINSTATE,
    AMEND,
    ATTACH,
    DETACH,
    SET_ACCOUNT,
    REPRESENT
}

enum Activation {
    ROSTER_MET,
    AUTHORITY,
    BOTH
}

enum Contributions {
    DISABLED,
    MEMBERS,
    OPEN
}

enum ObjectiveKind {
    TERMINAL,
    MILESTONED,
    EXPLORATORY,
    STANDING
}

enum MilestoneStatus {
    PENDING,
    ACCEPTED,
    REJECTED
}

enum LifecycleState {
    NONE,
    FORMING,
    ACTIVE,
    SUSPENDED,
    CONCLUDING,
    DISSOLVED
}

enum OutcomeType {
    NONE,
    ACHIEVED,
    PARTIAL,
    FAILED,
    ABANDONED,
    SUPERSEDED
}

/// @notice Why a swarm is suspended or, later, why it concluded.
enum Reason {
    NONE,
    AUTHORITY,
    ACCEPTANCE,
    RECRUITMENT_EXPIRED,
    TIMEOUT,
    INACTIVITY,
    ROSTER_LOST,
    SUCCESSION
}

enum MemberStatus {
    NONE,
    CANDIDATE,
    ACTIVE,
    SUSPENDED,
    EXITED
}

enum SuspensionCause {
    NONE,
    AUTHORITY,
    INELIGIBLE
}

enum ExitReason {
    NONE,
    LEFT,
    REMOVED,
    INELIGIBLE,
    NOT_CARRIED,
    REPLACED,
    SWARM_DISSOLVED
}

/// @dev ADDRESS sets only `target`, ROLE only `roleId`, and the other kinds neither.
struct Authority {
    AuthorityKind kind;
    address target;
    bytes32 roleId;
}

/// @dev `min` counts active members; `max` (zero: no limit) also counts suspended ones and pending substitutes.
struct RoleSpec {
    bytes32 roleId;
    uint32 min;
    uint32 max;
    address eligibility;
    bool selfJoin;
}

/// @dev `payoff`, `topology` and `coordination` are registered terms. The registry checks them and never acts on them.
struct PhaseSpec {
    bytes32 name;
    bytes32 payoff;
    bytes32 topology;
    bytes32 coordination;
    Boundary boundary;
    Admission admission;
    uint64 inputWindow;
    bytes32 descriptorHash;
}

/// @notice A swarm's rules, which never change.
/// @dev `authorities` is indexed by DecisionPoint. Durations are seconds. Zero means "no limit" for `maxMembers`,
/// `maxDuration`, `inactivityTimeout` and a phase's `inputWindow`.
struct SwarmSpec {
    RoleSpec[] roles;
    PhaseSpec[] phases;
    Authority[] authorities;
    Activation activation;
    Contributions contributions;
    uint32 minMembers;
    uint32 maxMembers;
    uint64 recruitmentWindow;
    uint64 maxDuration;
    uint64 inactivityTimeout;
    uint64 ineligibleGrace;
    uint64 settlementWindow;
    uint64 amendmentExitWindow;
    bytes32 descriptorHash;
}

struct Origin {
    bytes32 kind;
    bytes32 ref;
}

struct ExternalRef {
    uint256 chainId;
    address target;
    uint256 id;
}

struct ObjectiveInput {
    bytes32 objectiveHash;
    ObjectiveKind kind;
    address acceptanceAuthority;
    ExternalRef obligation;
    uint32 milestoneCount;
}

/// @dev `version` is the charter version that last set `objectiveHash`. The registry never calls `obligation`.
struct Objective {
    bytes32 objectiveHash;
    uint32 version;
    ObjectiveKind kind;
    address acceptanceAuthority;
    ExternalRef obligation;
    uint32 milestoneCount;
    uint32 milestonesAccepted;
}

/// @dev `rosterPhase` is the last phase that redrew the roster. `charterURI` is a hint: trust only `charterHash`.
struct Swarm {
    bytes32 specHash;
    bytes32 charterHash;
    bytes32 commitmentHash;
    uint32 charterVersion;
    uint32 commitmentVersion;
    string charterURI;
    address initiator;
    Origin origin;
    bytes32 parentId;
    bytes32 predecessorId;
    bytes32 successorId;
    address account;
    LifecycleState state;
    OutcomeType outcome;
    Reason reason;
    bytes32 resultHash;
    uint32 phase;
    uint32 rosterPhase;
    uint64 revision;
    uint64 formedAt;
    uint64 activatedAt;
    uint64 phaseStartedAt;
    uint64 suspendedAt;
    uint64 concludedAt;
    uint64 dissolvedAt;
    uint64 lastAmendedAt;
    uint64 exitWindowUntil;
    uint64 lastActivity;
}

/// @dev `admitted` is the authority's side of an admission and `accepted` the member's.
struct Member {
    bytes32 roleId;
    MemberStatus status;
    SuspensionCause suspension;
    ExitReason exitReason;
    bool admitted;
    bool accepted;
    bool substituted;
    uint32 admittedPhase;
    uint32 carriedPhase;
    uint64 admittedAt;
    uint64 suspendedAt;
    uint64 exitedAt;
    uint64 lastActivity;
    bytes32 acceptedCharter;
    uint32 acceptedVersion;
    uint32 acceptedCommitment;
}

/// @dev `(chainId, target, id)` is an optional anchor. A zero `roleId` offers the resource to every role.
struct ResourceInput {
    bytes32 kind;
    uint256 chainId;
    address target;
    uint256 id;
    bytes32 digest;
    bytes32 digestKind;
    string uri;
    bytes32 roleId;
    address provider;
}

struct Resource {
    bytes32 kind;
    uint256 chainId;
    address target;
    uint256 id;
    bytes32 digest;
    bytes32 digestKind;
    string uri;
    bytes32 roleId;
    address provider;
    address attachedBy;
    uint64 attachedAt;
    bool detached;
}
