// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer} from "../lib/CodeStore.sol";
import {ACDFPolicies, Policy} from "./ACDFPolicies.sol";
import {BodyKind, BodySpec, BodyState, Combinator, Node, NodeStatus, Reason, VetoSilence} from "./ACDFTypes.sol";

/// @dev The first five fields share a slot, so settling a round rewrites the slot that opening it paid for.
struct Round {
    CodePointer policyCode;
    uint40 startedAt;
    // These three stay zero until the round is settled.
    NodeStatus status;
    Reason reason;
    uint40 formedAt;
    // Settled by the hard deadline, and so without an appeal window.
    bool cutOff;
    mapping(uint256 body => mapping(uint256 page => Tally)) tallies;
}

/// @dev Page 0 holds a body's whole count. A roster too large for its `voted` bits continues them on later pages.
struct Tally {
    uint16 yes;
    uint16 no;
    NodeStatus status;
    uint40 decidedAt;
    uint160 voted;
}

/// @dev What a body or node has decided, and since when. All zeros while Pending.
struct Verdict {
    NodeStatus status;
    Reason reason;
    uint64 formedAt;
}

using ACDFRounds for Round global;

/// @notice One round of an issue: what each body has said, and what the policy's tree makes of it.
library ACDFRounds {
    uint256 private constant SEATS_PER_PAGE = 160;

    error ACDFBodyWindowClosed(uint256 body, uint256 closedAt);
    error ACDFNotMember(uint256 body, address voter);
    error ACDFAlreadyVoted(uint256 body, address voter);
    error ACDFBodyDecided(uint256 body);

    function open(Round storage round, CodePointer policyCode) internal {
        round.policyCode = policyCode;
        round.startedAt = uint40(block.timestamp);
    }

    function policy(Round storage round) internal view returns (Policy memory) {
        return ACDFPolicies.load(round.policyCode);
    }

    function countBallot(
        Round storage round,
        uint256 body,
        BodySpec memory spec,
        address voter,
        bool approve
    ) internal {
        Tally storage tally = _openTally(round, body, spec);
        (Tally storage page, uint160 seat) = _seatOf(round, body, spec, voter);
        require(seat != 0, ACDFNotMember(body, voter));
        require(page.voted & seat == 0, ACDFAlreadyVoted(body, voter));
        require(tally.status == NodeStatus.Pending, ACDFBodyDecided(body));

        page.voted |= seat;
        if (approve) {
            if (++tally.yes == spec.k) _decide(tally, NodeStatus.Yes);
        } else if (++tally.no > spec.members.length - spec.k) {
            _decide(tally, NodeStatus.No);
        }
    }

    function recordReport(Round storage round, uint256 body, BodySpec memory spec, NodeStatus status) internal {
        Tally storage tally = _openTally(round, body, spec);
        require(tally.status == NodeStatus.Pending, ACDFBodyDecided(body));
        _decide(tally, status);
    }

    function hasVoted(Round storage round, uint256 body, address voter) internal view returns (bool) {
        Policy memory rules = round.policy();
        if (body >= rules.bodyCount) return false;

        (Tally storage page, uint160 seat) = _seatOf(round, body, rules.body(body), voter);
        return page.voted & seat != 0;
    }

    function bodyState(Round storage round, uint256 body) internal view returns (BodyState memory state) {
        Tally storage tally = round.tallies[body][0];
        (state.yes, state.no, state.decidedAt) = (tally.yes, tally.no, tally.decidedAt);
        // Only a submitter's report decides a body without ballots.
        if (state.yes == 0 && state.no == 0) state.submitted_ = tally.status;
        state.submitted = state.submitted_ != NodeStatus.Pending;
    }

    function bodyVerdict(
        Round storage round,
        Policy memory rules,
        uint256 body
    ) internal view returns (Verdict memory verdict) {
        Tally storage tally = round.tallies[body][0];
        if (tally.status != NodeStatus.Pending) return Verdict(tally.status, Reason.NONE, tally.decidedAt);

        BodySpec memory spec = rules.body(body);
        uint64 closesAt = round.startedAt + spec.window;
        if (block.timestamp <= closesAt) return verdict;

        Reason reason = spec.kind == BodyKind.ROSTER_KOFN ? Reason.QUORUM_NOT_MET : Reason.SUBMITTER_SILENT;
        return Verdict(NodeStatus.NoDecision, reason, closesAt);
    }

    /// @dev A node points only at later ones, so going backwards finds every child ready, without recursion.
    function nodeVerdict(
        Round storage round,
        Policy memory rules,
        uint256 index
    ) internal view returns (Verdict memory) {
        require(index < rules.nodeCount, ACDFPolicies.ACDFUnknownNode(index, rules.nodeCount));

        Verdict[] memory verdicts = new Verdict[](rules.nodeCount);
        for (uint256 i = rules.nodeCount; i > index;) {
            Node memory node = rules.node(--i);
            if (node.op == Combinator.BODY) {
                verdicts[i] = round.bodyVerdict(rules, node.body);
            } else if (node.op == Combinator.VETO) {
                verdicts[i] = _underVeto(verdicts[node.target], round.bodyVerdict(rules, node.vetoBody), node.silence);
            } else {
                verdicts[i] = _combine(node, verdicts);
            }
        }
        return verdicts[index];
    }

    /// @dev The veto body's Yes is the veto, and its No is clearance.
    function _underVeto(
        Verdict memory target,
        Verdict memory veto,
        VetoSilence silence
    ) private pure returns (Verdict memory) {
        if (veto.status == NodeStatus.Pending) return veto;
        if (veto.status == NodeStatus.Yes) return Verdict(NodeStatus.No, Reason.VETOED, veto.formedAt);
        if (veto.status == NodeStatus.NoDecision && silence == VetoSilence.REQUIRE_CLEARANCE) {
            return Verdict(NodeStatus.NoDecision, Reason.NO_CLEARANCE, veto.formedAt);
        }
        if (target.status == NodeStatus.Pending || target.formedAt >= veto.formedAt) return target;
        return Verdict(target.status, target.reason, veto.formedAt);
    }

    function _combine(Node memory node, Verdict[] memory verdicts) private pure returns (Verdict memory) {
        uint256 width = node.children.length;
        uint256 k =
            node.op == Combinator.KOFM
                ? node.k
                : node.op == Combinator.ALL
                    ? width
                    : 1;

        uint64 formedAt = _whenReached(node.children, verdicts, NodeStatus.Yes, k);
        if (formedAt != 0) return Verdict(NodeStatus.Yes, Reason.NONE, formedAt);

        formedAt = _whenReached(node.children, verdicts, NodeStatus.No, width - k + 1);
        if (formedAt != 0) return Verdict(NodeStatus.No, Reason.NONE, formedAt);

        for (uint256 i = 0; i < width; ++i) {
            Verdict memory child = verdicts[node.children[i]];
            if (child.status == NodeStatus.Pending) return child;
            if (child.formedAt > formedAt) formedAt = child.formedAt;
        }
        return Verdict(NodeStatus.NoDecision, Reason.NOT_REACHED, formedAt);
    }

    /// @dev The first instant at which `needed` children had `status`, or zero if there is none yet.
    function _whenReached(
        uint32[] memory children,
        Verdict[] memory verdicts,
        NodeStatus status,
        uint256 needed
    ) private pure returns (uint64) {
        uint64[] memory sorted = new uint64[](children.length);
        uint256 count;
        for (uint256 i = 0; i < children.length; ++i) {
            Verdict memory child = verdicts[children[i]];
            if (child.status != status) continue;

            uint256 place = count++;
            for (; place != 0 && sorted[place - 1] > child.formedAt; --place) sorted[place] = sorted[place - 1];
            sorted[place] = child.formedAt;
        }
        return sorted[needed - 1];
    }

    function _openTally(Round storage round, uint256 body, BodySpec memory spec) private view returns (Tally storage) {
        uint64 closesAt = round.startedAt + spec.window;
        require(block.timestamp <= closesAt, ACDFBodyWindowClosed(body, closesAt));
        return round.tallies[body][0];
    }

    /// @dev The page and the bit that record this voter's ballot. The bit is zero for someone not on the roster.
    function _seatOf(
        Round storage round,
        uint256 body,
        BodySpec memory spec,
        address voter
    ) private view returns (Tally storage page, uint160 seat) {
        uint256 index = 0;
        while (index < spec.members.length && spec.members[index] != voter) ++index;

        page = round.tallies[body][index / SEATS_PER_PAGE];
        if (index < spec.members.length) seat = uint160(1 << (index % SEATS_PER_PAGE));
    }

    function _decide(Tally storage tally, NodeStatus status) private {
        tally.status = status;
        tally.decidedAt = uint40(block.timestamp);
    }
}
