// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {
    AcceptanceMode,
    EnactmentStatus,
    IssueInput,
    OutcomeType,
    ProcedureState,
    Result,
    Subject
} from "../../decisions/ACDFTypes.sol";
import {IACDFPolicyRegistry} from "../../decisions/IACDFPolicyRegistry.sol";
import {IACDFRegistry} from "../../decisions/IACDFRegistry.sol";
import {JudgmentSource, Value} from "../ADRFTypes.sol";
import {IADRFDisputeRegistry} from "../interfaces/IADRFDisputeRegistry.sol";
import {IADRFJudgmentMethod} from "../interfaces/IADRFMethods.sol";

/// @notice Has a dispute's JUDGED question decided by an ERC-8436 panel. Its `params` is that panel's policy id.
/// A vote for yes says that the proposition is true.
contract ADRFACDFBridge is IADRFJudgmentMethod {
    struct Link {
        bytes32 caseId;
        uint32 subQuestion;
        bool imported;
    }

    bytes32 public constant QUESTION = keccak256("adrf:judgment/v1");
    bytes32 public constant EFFECT_TRUE = keccak256("adrf:finding/TRUE");
    bytes32 public constant EFFECT_FALSE = keccak256("adrf:finding/FALSE");
    bytes32 public constant DISPOSITION_UNDETERMINED = keccak256("adrf:finding/UNDETERMINED");

    IADRFDisputeRegistry public immutable adrf;
    IACDFRegistry public immutable acdf;
    IACDFPolicyRegistry public immutable acdfPolicies;

    mapping(bytes32 key => bytes32 issueId) private _issues;
    mapping(bytes32 issueId => Link) private _links;

    event IssueOpened(
        bytes32 indexed caseId,
        uint32 indexed subQuestion,
        bytes32 indexed issueId,
        bytes32 acdfPolicyId
    );
    event ResultImported(
        bytes32 indexed caseId,
        uint32 indexed subQuestion,
        bytes32 indexed issueId,
        Value value,
        uint32 sourceRound,
        uint32 roundCount,
        bool adoptedFromEarlierRound
    );

    error Bridge_AlreadyImported(bytes32 issueId);
    error Bridge_AlreadyOpened(bytes32 caseId, uint32 subQuestion);
    error Bridge_NotFinal(bytes32 issueId);
    error Bridge_NotOpened(bytes32 caseId, uint32 subQuestion);
    error Bridge_NotRegistry(address caller);
    error Bridge_ReviewUnavailable(bytes32 issueId);

    constructor(IADRFDisputeRegistry adrf_, IACDFRegistry acdf_) {
        adrf = adrf_;
        acdf = acdf_;
        acdfPolicies = acdf_.policies();
    }

    /// @return handle The issue's id.
    function open(
        bytes32 caseId,
        uint32 subQuestion,
        bytes32 proposition,
        bytes32 params,
        uint64 deadline
    ) external returns (bytes32 handle) {
        _checkRegistry();
        bytes32 key = _keyOf(caseId, subQuestion);
        if (_issues[key] != 0) revert Bridge_AlreadyOpened(caseId, subQuestion);

        handle = acdf.file(
            IssueInput({
                policyId: params,
                mode: AcceptanceMode.CONSUMER_FILED,
                acceptanceId: 0,
                consumer: address(this),
                subject: Subject(block.chainid, msg.sender, uint256(caseId), proposition),
                question: _keyOf(QUESTION, subQuestion),
                effectYes: EFFECT_TRUE,
                effectNo: EFFECT_FALSE,
                disposition: DISPOSITION_UNDETERMINED,
                obligationId: key,
                consumerDeadline: deadline
            })
        );
        _issues[key] = handle;
        _links[handle].caseId = caseId;
        _links[handle].subQuestion = subQuestion;

        emit IssueOpened(caseId, subQuestion, handle, params);
    }

    /// @notice Carries the panel's final result into the case. Anyone may, and someone must before the case's
    /// decision deadline, or the result is lost.
    function importResult(bytes32 caseId, uint32 subQuestion) external {
        bytes32 issueId = _openedIssue(caseId, subQuestion);
        Link storage link = _links[issueId];
        if (link.imported) revert Bridge_AlreadyImported(issueId);
        Result memory result = acdf.getResult(issueId);
        if (result.state != ProcedureState.Final) revert Bridge_NotFinal(issueId);

        link.imported = true;
        Value value = Value.UNDETERMINED;
        if (result.outcomeType == OutcomeType.Decided) value = result.outcomeYes ? Value.TRUE : Value.FALSE;
        emit ResultImported(
            caseId,
            subQuestion,
            issueId,
            value,
            result.sourceRound,
            result.roundCount,
            result.adoptedFromEarlierRound
        );

        JudgmentSource memory source = JudgmentSource({
            registry: address(acdf),
            issueId: issueId,
            policyId: result.policyId,
            sourceRound: result.sourceRound,
            roundCount: result.roundCount,
            adoptedFromEarlierRound: result.adoptedFromEarlierRound,
            reason: uint8(result.reason)
        });
        adrf.recordJudgedFinding(caseId, subQuestion, value, keccak256(abi.encode(result)), source);
        if (value != Value.UNDETERMINED) {
            acdf.recordEnactment(
                issueId,
                result.outcomeYes ? EFFECT_TRUE : EFFECT_FALSE,
                EnactmentStatus.Enacted,
                caseId
            );
        }
    }

    /// @notice Always refuses. The panel's second look is its own appeal, before its result is final.
    function review(bytes32 caseId, uint32 subQuestion) external view {
        _checkRegistry();
        revert Bridge_ReviewUnavailable(_openedIssue(caseId, subQuestion));
    }

    /// @inheritdoc IADRFJudgmentMethod
    function maxDuration(bytes32 params) external view returns (uint64) {
        return acdfPolicies.policyExists(params) ? acdfPolicies.timingOf(params).maxTotalDuration : 0;
    }

    /// @param key `keccak256(abi.encode(caseId, subQuestion))`.
    function issueOf(bytes32 key) external view returns (bytes32) {
        return _issues[key];
    }

    function linkOf(bytes32 issueId) external view returns (bytes32 caseId, uint32 subQuestion, bool imported) {
        Link storage link = _links[issueId];
        return (link.caseId, link.subQuestion, link.imported);
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IADRFJudgmentMethod).interfaceId || interfaceId == type(IERC165).interfaceId;
    }

    function _checkRegistry() private view {
        if (msg.sender != address(adrf)) revert Bridge_NotRegistry(msg.sender);
    }

    function _openedIssue(bytes32 caseId, uint32 subQuestion) private view returns (bytes32 issueId) {
        issueId = _issues[_keyOf(caseId, subQuestion)];
        if (issueId == 0) revert Bridge_NotOpened(caseId, subQuestion);
    }

    function _keyOf(bytes32 scope, uint32 subQuestion) private pure returns (bytes32) {
        return keccak256(abi.encode(scope, subQuestion));
    }
}
