// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IKYAVerifier} from "../interfaces/IKYAVerifier.sol";

/// @notice What the adapters of both circuits share: a Groth16 verifier, a pinned set of signing keys, and epochs.
/// Nothing can change after deployment.
abstract contract Groth16Adapter is IKYAVerifier {
    uint256 private constant PROOF_LENGTH = 256;

    address public immutable groth16;
    /// @notice The seconds in an epoch. Each epoch gives a holder a new nullifier; with zero there is only epoch 0.
    uint64 public immutable epochLength;
    /// @notice How many epochs before the present one are still accepted.
    uint64 public immutable epochGrace;

    bytes32 internal immutable _keySetRoot;

    error EpochOutOfWindow(uint64 current, uint64 grace, uint64 actual);
    error AdapterWrongLength(uint256 publicInputs, uint256 proof);
    error AdapterVerifierNotContract(address groth16);
    /// @notice With no pinned set, a prover could sign for itself.
    error AdapterRootRequired();

    constructor(address groth16_, bytes32 keySetRoot, uint64 epochLength_, uint64 epochGrace_) {
        if (groth16_.code.length == 0) revert AdapterVerifierNotContract(groth16_);
        if (keySetRoot == 0) revert AdapterRootRequired();

        groth16 = groth16_;
        _keySetRoot = keySetRoot;
        epochLength = epochLength_;
        epochGrace = epochGrace_;
    }

    function currentEpoch() public view returns (uint64) {
        uint256 length = epochLength;
        return length == 0 ? 0 : uint64(block.timestamp / length);
    }

    /// @dev The registry records the hash of the inputs, so whoever relays a proof must not be able to pad them.
    function _checkLengths(bytes calldata publicInputs, uint256 expected, bytes calldata proof) internal pure {
        if (publicInputs.length != expected || proof.length != PROOF_LENGTH)
            revert AdapterWrongLength(publicInputs.length, proof.length);
    }

    function _checkEpoch(uint64 epoch) internal view {
        (uint64 current, uint64 grace) = (currentEpoch(), epochGrace);
        if (epoch > current || uint256(current) - epoch > grace) revert EpochOutOfWindow(current, grace, epoch);
    }

    /// @dev A proof is already the encoding of `verifyProof`'s first three arguments, so it is passed on as it came.
    function _holds(
        bytes4 verifyProof,
        bytes calldata proof,
        bytes memory encodedSignals
    ) internal view returns (bool) {
        (bool answered, bytes memory answer) = groth16.staticcall(bytes.concat(verifyProof, proof, encodedSignals));
        return answered && abi.decode(answer, (bool));
    }

    /// @dev A word does not fit the circuit's field, so it travels as two signals: its high half, then its low half.
    function _halves(bytes32 word) internal pure returns (uint256 high, uint256 low) {
        return (uint256(word) >> 128, uint128(uint256(word)));
    }
}
