// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {CaseClock, SUPPORT_EVIDENCED, SUPPORT_SIGNED, Value} from "../ADRFTypes.sol";
import {IADRFDisputeRegistry} from "../interfaces/IADRFDisputeRegistry.sol";
import {IADRFEvidenceRule} from "../interfaces/IADRFMethods.sol";

/// @notice A fact is what `k` attestors of a panel, a majority of it, say that it is.
/// Each round has its own vote, which ends with the evidence window or at the first quorum.
contract AttestorQuorumRule is IADRFEvidenceRule {
    struct Panel {
        uint32 k;
        address[] attestors;
        mapping(address account => bool) seated;
    }

    struct Poll {
        uint32 yes;
        uint32 no;
        mapping(address attestor => Value) votes;
    }

    IADRFDisputeRegistry public immutable adrf;

    mapping(bytes32 panelId => Panel) private _panels;
    mapping(bytes32 pollId => Poll) private _polls;

    event PanelRegistered(bytes32 indexed panelId, uint32 k, address[] attestors);
    event Attested(bytes32 indexed caseId, uint32 indexed subQuestion, address indexed attestor, Value value);

    error Rule_BadPanel();
    error Rule_BadValue();
    error Rule_NotAttestor(address account);
    error Rule_VotingClosed(bytes32 caseId, uint32 subQuestion);

    constructor(IADRFDisputeRegistry adrf_) {
        adrf = adrf_;
    }

    /// @return panelId What a policy gives this rule as `params`. Registering a panel again changes nothing.
    function registerPanel(address[] calldata attestors, uint32 k) external returns (bytes32 panelId) {
        if (k > attestors.length || k <= attestors.length / 2) revert Rule_BadPanel();
        panelId = keccak256(abi.encode(attestors, k));
        Panel storage panel = _panels[panelId];
        if (panel.k != 0) return panelId;

        panel.k = k;
        for (uint256 i; i < attestors.length; ++i) {
            address attestor = attestors[i];
            if (attestor == address(0) || panel.seated[attestor]) revert Rule_BadPanel();
            panel.seated[attestor] = true;
            panel.attestors.push(attestor);
        }

        emit PanelRegistered(panelId, k, attestors);
    }

    /// @notice Casts the caller's vote, or changes it while the vote is open.
    function attest(bytes32 panelId, bytes32 caseId, uint32 subQuestion, Value value) external {
        Panel storage panel = _panels[panelId];
        if (value == Value.UNDETERMINED) revert Rule_BadValue();
        if (!panel.seated[msg.sender]) revert Rule_NotAttestor(msg.sender);
        (Poll storage poll, uint64 closesAt) = _currentPoll(panelId, caseId, subQuestion);
        if (block.timestamp > closesAt || _outcome(poll, panel.k) != Value.UNDETERMINED) {
            revert Rule_VotingClosed(caseId, subQuestion);
        }

        Value earlier = poll.votes[msg.sender];
        (uint32 yes, uint32 no) = (poll.yes, poll.no);
        // Each count is of distinct attestors: it stays below `k`, and an earlier vote is in it.
        unchecked {
            if (earlier == Value.TRUE) --yes;
            if (earlier == Value.FALSE) --no;
            if (value == Value.TRUE) ++yes;
            else ++no;
        }
        (poll.yes, poll.no) = (yes, no);
        poll.votes[msg.sender] = value;

        emit Attested(caseId, subQuestion, msg.sender, value);
    }

    /// @param params The panel's id.
    function evaluate(
        bytes32 caseId,
        uint32 subQuestion,
        bytes32,
        bytes32 params,
        bytes calldata
    ) external view returns (Value value, bytes32 resultHash, uint8 supportKinds) {
        uint32 k = _panels[params].k;
        if (k == 0) return (Value.UNDETERMINED, 0, 0);

        (Poll storage poll, ) = _currentPoll(params, caseId, subQuestion);
        resultHash = keccak256(abi.encode(params, caseId, subQuestion, poll.yes, poll.no));
        return (_outcome(poll, k), resultHash, SUPPORT_SIGNED | SUPPORT_EVIDENCED);
    }

    function panelOf(bytes32 panelId) external view returns (address[] memory attestors, uint32 k) {
        Panel storage panel = _panels[panelId];
        return (panel.attestors, panel.k);
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IADRFEvidenceRule).interfaceId || interfaceId == type(IERC165).interfaceId;
    }

    function _currentPoll(
        bytes32 panelId,
        bytes32 caseId,
        uint32 subQuestion
    ) private view returns (Poll storage poll, uint64 closesAt) {
        CaseClock memory clock = adrf.getClock(caseId);
        return (_polls[keccak256(abi.encode(panelId, caseId, subQuestion, clock.roundCount))], clock.evidenceCloseAt);
    }

    function _outcome(Poll storage poll, uint32 k) private view returns (Value) {
        if (poll.yes >= k) return Value.TRUE;
        return poll.no >= k ? Value.FALSE : Value.UNDETERMINED;
    }
}
