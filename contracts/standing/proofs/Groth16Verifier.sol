// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Bytes} from "@openzeppelin/contracts/utils/Bytes.sol";
import {CodePointer, CodeStore} from "../../lib/CodeStore.sol";
import {ICredentialGroth16, IPredicateGroth16} from "../interfaces/IGroth16.sol";

/// @notice Verifies Groth16 proofs on BN254 against the key that it was deployed with, so a new circuit or a new setup
/// needs no compiler. The key is kept as code at an address that follows from it: this contract's code hash pins it.
/// @dev A proof (A, B, C) holds when e(-A, B) e(C, delta) e(alpha, beta) e(X, gamma) = 1, where X is the key's point
/// IC[0] plus each signal times its own point. The key lists its points in the order in which that equation uses
/// them, encoded as the precompiles read them: delta, alpha, beta, IC[0], gamma, then IC[1] onwards.
contract Groth16Verifier is ICredentialGroth16, IPredicateGroth16 {
    uint256 private constant SCALAR_FIELD =
        21888242871839275222246405745257275088548364400416034343698204186575808495617;
    uint256 private constant BASE_FIELD = 21888242871839275222246405745257275088696311157297823662689037894645226208583;

    uint256 private constant EC_ADD = 6;
    uint256 private constant EC_MUL = 7;
    uint256 private constant EC_PAIRING = 8;

    /// @dev Offsets and lengths in bytes. A point of G1 takes 64, and one of G2 takes 128.
    uint256 private constant GAMMA_IN_KEY = 384;
    uint256 private constant KEY_HEAD = 512;
    uint256 private constant X_IN_PAIRS = 576;
    uint256 private constant FOUR_PAIRS = 768;

    CodePointer private immutable _key;

    error Groth16MalformedKey(uint256 length);
    /// @notice Gamma equals delta, as in a setup that stopped before its second phase. Anyone could forge proofs.
    error Groth16UnfinishedSetup();

    constructor(bytes memory key) {
        if (key.length < KEY_HEAD || key.length % 64 != 0) revert Groth16MalformedKey(key.length);
        if (keccak256(Bytes.slice(key, 0, 128)) == keccak256(Bytes.slice(key, GAMMA_IN_KEY, KEY_HEAD))) {
            revert Groth16UnfinishedSetup();
        }
        _key = CodeStore.write(key);
    }

    /// @inheritdoc ICredentialGroth16
    function verifyProof(
        uint256[2] calldata a,
        uint256[2][2] calldata b,
        uint256[2] calldata c,
        uint256[15] calldata input
    ) external view returns (bool) {
        return _holds(a, b, c, abi.encode(input));
    }

    /// @inheritdoc IPredicateGroth16
    function verifyProof(
        uint256[2] calldata a,
        uint256[2][2] calldata b,
        uint256[2] calldata c,
        uint256[17] calldata input
    ) external view returns (bool) {
        return _holds(a, b, c, abi.encode(input));
    }

    /// @notice The same for a circuit with any number of signals.
    function verifySignals(
        uint256[2] calldata a,
        uint256[2][2] calldata b,
        uint256[2] calldata c,
        uint256[] calldata input
    ) external view returns (bool) {
        return _holds(a, b, c, abi.encodePacked(input));
    }

    function verificationKey() public view returns (bytes memory) {
        return _key.read();
    }

    /// @dev The proof followed by the key's head is the pairing's input, once A is negated and X is summed in place.
    /// Assembly spares a copy and an allocation for each precompile call. The precompiles refuse any point that is off
    /// its curve or out of range.
    function _holds(
        uint256[2] calldata a,
        uint256[2][2] calldata b,
        uint256[2] calldata c,
        bytes memory signals
    ) private view returns (bool ok) {
        bytes memory key = verificationKey();
        if (key.length - KEY_HEAD != signals.length << 1) return false;
        bytes memory input = abi.encodePacked(a, b[0], b[1], c, key);

        assembly ("memory-safe") {
            let pairs := add(input, 32)
            mstore(add(pairs, 32), sub(BASE_FIELD, mload(add(pairs, 32))))

            // Scratch space: the running sum, then a point and the signal that multiplies it.
            let sum := mload(0x40)
            let term := add(sum, 64)
            mcopy(sum, add(pairs, X_IN_PAIRS), 64)

            ok := 1
            for {
                let offset := 0
            } lt(offset, mload(signals)) {
                offset := add(offset, 32)
            } {
                let signal := mload(add(add(signals, 32), offset))
                mcopy(term, add(add(pairs, FOUR_PAIRS), shl(1, offset)), 64)
                mstore(add(term, 64), signal)

                // A signal beyond the field would be a second name for a smaller one.
                ok := and(ok, lt(signal, SCALAR_FIELD))
                ok := and(ok, staticcall(gas(), EC_MUL, term, 96, term, 64))
                ok := and(ok, staticcall(gas(), EC_ADD, sum, 128, sum, 64))
            }
            mcopy(add(pairs, X_IN_PAIRS), sum, 64)

            ok := and(ok, staticcall(gas(), EC_PAIRING, pairs, FOUR_PAIRS, 0, 32))
            ok := and(ok, mload(0))
        }
    }
}
