// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {TransientSlot} from "@openzeppelin/contracts/utils/TransientSlot.sol";
import {Acceptance, BodyKind, BodySpec, Combinator, Node, PolicySpec} from "./ACDFTypes.sol";

/// @notice What makes a policy well formed: sound bodies, one tree over all of them, and time for every round.
library ACDFValidation {
    using TransientSlot for *;

    uint256 private constant MAX_BODIES = 32;
    uint256 private constant MAX_NODES = 64;
    uint256 private constant MAX_TOTAL_DURATION = 2 ** 63 - 1;

    error ACDFBodyCountOutOfRange(uint256 count);
    error ACDFNodeCountOutOfRange(uint256 count);

    error ACDFZeroWindow(uint256 body);
    error ACDFEmptyRoster(uint256 body);
    error ACDFBadBodyThreshold(uint256 body, uint256 k);
    error ACDFSingleSubmitterRequired(uint256 body);
    error ACDFAcceptanceUnfitForBody(uint256 body);
    error ACDFZeroMember(uint256 body);
    error ACDFDuplicateMember(uint256 body, address member);

    error ACDFChildrenRequired(uint256 node);
    error ACDFChildrenNotAllowed(uint256 node);
    error ACDFBadNodeThreshold(uint256 node, uint256 k);
    error ACDFBadBodyReference(uint256 node, uint256 body);
    error ACDFBadNodeReference(uint256 node, uint256 child);
    error ACDFNodeReused(uint256 node);
    error ACDFNodeUnused(uint256 node);
    error ACDFBodyReused(uint256 body);
    error ACDFBodyUnused(uint256 body);
    error ACDFVetoBodyVotes(uint256 body);

    error ACDFZeroAppealWindow();
    error ACDFBadAppealableMask(uint256 mask);
    error ACDFTotalDurationTooShort(uint256 duration, uint256 minDuration);
    error ACDFTotalDurationTooLong(uint256 duration);

    /// @return roundDuration The longest window among the bodies.
    function validate(PolicySpec memory spec, bytes32 policyId) internal returns (uint64 roundDuration) {
        uint256 bodyCount = spec.bodies.length;
        uint256 nodeCount = spec.nodes.length;
        require(bodyCount != 0 && bodyCount <= MAX_BODIES, ACDFBodyCountOutOfRange(bodyCount));
        require(nodeCount != 0 && nodeCount <= MAX_NODES, ACDFNodeCountOutOfRange(nodeCount));

        for (uint256 i = 0; i < bodyCount; ++i) {
            BodySpec memory body = spec.bodies[i];
            _checkBody(body, i, policyId);
            if (body.window > roundDuration) roundDuration = body.window;
        }
        _checkTree(spec.nodes);
        _checkBodyRoles(spec.nodes, bodyCount);
        _checkTiming(spec, roundDuration);
    }

    function _checkBody(BodySpec memory body, uint256 index, bytes32 policyId) private {
        uint256 size = body.members.length;
        bool isRoster = body.kind == BodyKind.ROSTER_KOFN;

        require(body.window != 0, ACDFZeroWindow(index));
        require(isRoster != (body.acceptance == Acceptance.AUTHORIZED_SUBMITTER), ACDFAcceptanceUnfitForBody(index));
        if (isRoster) {
            require(size != 0, ACDFEmptyRoster(index));
            require(body.k != 0 && body.k <= size, ACDFBadBodyThreshold(index, body.k));
        } else {
            require(size == 1, ACDFSingleSubmitterRequired(index));
        }

        for (uint256 seat = 0; seat < size; ++seat) {
            address member = body.members[seat];
            require(member != address(0), ACDFZeroMember(index));

            // A policy id is registered only once, so these marks need no clearing.
            TransientSlot.BooleanSlot seen = keccak256(abi.encode(policyId, index, member)).asBoolean();
            require(!seen.tload(), ACDFDuplicateMember(index, member));
            seen.tstore(true);
        }
    }

    /// @dev Nodes point only forwards, so by a node's turn all that could point at it have been seen.
    function _checkTree(Node[] memory nodes) private pure {
        uint256 reached = 1;
        for (uint256 i = 0; i < nodes.length; ++i) {
            Node memory node = nodes[i];
            uint256 width = node.children.length;
            require(_has(reached, i), ACDFNodeUnused(i));

            if (node.op == Combinator.BODY || node.op == Combinator.VETO) {
                require(width == 0, ACDFChildrenNotAllowed(i));
            } else {
                require(width != 0, ACDFChildrenRequired(i));
            }
            if (node.op == Combinator.KOFM) require(node.k != 0 && node.k <= width, ACDFBadNodeThreshold(i, node.k));

            if (node.op == Combinator.VETO) reached = _reach(reached, i, node.target, nodes.length);
            for (uint256 j = 0; j < width; ++j) reached = _reach(reached, i, node.children[j], nodes.length);
        }
    }

    function _reach(uint256 reached, uint256 parent, uint256 child, uint256 nodeCount) private pure returns (uint256) {
        require(child > parent && child < nodeCount, ACDFBadNodeReference(parent, child));
        require(!_has(reached, child), ACDFNodeReused(child));
        return reached | (1 << child);
    }

    /// @dev Each body either votes at one leaf or holds a veto, never both.
    function _checkBodyRoles(Node[] memory nodes, uint256 bodyCount) private pure {
        uint256 voting;
        uint256 vetoing;
        for (uint256 i = 0; i < nodes.length; ++i) {
            Node memory node = nodes[i];
            if (node.op == Combinator.BODY) {
                require(node.body < bodyCount, ACDFBadBodyReference(i, node.body));
                require(!_has(voting, node.body), ACDFBodyReused(node.body));
                voting |= 1 << node.body;
            } else if (node.op == Combinator.VETO) {
                require(node.vetoBody < bodyCount, ACDFBadBodyReference(i, node.vetoBody));
                vetoing |= 1 << node.vetoBody;
            }
        }

        for (uint256 body = 0; body < bodyCount; ++body) {
            require(_has(voting | vetoing, body), ACDFBodyUnused(body));
            require(!_has(voting & vetoing, body), ACDFVetoBodyVotes(body));
        }
    }

    function _checkTiming(PolicySpec memory spec, uint256 roundDuration) private pure {
        if (spec.maxAppeals != 0) {
            require(spec.appealWindow != 0, ACDFZeroAppealWindow());
            require(spec.appealable != 0 && spec.appealable <= 3, ACDFBadAppealableMask(spec.appealable));
        }

        uint256 longest = roundDuration + spec.maxAppeals * (spec.appealWindow + roundDuration);
        require(spec.maxTotalDuration >= longest, ACDFTotalDurationTooShort(spec.maxTotalDuration, longest));
        require(spec.maxTotalDuration <= MAX_TOTAL_DURATION, ACDFTotalDurationTooLong(spec.maxTotalDuration));
    }

    function _has(uint256 set, uint256 index) private pure returns (bool) {
        return (set >> index) & 1 == 1;
    }
}
