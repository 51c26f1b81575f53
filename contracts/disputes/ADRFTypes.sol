// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// @dev The one reading of results that this revision defines.
bytes32 constant RESULT_PROFILE_V1 = keccak256("adrf:result/v1");

// What a finding rests on, as bits. They are not ranked.
uint8 constant SUPPORT_SIGNED = 1;
uint8 constant SUPPORT_COMPUTED = 2;
uint8 constant SUPPORT_EVIDENCED = 4;
uint8 constant SUPPORT_JUDGED = 8;

enum QuestionType {
    FORMAL,
    EVIDENCED,
    JUDGED
}

enum Value {
    UNDETERMINED,
    TRUE,
    FALSE
}

enum AcceptanceMode {
    PRE_COMMIT,
    POST_DISPUTE
}

enum EffectClass {
    Advisory,
    Binding
}

enum EffectCategory {
    SUBSTANTIVE,
    PROCEDURAL_ECONOMIC
}

enum OnUndetermined {
    NOT_SUSTAINED,
    NO_DECISION
}

enum StandingMode {
    PARTIES,
    BENEFICIARIES,
    OPEN
}

enum SilenceRule {
    NONE,
    SUSTAIN,
    NOT_SUSTAIN
}

enum ReviewMode {
    PRESERVE_UNLESS_OVERTURNED,
    REQUIRE_FRESH_DECISION
}

enum ProcedureState {
    None,
    Filed,
    Admitted,
    Provisional,
    Final,
    NotAdmitted,
    Withdrawn,
    Expired
}

enum SubstantiveResult {
    None,
    Sustained,
    NotSustained,
    NoDecision
}

enum Reason {
    NONE,
    MISSING_ELEMENT,
    NO_BINDING_AUTHORITY,
    CLOCK_INCOMPATIBLE,
    DUPLICATE,
    PREMISE_NOT_ESTABLISHED,
    METHOD_UNDETERMINED,
    BURDEN_NOT_MET,
    TIMEOUT,
    REVIEW_LAPSED,
    ACCEPTANCE_LAPSED,
    SILENCE,
    PROCEDURE_FAILURE
}

enum EnactmentStatus {
    NotRequested,
    Pending,
    Enacted,
    Failed,
    Unknown
}

/// @notice The thing in dispute: item `id` of contract `target`, as it stood at `versionHash`.
struct ObjectRef {
    uint256 chainId;
    address target;
    uint256 id;
    bytes32 versionHash;
}

/// @notice Who answers one type of question about one kind of obligation (0 for every kind).
struct MethodBinding {
    uint8 obligationKind;
    QuestionType qType;
    address method;
    bytes32 params;
    OnUndetermined onUndetermined;
}

struct Effect {
    bytes32 id;
    EffectCategory category;
}

/// @notice A policy's timetable, in seconds. Every deadline includes its last second.
struct Track {
    uint64 filingWindow; // from the event
    uint64 acceptanceWindow; // from filing; 0 rules out POST_DISPUTE bindings
    uint64 evidenceWindow; // from the start of each round
    uint64 decisionWindow; // from the start of each round
    uint64 reviewWindow; // from the decision of a round
    uint32 maxReviews;
    uint8 reviewTypes; // bits: fact, evidence, rule application, conflict, procedure
    ReviewMode reviewMode;
    uint64 maxTotalDuration; // from admission
    uint64 enactmentMargin; // what the source must have left after the hard deadline
    bool optimistic;
    uint64 answerWindow; // from admission
    SilenceRule silenceRule;
}

struct PolicySpec {
    bytes32 family;
    uint32 version;
    bytes32 previous;
    address updateAuthority;
    bytes32 objectKind;
    MethodBinding[] methods;
    Effect[] effects;
    Track track;
    StandingMode standing;
    bytes32 resultProfile;
    bytes32 economicDeclaration;
    bytes32 descriptorHash;
}

struct BindingInput {
    bytes32 policyId;
    bytes32 scopeKey; // one object's key, or 0 for all of the source's
    AcceptanceMode mode;
    bytes32[] authorizedEffects;
    address[] executors; // who may report enactments besides the source
    address[] beneficiaries; // who may file besides the parties
    bool openChallenge; // anyone may file
    bool downgradeOnClock; // hear a late case as Advisory rather than refuse it
    uint64 validUntil; // 0 for ever
    bytes32 termsHash;
}

struct Binding {
    address source;
    bytes32 policyId;
    bytes32 scopeKey;
    AcceptanceMode mode;
    bool openChallenge;
    bool hasBeneficiaries;
    bool downgradeOnClock;
    bool revoked;
    uint64 validUntil;
    uint64 createdAt;
    bytes32 termsHash;
}

/// @notice What a source attests about one event.
struct EventInfo {
    bool known;
    uint64 eventAt;
    uint64 adoptionDeadline; // until when the source can still act on a ruling; 0 for ever
    bytes32 obligationRef;
    bytes32 normRef;
    uint64 normDeclaredAt;
    uint8 obligationKind;
}

/// @notice One question of a claim. It is asked only if each `dependsOn[i]` was found to be `requiredValues[i]`.
struct SubQuestionInput {
    bytes32 proposition;
    QuestionType qType;
    uint8 obligationKind;
    bytes32 inputsHash;
    uint32[] dependsOn;
    Value[] requiredValues;
}

/// @notice A claim succeeds when question `decisive` is found to be `supportsWhen`. `proposition` is only its title.
struct ClaimInput {
    ObjectRef object;
    bytes32 eventRef;
    bytes32 proposition;
    bytes32 normRef;
    bytes32 clause;
    uint8 obligationKind;
    address respondent;
    bytes32 actorRef;
    bytes32[] requestedEffects;
    bytes32 effectOnSustained;
    bytes32 effectOnNotSustained;
    bytes32 fallbackRef;
    bytes32 evidenceScopeHash;
    bytes32 documentHash;
    uint32 decisive;
    Value supportsWhen;
    SubQuestionInput[] subQuestions;
}

struct CaseHeader {
    bytes32 policyId;
    bytes32 bindingId;
    address source;
    EffectClass effectClass;
    ProcedureState state;
    address claimant;
    address respondent;
    bytes32 actorRef;
    ObjectRef object;
    bytes32 eventRef;
    bytes32 proposition;
    bytes32 normRef;
    bytes32 clause;
    uint8 obligationKind;
    bytes32 obligationRef;
    bytes32 exclusivityKey;
    bytes32 effectOnSustained;
    bytes32 effectOnNotSustained;
    bytes32 fallbackRef;
    bytes32 evidenceScopeHash;
    bytes32 documentHash;
    uint32 decisive;
    Value supportsWhen;
    uint32 subQuestionCount;
}

struct CaseClock {
    uint64 eventAt;
    uint64 filedAt;
    uint64 admittedAt;
    uint64 evidenceCloseAt;
    uint64 decisionDeadline;
    uint64 hardDeadline;
    uint64 reviewOpenUntil;
    uint64 answerDeadline;
    bool answered;
    uint32 roundCount;
    uint32 reviewsUsed;
}

struct SubQuestion {
    bytes32 proposition;
    QuestionType qType;
    uint8 obligationKind;
    bytes32 inputsHash;
    address method;
    bytes32 params;
    OnUndetermined onUndetermined;
    uint32[] dependsOn;
    Value[] requiredValues;
    bytes32 handle;
}

/// @notice Where a judged finding was made. `reason` is in the judging registry's own numbering.
struct JudgmentSource {
    address registry;
    bytes32 issueId;
    bytes32 policyId;
    uint32 sourceRound;
    uint32 roundCount;
    bool adoptedFromEarlierRound;
    uint8 reason;
}

struct Finding {
    bool resolved;
    Value value;
    uint8 supportKinds;
    bytes32 resultHash;
    address acceptedBy;
    Reason reason;
    uint32 round;
    uint64 at;
    JudgmentSource source;
}

struct RoundRecord {
    SubstantiveResult result;
    Reason reason;
    uint64 at;
    bool bySilence;
    uint8 supportKinds;
    Value decisiveValue;
    JudgmentSource judgment;
}

/// @notice The end of a case. `reason` is why the result is what it is; `closure` is how the case came to an end.
struct Ruling {
    ProcedureState state;
    SubstantiveResult result;
    EffectClass effectClass;
    Reason reason;
    Reason closure;
    uint64 decidedAt;
    uint64 finalAt;
    uint32 roundCount;
    uint32 sourceRound;
    bool adoptedFromEarlierRound;
    bool bySilence;
    uint8 supportKinds;
    bytes32 allowedEffect;
    bytes32 fallbackRef;
    bytes32 policyId;
    bytes32 bindingId;
    address source;
    bytes32 proposition;
    JudgmentSource judgment;
}

struct Enactment {
    EnactmentStatus status;
    address reporter;
    bytes32 ref;
    uint64 at;
}
