// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {
    BodySpec,
    EnactmentStatus,
    IssueInput,
    Node,
    OutcomeType,
    PolicySpec,
    ProcedureState
} from "../../decisions/ACDFTypes.sol";
import {IACDFPolicyRegistry} from "../../decisions/IACDFPolicyRegistry.sol";
import {IACDFRegistry} from "../../decisions/IACDFRegistry.sol";
import {CodePointer, CodeStore} from "../../lib/CodeStore.sol";
import {ISwarmMembership} from "../interfaces/ISwarmMembership.sol";
import {AuthorityKind, DecisionPoint, LifecycleState, MemberStatus} from "../interfaces/SwarmTypes.sol";
import {DecisionPoints} from "./DecisionPoints.sol";
import {ISwarmReads} from "./ISwarmReads.sol";
import {SwarmWords} from "./SwarmWords.sol";

/// @notice ERC-8436's `getResult`, cut down to the leading fields of its answer.
interface ISwarmVerdicts {
    function getResult(
        bytes32 issueId
    )
        external
        view
        returns (ProcedureState state, OutcomeType outcomeType, bool outcomeYes, uint256, uint256, uint256 finalAt);
}

/// @notice Holds decision points for swarms, and uses each as the members of one role vote under ERC-8436.
/// @dev A proposal is the exact call to the swarm registry. Its voters are the role's active members when it opens.
/// They vote with `castBallot(issueId, 1, 0, approve)`, and `settleRound` is final at once.
contract SwarmDecisionAdapter is IERC165 {
    using SwarmWords for uint256[24];

    /// @dev One slot. The swarm is the call's first argument.
    struct Proposal {
        CodePointer call;
        DecisionPoint point;
        bool enacted;
        uint32 charterVersion;
        uint32 commitmentVersion;
        uint16 phase;
    }

    bytes32 public constant EFFECT_YES = keccak256("sai.enact");
    bytes32 public constant EFFECT_NO = keccak256("sai.refuse");
    bytes32 public constant DISPOSITION = keccak256("sai.status-quo");
    bytes32 public constant DESCRIPTOR = keccak256("sai.decision-adapter.v1");

    /// @dev An approval that nobody acted on must not lie in wait for a roster that never voted on it.
    uint256 private constant APPROVAL_LIFETIME = 30 days;

    ISwarmReads public immutable swarms;
    IACDFRegistry public immutable decisions;
    IACDFPolicyRegistry public immutable policies;
    bytes32 public immutable decidingRole;
    uint32 public immutable kNumerator;
    uint32 public immutable kDenominator;
    /// @notice Seconds to vote.
    uint64 public immutable window;
    /// @notice Seconds kept free, before a swarm's deadline, to execute the result.
    uint64 public immutable margin;

    mapping(bytes32 issueId => Proposal) private _proposals;
    mapping(bytes32 standardFamily => bytes32 family) private _families;

    event ProposalOpened(
        bytes32 indexed issueId,
        bytes32 indexed swarmId,
        DecisionPoint indexed decisionPoint,
        bytes32 policyId,
        bytes call,
        uint64 consumerDeadline
    );
    event ProposalEnacted(bytes32 indexed issueId, bytes32 indexed effectId);
    event ProposalEnactmentFailed(bytes32 indexed issueId, bytes32 indexed effectId, bytes reason);

    error SAIDecisionZeroAddress();
    error SAIDecisionBadThreshold(uint32 kNumerator, uint32 kDenominator);
    error SAIDecisionZeroWindow();
    error SAIDecisionNotAuthority();
    error SAIDecisionCallNotAllowed();
    error SAIDecisionOtherSwarm();
    error SAIDecisionRosterIncomplete(uint256 activeMembers);
    error SAIDecisionNotDecidingMember(address account);
    error SAIDecisionNoExecutionWindow(uint256 limit);
    error SAIDecisionUnknownIssue();
    error SAIDecisionAlreadyEnacted();
    error SAIDecisionNotFinal();
    error SAIDecisionNoDecision();
    error SAIDecisionApprovalLapsed();
    error SAIDecisionCommitmentsChanged();
    error SAIDecisionPhaseChanged();
    error SAIDecisionCharterChanged();
    error SAIDecisionOutOfGas();

    /// @dev A proposal passes with `kNumerator / kDenominator` of its voters, rounded up.
    constructor(
        ISwarmReads swarms_,
        IACDFRegistry decisions_,
        bytes32 decidingRole_,
        uint32 kNumerator_,
        uint32 kDenominator_,
        uint64 window_,
        uint64 margin_
    ) {
        require(address(swarms_) != address(0) && address(decisions_) != address(0), SAIDecisionZeroAddress());
        require(kNumerator_ != 0 && kNumerator_ <= kDenominator_, SAIDecisionBadThreshold(kNumerator_, kDenominator_));
        require(window_ != 0, SAIDecisionZeroWindow());
        swarms = swarms_;
        decisions = decisions_;
        policies = IACDFPolicyRegistry(address(decisions_.policies()));
        decidingRole = decidingRole_;
        kNumerator = kNumerator_;
        kDenominator = kDenominator_;
        window = window_;
        margin = margin_;
    }

    /// @notice Anyone puts a call to the vote.
    /// @param roster Every active member of the deciding role, once. The policy registry refuses a repeat.
    function open(
        bytes32 swarmId,
        DecisionPoint dp,
        bytes memory call,
        address[] memory roster
    ) external returns (bytes32 issueId) {
        (AuthorityKind kind, address holder) = swarms.authorityOf(swarmId, dp);
        require(kind == AuthorityKind.ADDRESS && holder == address(this), SAIDecisionNotAuthority());
        require(call.length >= 36 && allowed(dp, bytes4(call)), SAIDecisionCallNotAllowed());
        require(_argument(call, 0) == swarmId, SAIDecisionOtherSwarm());
        _checkRemoval(swarmId, dp, call);
        _checkRoster(swarmId, roster);
        uint256[24] memory swarm = _swarm(swarmId);

        IssueInput memory issue;
        issue.consumerDeadline = _deadline(swarmId, swarm);
        issue.policyId = _registerPolicy(swarmId, dp, roster);
        issue.consumer = address(this);
        issue.subject.chainId = block.chainid;
        issue.subject.target = address(swarms);
        issue.subject.id = uint256(swarmId);
        issue.subject.dataHash = keccak256(abi.encode(dp, call, swarm.charterVersion(), swarm.phase()));
        issue.question = questionOf(dp);
        issue.effectYes = EFFECT_YES;
        issue.effectNo = EFFECT_NO;
        issue.disposition = DISPOSITION;
        issue.obligationId = keccak256(abi.encode(swarmId, dp, call, swarm.phase()));
        issueId = decisions.file(issue);

        _proposals[issueId] = Proposal(
            CodeStore.write(call),
            dp,
            false,
            swarm.charterVersion(),
            swarm.commitmentVersion(),
            uint16(swarm.phase())
        );
        emit ProposalOpened(issueId, swarmId, dp, issue.policyId, call, issue.consumerDeadline);
    }

    /// @notice Anyone carries out a final result. A No is only logged.
    /// @dev If the swarm registry refuses a Yes, this still succeeds: the failure is logged and can be retried.
    function execute(bytes32 issueId) external {
        Proposal storage proposal = _proposals[issueId];
        require(!proposal.call.isEmpty(), SAIDecisionUnknownIssue());
        require(!proposal.enacted, SAIDecisionAlreadyEnacted());
        (ProcedureState state, OutcomeType outcome, bool approved, , , uint256 finalAt) = ISwarmVerdicts(
            address(decisions)
        ).getResult(issueId);
        require(state == ProcedureState.Final, SAIDecisionNotFinal());
        require(outcome == OutcomeType.Decided, SAIDecisionNoDecision());

        (bytes32 effectId, bytes32 ref, bool done) = (EFFECT_NO, bytes32(0), true);
        bytes memory refusal;
        if (approved) {
            require(block.timestamp - finalAt <= APPROVAL_LIFETIME, SAIDecisionApprovalLapsed());
            (done, refusal) = _perform(proposal);
            (effectId, ref) = (EFFECT_YES, done ? bytes32(uint256(uint160(msg.sender))) : keccak256(refusal));
        }

        proposal.enacted = done;
        decisions.recordEnactment(issueId, effectId, done ? EnactmentStatus.Enacted : EnactmentStatus.Failed, ref);
        if (done) emit ProposalEnacted(issueId, effectId);
        else emit ProposalEnactmentFailed(issueId, effectId, refusal);
    }

    function proposalOf(
        bytes32 issueId
    )
        external
        view
        returns (
            bool exists,
            bool enacted,
            bytes32 swarmId,
            DecisionPoint decisionPoint,
            uint32 charterVersion,
            uint32 commitmentVersion,
            uint32 phase,
            bytes memory call
        )
    {
        Proposal storage p = _proposals[issueId];
        call = p.call.read();
        return (
            call.length != 0,
            p.enacted,
            _argument(call, 0),
            p.point,
            p.charterVersion,
            p.commitmentVersion,
            p.phase,
            call
        );
    }

    function familyVersion(bytes32 family) external view returns (uint32 version) {
        (, version) = _latest(family);
    }

    function familyLatest(bytes32 family) external view returns (bytes32 policyId) {
        (policyId, ) = _latest(family);
    }

    /// @notice The policy family of one swarm's decision point: the standard one, unless a stranger took that first.
    function familyOf(bytes32 swarmId, DecisionPoint dp) external view returns (bytes32) {
        bytes32 standard = _standardFamily(swarmId, dp);
        return _families[standard] == 0 ? standard : _families[standard];
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IERC165).interfaceId;
    }

    function questionOf(DecisionPoint dp) public pure returns (bytes32) {
        return DecisionPoints.question(dp);
    }

    function allowed(DecisionPoint dp, bytes4 selector) public pure returns (bool) {
        return DecisionPoints.allows(dp, selector);
    }

    /// @dev Registers the roster as the next version in the family of this swarm and point.
    function _registerPolicy(bytes32 swarmId, DecisionPoint dp, address[] memory roster) private returns (bytes32) {
        PolicySpec memory policy;
        bytes32 standard = _standardFamily(swarmId, dp);
        policy.family = _families[standard];
        if (policy.family == 0) {
            // The standard name can be foreseen and registered first. One salted with the last block cannot for long.
            (bytes32 taken, ) = _latest(standard);
            policy.family = taken == 0 ? standard : standard ^ blockhash(block.number - 1);
            _families[standard] = policy.family;
        } else {
            (policy.previous, policy.version) = _latest(policy.family);
        }

        // What is left at zero means: an on-chain tally by a roster, under one BODY node, with no appeal.
        ++policy.version;
        policy.updateAuthority = address(this);
        policy.maxTotalDuration = window;
        policy.descriptorHash = DESCRIPTOR;
        policy.nodes = new Node[](1);
        policy.bodies = new BodySpec[](1);
        BodySpec memory body = policy.bodies[0];
        body.members = roster;
        body.window = policy.maxTotalDuration;
        body.k = uint32((roster.length * kNumerator - 1) / kDenominator + 1);
        return policies.registerPolicy(policy);
    }

    function _perform(Proposal storage proposal) private returns (bool done, bytes memory refusal) {
        bytes memory call = proposal.call.read();
        bytes32 swarmId = _argument(call, 0);
        uint256[24] memory swarm = _swarm(swarmId);
        require(swarm.commitmentVersion() == proposal.commitmentVersion, SAIDecisionCommitmentsChanged());
        require(swarm.phase() == proposal.phase, SAIDecisionPhaseChanged());
        // An amendment was written against one charter, and would undo any that came after it.
        require(
            proposal.point != DecisionPoint.AMEND || swarm.charterVersion() == proposal.charterVersion,
            SAIDecisionCharterChanged()
        );
        _checkRemoval(swarmId, proposal.point, call);

        uint256 gasBefore = gasleft();
        (done, refusal) = address(swarms).call(call);
        require(done || gasleft() > gasBefore / 8, SAIDecisionOutOfGas());
    }

    /// @dev ADMIT removes only candidates, and REMOVE only members.
    function _checkRemoval(bytes32 swarmId, DecisionPoint dp, bytes memory call) private view {
        if (bytes4(call) != ISwarmMembership.remove.selector) return;

        (, MemberStatus status) = _member(swarmId, address(uint160(uint256(_argument(call, 1)))));
        require((status == MemberStatus.CANDIDATE) == (dp == DecisionPoint.ADMIT), SAIDecisionCallNotAllowed());
    }

    function _checkRoster(bytes32 swarmId, address[] memory roster) private view {
        bytes32 role = decidingRole;
        uint256 active = swarms.roleCount(swarmId, role);
        require(active != 0 && roster.length == active, SAIDecisionRosterIncomplete(active));
        for (uint256 i; i < roster.length; ++i) {
            address voter = roster[i];
            (bytes32 roleId, MemberStatus status) = _member(swarmId, voter);
            require(roleId == role && status == MemberStatus.ACTIVE, SAIDecisionNotDecidingMember(voter));
        }
    }

    /// @dev The nearer of the hard deadline and the end of the input window, less the margin; zero with neither.
    function _deadline(bytes32 swarmId, uint256[24] memory swarm) private view returns (uint64) {
        // The hard deadline has no hold on a swarm that concluded, which may still have to vote on its dissolution.
        uint256 limit = swarm.isIn(LifecycleState.CONCLUDING) ? 0 : swarms.hardDeadlineOf(swarmId);
        // Every term fits 64 bits, and so does any limit.
        unchecked {
            if (swarm.isIn(LifecycleState.ACTIVE)) {
                (, , , , , , uint256 inputWindow) = swarms.phaseSpecOf(swarmId, swarm.phase());
                uint256 inputEnd = swarm.phaseStartedAt() + inputWindow;
                if (inputEnd > block.timestamp && (limit == 0 || inputEnd < limit)) limit = inputEnd;
            }
            if (limit == 0) return 0;

            require(limit > block.timestamp + margin + window, SAIDecisionNoExecutionWindow(limit));
            return uint64(limit - margin);
        }
    }

    function _swarm(bytes32 swarmId) private view returns (uint256[24] memory) {
        return swarms.getSwarm(swarmId);
    }

    function _member(bytes32 swarmId, address account) private view returns (bytes32 roleId, MemberStatus status) {
        return swarms.getMember(swarmId, account);
    }

    function _latest(bytes32 family) private view returns (bytes32 policyId, uint32 version) {
        return policies.familyLatest(family);
    }

    function _standardFamily(bytes32 swarmId, DecisionPoint dp) private view returns (bytes32) {
        return keccak256(abi.encode(address(this), swarmId, dp));
    }

    /// @dev One word of a call's arguments; zero past its end.
    function _argument(bytes memory data, uint256 index) private pure returns (bytes32 word) {
        assembly ("memory-safe") {
            // The word ends at this byte of the data, so it begins this far after the length word.
            let end := add(36, mul(index, 32))
            if iszero(lt(mload(data), end)) {
                word := mload(add(data, end))
            }
        }
    }
}
