// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IPredicateGroth16} from "../interfaces/IGroth16.sol";
import {IKYAVerifier} from "../interfaces/IKYAVerifier.sol";
import {Groth16Adapter} from "./Groth16Adapter.sol";

/// @notice Admits, as level 1, a proof that some source of a pinned set has recorded at least `k` accepted tasks of
/// the subject between `t0` and `t1`. The prover states those three, so the adapter bounds them: level 1 always means
/// `minimumCount` tasks or more within `lookback` of the admission.
contract Groth16PredicateKYAVerifierAdapter is Groth16Adapter {
    struct PredicatePub {
        bytes32 subjectKey;
        bytes32 nullifier;
        bytes32 challenge;
        uint64 t0;
        uint64 t1;
        uint16 k;
        bytes32 sourceSetRoot;
        uint64 epoch;
        uint8 result;
    }

    uint256 private constant INPUTS_LENGTH = 9 * 32;
    uint16 private constant RECORD_SLOTS = 8;

    /// @notice The seconds for which an assertion lasts. Zero is for ever.
    uint64 public immutable validity;
    uint16 public immutable minimumCount;
    /// @notice How many seconds before its admission a window may begin.
    uint64 public immutable lookback;

    error SourceSetRootMismatch(bytes32 expected, bytes32 actual);
    error InvalidResult(uint8 result);
    error PredicateNotSatisfied();
    error EmptyWindow(uint64 t0, uint64 t1);
    error PredicateCountTooLow(uint16 k, uint16 minimumCount);
    error PredicateWindowNotRecent(uint64 t0, uint64 lookback);
    error PredicateMinimumOutOfRange(uint16 minimumCount);

    constructor(
        address groth16_,
        bytes32 sourceSetRoot,
        uint64 epochLength_,
        uint64 epochGrace_,
        uint64 validity_,
        uint16 minimumCount_,
        uint64 lookback_
    ) Groth16Adapter(groth16_, sourceSetRoot, epochLength_, epochGrace_) {
        if (minimumCount_ == 0 || minimumCount_ > RECORD_SLOTS) revert PredicateMinimumOutOfRange(minimumCount_);

        validity = validity_;
        minimumCount = minimumCount_;
        lookback = lookback_;
    }

    /// @inheritdoc IKYAVerifier
    function verify(
        bytes32 schemeId,
        bytes32 admissionDomain,
        bytes calldata publicInputs,
        bytes calldata proof
    ) external view returns (bool, bytes32, bytes32, uint8, bytes32, uint64, bytes32) {
        _checkLengths(publicInputs, INPUTS_LENGTH, proof);
        PredicatePub memory p = decode(publicInputs);
        bytes32 root = _keySetRoot;
        if (p.sourceSetRoot != root) revert SourceSetRootMismatch(root, p.sourceSetRoot);
        _checkClaim(p);

        bytes memory input = abi.encode(signals(schemeId, admissionDomain, p));
        if (!_holds(IPredicateGroth16.verifyProof.selector, proof, input)) return (false, 0, 0, 0, 0, 0, 0);
        return (true, p.subjectKey, p.nullifier, 1, claimDigestOf(p), _expiry(), root);
    }

    function requiredSourceSetRoot() external view returns (bytes32) {
        return _keySetRoot;
    }

    function decode(bytes calldata publicInputs) public pure returns (PredicatePub memory p) {
        return abi.decode(publicInputs, (PredicatePub));
    }

    /// @notice Commits to the question that was answered, so that whoever asked it can recognize the assertion.
    function claimDigestOf(PredicatePub memory p) public pure returns (bytes32) {
        return keccak256(abi.encode(p.challenge, p.t0, p.t1, p.k, p.sourceSetRoot));
    }

    /// @notice The circuit's public signals. The scheme and the domain are the caller's, never the prover's.
    function signals(
        bytes32 schemeId,
        bytes32 admissionDomain,
        PredicatePub memory p
    ) public pure returns (uint256[17] memory input) {
        (input[0], input[1]) = _halves(p.nullifier);
        input[2] = p.result;
        (input[3], input[4]) = _halves(p.subjectKey);
        (input[5], input[6]) = _halves(p.challenge);
        input[7] = p.t0;
        input[8] = p.t1;
        input[9] = p.k;
        (input[10], input[11]) = _halves(p.sourceSetRoot);
        (input[12], input[13]) = _halves(schemeId);
        input[14] = p.epoch;
        (input[15], input[16]) = _halves(admissionDomain);
    }

    function _checkClaim(PredicatePub memory p) private view {
        (uint8 result, uint64 t0, uint64 t1, uint16 k) = (p.result, p.t0, p.t1, p.k);
        if (result > 1) revert InvalidResult(result);
        if (result == 0) revert PredicateNotSatisfied();
        if (t1 < t0) revert EmptyWindow(t0, t1);
        _checkEpoch(p.epoch);

        (uint16 minimum, uint64 oldest) = (minimumCount, lookback);
        if (k < minimum) revert PredicateCountTooLow(k, minimum);
        if (t0 > block.timestamp || block.timestamp - t0 > oldest) revert PredicateWindowNotRecent(t0, oldest);
    }

    function _expiry() private view returns (uint64) {
        uint64 duration = validity;
        return duration == 0 ? 0 : uint64(block.timestamp) + duration;
    }
}
