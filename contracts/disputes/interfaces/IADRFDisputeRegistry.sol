// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {
    Binding,
    BindingInput,
    CaseClock,
    CaseHeader,
    ClaimInput,
    Enactment,
    EnactmentStatus,
    Finding,
    JudgmentSource,
    ObjectRef,
    RoundRecord,
    Ruling,
    SubQuestion,
    Value
} from "../ADRFTypes.sol";
import {IADRFDisputeSignals} from "./IADRFDisputeSignals.sol";

/// @notice ERC-8471 cases, from filing to ruling. The registry holds no money and carries nothing out.
/// A call is open to anyone unless it says otherwise, and no case moves until someone makes the call.
/// Rounds count from 1 and questions from 0. Unknown ids read as zeros.
/// @dev The published interface id, 0xedc59c17, counts `supportsInterface`, so it is declared here.
interface IADRFDisputeRegistry is IADRFDisputeSignals {
    // Bindings

    /// @notice Commits the caller, an `IADRFObligationSource`, to a policy and to the effects that it will honour.
    function bind(BindingInput calldata input) external returns (bytes32 bindingId);

    /// @notice Ends a binding; for its source only. Under PRE_COMMIT, events up to now can still be disputed.
    function revokeBinding(bytes32 bindingId) external;

    function getBinding(bytes32 bindingId) external view returns (Binding memory);

    function isAuthorizedEffect(bytes32 bindingId, bytes32 effectId) external view returns (bool);

    /// @notice Whether the account may report enactments. The source always may.
    function isExecutor(bytes32 bindingId, address account) external view returns (bool);

    function isBeneficiary(bytes32 bindingId, address account) external view returns (bool);

    // Filing

    /// @notice Contests one event of a source. Under PRE_COMMIT the case is admitted at once; under POST_DISPUTE it
    /// waits for the respondent. One point of one obligation gets one binding hearing.
    function file(bytes32 bindingId, ClaimInput calldata claim) external returns (bytes32 caseId);

    /// @notice Asks for an opinion on the filer's own account of events. It can never lead to an effect.
    function fileAdvisory(
        bytes32 policyId,
        ClaimInput calldata claim,
        uint64 eventAt,
        uint64 normDeclaredAt
    ) external returns (bytes32 caseId);

    /// @notice Agrees to a hearing; for the respondent only, and only while the source could still act on the ruling.
    function accept(bytes32 caseId) external;

    function expireAcceptance(bytes32 caseId) external;

    /// @notice Takes back a case that is not yet admitted; for the claimant only.
    function withdraw(bytes32 caseId) external;

    // Findings

    /// @notice Logs a piece of evidence. Nothing on chain reads it.
    function submitEvidence(bytes32 caseId, uint32 subQuestion, bytes32 commitment, string calldata uri) external;

    /// @notice Has the verifier answer from the inputs that the claim committed to.
    /// An UNDETERMINED answer is refused while evidence may still arrive.
    function resolveFormal(bytes32 caseId, uint32 subQuestion, bytes calldata inputs) external;

    /// @notice Has the evidence rule answer. An UNDETERMINED answer is refused while evidence may still arrive.
    function resolveEvidenced(bytes32 caseId, uint32 subQuestion, bytes calldata bundle) external;

    /// @notice Puts a question to its judgment method, which has until the round's decision deadline.
    function openJudgment(bytes32 caseId, uint32 subQuestion) external;

    /// @notice Takes the answer to an opened question; for its judgment method only.
    function recordJudgedFinding(
        bytes32 caseId,
        uint32 subQuestion,
        Value value,
        bytes32 resultHash,
        JudgmentSource calldata source
    ) external;

    // Decisions

    /// @notice Contests an optimistic case, so that silence cannot decide it; for the respondent only.
    function answer(bytes32 caseId) external;

    /// @notice Decides the first round of an optimistic case that the respondent left unanswered.
    function applySilence(bytes32 caseId) external;

    /// @notice Decides the round from the finding on the decisive question.
    function decide(bytes32 caseId) external;

    /// @notice Decides a round whose time is up. A missing finding is UNDETERMINED, unless an evidence rule has one.
    function expireDecision(bytes32 caseId) external;

    /// @notice Starts a new round on these questions and all that rest on them; for the two parties only.
    function requestReview(bytes32 caseId, uint8 reviewType, uint32[] calldata subQuestions) external;

    /// @notice Closes a case whose review window has passed.
    function finalize(bytes32 caseId) external;

    /// @notice Closes a case that has outlived its hard deadline.
    function enforceDeadline(bytes32 caseId) external;

    // The record

    /// @notice Logs what became of an effect; for the binding's executors only. It is their word, and Enacted is final.
    function reportEnactment(bytes32 caseId, bytes32 effectId, EnactmentStatus status, bytes32 ref) external;

    /// @notice Logs a suspicion about an object. It opens no case and gives no standing.
    function reportLead(ObjectRef calldata object, bytes32 commitment, string calldata uri) external;

    function getCase(bytes32 caseId) external view returns (CaseHeader memory);

    function getClock(bytes32 caseId) external view returns (CaseClock memory);

    function getSubQuestion(bytes32 caseId, uint32 subQuestion) external view returns (SubQuestion memory);

    function getFinding(bytes32 caseId, uint32 subQuestion) external view returns (Finding memory);

    function getRound(bytes32 caseId, uint32 round) external view returns (RoundRecord memory);

    /// @notice The result is None until the case is Final or Expired, and never changes after that.
    function getRuling(bytes32 caseId) external view returns (Ruling memory);

    function getEnactment(bytes32 caseId, bytes32 effectId) external view returns (Enactment memory);

    function activeCaseOf(bytes32 exclusivityKey) external view returns (bytes32);

    function finalCaseOf(bytes32 exclusivityKey) external view returns (bytes32);

    function exclusivityKeyOf(
        address source,
        bytes32 obligationRef,
        bytes32 proposition
    ) external pure returns (bytes32);

    function objectKeyOf(ObjectRef calldata object) external pure returns (bytes32);

    function policies() external view returns (address);

    function clock() external view returns (uint48);

    function CLOCK_MODE() external view returns (string memory);

    function supportsInterface(bytes4 interfaceId) external view returns (bool);
}
