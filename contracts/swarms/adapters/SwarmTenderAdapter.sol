// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {ISwarmLifecycle} from "../interfaces/ISwarmLifecycle.sol";
import {OutcomeType} from "../interfaces/SwarmTypes.sol";
import {ISwarmReads} from "./ISwarmReads.sol";
import {SwarmWords} from "./SwarmWords.sol";

/// @notice The ERC-8414 views that settle a swarm, with their structs written out as far as they are needed.
interface ISwarmTenders {
    enum Status {
        PENDING,
        ACCEPTED,
        REJECTED
    }

    function submissionOf(
        uint256 tokenId,
        uint256 submissionId
    ) external view returns (address fulfiller, bytes32 resultHash, uint256, uint256, uint256, Status status);

    function tenderTermsOf(
        uint256 tokenId
    ) external view returns (uint256, uint256, uint256, uint256, uint256 settleBy);

    function submissionCountOf(uint256 tokenId) external view returns (uint256);

    function isTenderCancelled(uint256 tokenId) external view returns (bool);
}

/// @notice The acceptance authority of swarms whose obligation is a tender. It concludes them from the tender's record.
/// @dev It records no milestones, so it does not suit a MILESTONED objective.
contract SwarmTenderAdapter is IERC165 {
    using SwarmWords for uint256[24];

    uint256 public constant NO_SUBMISSION = type(uint256).max;

    address public immutable swarms;
    ISwarmTenders public immutable task;

    event Settled(
        bytes32 indexed swarmId,
        uint256 indexed tokenId,
        OutcomeType outcome,
        uint256 submissionId,
        bytes32 resultHash
    );

    error SAITenderZeroAddress();
    error SAITenderNotAcceptanceAuthority(bytes32 swarmId);
    error SAITenderNotBound(bytes32 swarmId);
    error SAITenderNoSwarmAccount(bytes32 swarmId);
    error SAITenderNotSwarmSubmission(uint256 tokenId, uint256 submissionId);
    error SAITenderNotSettled(uint256 tokenId);

    constructor(address swarms_, ISwarmTenders task_) {
        require(swarms_ != address(0) && address(task_) != address(0), SAITenderZeroAddress());
        swarms = swarms_;
        task = task_;
    }

    /// @notice Anyone concludes the swarm: ACHIEVED if the tender accepted its work, else ABANDONED if the tender was
    /// cancelled, or FAILED if its time to settle ran out. The last two wait until no work of the swarm's is pending.
    /// @param submissionId Where to look first, or NO_SUBMISSION. It saves a search and cannot sway the outcome.
    function settle(bytes32 swarmId, uint256 submissionId) external {
        (uint256 tokenId, address account) = _obligationOf(swarmId);

        if (submissionId != NO_SUBMISSION) {
            (address fulfiller, bytes32 resultHash, ISwarmTenders.Status status) = _submission(tokenId, submissionId);
            require(fulfiller == account, SAITenderNotSwarmSubmission(tokenId, submissionId));
            if (status == ISwarmTenders.Status.ACCEPTED)
                return _conclude(swarmId, tokenId, OutcomeType.ACHIEVED, submissionId, resultHash);
        }

        bool pending;
        for (uint256 id = task.submissionCountOf(tokenId); id != 0; --id) {
            (address fulfiller, bytes32 resultHash, ISwarmTenders.Status status) = _submission(tokenId, id);
            if (fulfiller != account) continue;
            if (status == ISwarmTenders.Status.ACCEPTED)
                return _conclude(swarmId, tokenId, OutcomeType.ACHIEVED, id, resultHash);
            if (status == ISwarmTenders.Status.PENDING) pending = true;
        }

        bool cancelled = task.isTenderCancelled(tokenId);
        (, , , , uint256 settleBy) = task.tenderTermsOf(tokenId);
        require(!pending && (cancelled || (settleBy != 0 && block.timestamp > settleBy)), SAITenderNotSettled(tokenId));
        _conclude(swarmId, tokenId, cancelled ? OutcomeType.ABANDONED : OutcomeType.FAILED, NO_SUBMISSION, 0);
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(IERC165).interfaceId;
    }

    function _conclude(
        bytes32 swarmId,
        uint256 tokenId,
        OutcomeType outcome,
        uint256 submissionId,
        bytes32 resultHash
    ) private {
        ISwarmLifecycle(swarms).conclude(swarmId, outcome, resultHash);
        emit Settled(swarmId, tokenId, outcome, submissionId, resultHash);
    }

    function _obligationOf(bytes32 swarmId) private view returns (uint256 tokenId, address account) {
        (, , , address authority, uint256 chainId, address target, uint256 id) = ISwarmReads(swarms).objectiveOf(
            swarmId
        );
        require(authority == address(this), SAITenderNotAcceptanceAuthority(swarmId));
        require(chainId == block.chainid && target == address(task), SAITenderNotBound(swarmId));

        account = ISwarmReads(swarms).getSwarm(swarmId).account();
        require(account != address(0), SAITenderNoSwarmAccount(swarmId));
        return (id, account);
    }

    function _submission(
        uint256 tokenId,
        uint256 submissionId
    ) private view returns (address fulfiller, bytes32 resultHash, ISwarmTenders.Status status) {
        (fulfiller, resultHash, , , , status) = task.submissionOf(tokenId, submissionId);
    }
}
